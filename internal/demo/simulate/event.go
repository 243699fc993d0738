// Package simulate makes up the traffic of a web site, and knows its true counts.
// The same seed, size and range always give the same events.
package simulate

import (
	"encoding/binary"
	"encoding/hex"
	"strconv"
	"time"

	"github.com/uniques-dev/uniques/api"
)

// IDs and Dimensions name an event's fields, other than its time.
var (
	IDs        = []string{"device", "user"}
	Dimensions = []string{"page", "source", "platform", "country"}
)

// Settings returns those of a stream that counts every field.
func Settings(zone *time.Location) api.StreamSettings {
	return api.StreamSettings{ID: IDs, By: Dimensions, TZ: zone.String()}
}

// Event is one view of a page.
type Event struct {
	Time   int64 // Unix seconds
	Device uint64
	User   uint32 // 0 before a login

	Page, Source, Platform, Country string
}

// AppendJSON appends the event as a line. No value needs escaping.
func (e *Event) AppendJSON(dst []byte) []byte {
	dst = time.Unix(e.Time, 0).UTC().AppendFormat(append(dst, `{"time":"`...), time.RFC3339)
	dst = e.AppendDevice(append(dst, `","device":"`...))
	if e.User != 0 {
		dst = strconv.AppendUint(append(dst, `","user":"`...), uint64(e.User), 10)
	}
	dst = append(append(dst, `","page":"`...), e.Page...)
	dst = append(append(dst, `","source":"`...), e.Source...)
	dst = append(append(dst, `","platform":"`...), e.Platform...)
	dst = append(append(dst, `","country":"`...), e.Country...)
	return append(dst, "\"}\n"...)
}

// AppendDevice appends the device's id, which is 16 hexadecimal digits.
func (e *Event) AppendDevice(dst []byte) []byte {
	var id [8]byte
	binary.BigEndian.PutUint64(id[:], e.Device)
	return hex.AppendEncode(dst, id[:])
}

// AppendLines appends the events as JSON Lines.
func AppendLines(dst []byte, events []Event) []byte {
	for i := range events {
		dst = events[i].AppendJSON(dst)
	}
	return dst
}
