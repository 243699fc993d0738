package jsontext

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/uniques-dev/uniques/api"
)

// AppendEvents writes JSON Lines. The keys are in order, so that equal events give equal text.
func AppendEvents(dst []byte, events ...api.Event) []byte {
	for _, event := range events {
		dst = append(dst, '{')
		for _, name := range slices.Sorted(maps.Keys(event)) {
			dst = AppendString(appendKey(dst, name), event[name])
		}
		dst = append(dst, "}\n"...)
	}
	return dst
}

// AppendColumns writes JSON Lines.
func AppendColumns(dst []byte, c *api.Columns) []byte {
	for i := range c.Len() {
		dst = append(dst, '{')
		for f, name := range c.Fields {
			dst = AppendString(appendKey(dst, name), c.Values[f][i])
		}
		if len(c.Times) > 0 {
			dst = appendTime(appendKey(dst, c.TimeField), c.Times[i])
		}
		dst = append(dst, "}\n"...)
	}
	return dst
}

// appendKey starts the next member of the object that dst ends in.
func appendKey(dst []byte, name string) []byte {
	if dst[len(dst)-1] != '{' {
		dst = append(dst, ',')
	}
	return append(AppendString(dst, name), ':')
}

// appendTime writes Unix seconds where they cannot be taken for anything else.
func appendTime(dst []byte, t int64) []byte {
	if t >= 1e8 && t < 1e10 {
		return strconv.AppendInt(dst, t, 10)
	}
	return time.Unix(t, 0).UTC().AppendFormat(dst, `"2006-01-02T15:04:05Z"`)
}
