package input

import (
	"bytes"
	"strings"
)

// Several fields compose one value by being joined with a 0 byte. Inside a
// field, 0 is written 1 1 and 1 is written 1 2. So different fields never give
// the same value, and values sort as their fields do. One field stays as it is.

// AppendComposed appends the value that the parts compose.
func AppendComposed(dst []byte, parts [][]byte) []byte {
	if len(parts) == 1 {
		return append(dst, parts[0]...)
	}
	for i, part := range parts {
		if i > 0 {
			dst = append(dst, 0)
		}
		if bytes.IndexByte(part, 0) < 0 && bytes.IndexByte(part, 1) < 0 {
			dst = append(dst, part...)
			continue
		}
		for _, c := range part {
			if c <= 1 {
				dst = append(dst, 1, c+1)
			} else {
				dst = append(dst, c)
			}
		}
	}
	return dst
}

var unescapePart = strings.NewReplacer("\x01\x01", "\x00", "\x01\x02", "\x01")

// Split returns the n fields that a value was composed of.
func Split(value string, n int) []string {
	if n == 1 {
		return []string{value}
	}
	parts := strings.SplitN(value, "\x00", n)
	for i, part := range parts {
		if strings.IndexByte(part, 1) >= 0 {
			parts[i] = unescapePart.Replace(part)
		}
	}
	return parts
}
