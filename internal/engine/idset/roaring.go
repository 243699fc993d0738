package idset

import (
	"encoding/binary"
	"errors"
)

var errRoaring = errors.New("it is not a valid Roaring bitmap of one chunk")

// The portable format, from github.com/RoaringBitmap/RoaringFormatSpec:
//
//	12346 (4) | containers (4)       or       12347 (2) | containers - 1 (2) | a bit for each that is runs
//	for each container: its key (2) | its members - 1 (2)
//	for each container: its offset (4), unless there are runs and under four containers
//	the containers: runs (2) and each one's start (2) and length - 1 (2); or up to 4,096 members (2); or 8 KiB of bits
const (
	cookieNoRuns    = 12346
	cookieRuns      = 12347
	maxArrayMembers = 4096
)

// addRoaring validates a bitmap and adds its members in one pass. The library
// would decode, validate and unite in three, which takes about three times as long.
func (c *Chunk) addRoaring(data []byte) error {
	le := binary.LittleEndian
	if len(data) < 8 {
		return errRoaring
	}
	count, at, hasOffsets := int(le.Uint32(data[4:])), 8, true
	var isRuns uint16
	if le.Uint16(data) == cookieRuns {
		count = int(le.Uint16(data[2:])) + 1
		at, hasOffsets, isRuns = 4+(count+7)/8, count >= 4, le.Uint16(data[4:])
	} else if le.Uint32(data) != cookieNoRuns {
		return errRoaring
	}
	body := at + 4*count
	if hasOffsets {
		body += 4 * count
	}
	if count < 0 || count > partCount || body > len(data) {
		return errRoaring
	}
	rest, lastKey := data[body:], -1
	for i := range count {
		key, members := int(le.Uint16(data[at+4*i:])), int(le.Uint16(data[at+4*i+2:]))+1
		if key <= lastKey || key >= partCount {
			return errRoaring
		}
		c.used, lastKey = c.used|1<<key, key
		var n int
		switch {
		case isRuns>>i&1 != 0:
			n = addRuns(&c.parts[key], rest, members)
		case members <= maxArrayMembers:
			n = addArray(&c.parts[key], rest, members)
		default:
			n = addBits(&c.parts[key], rest, members)
		}
		if n == 0 {
			return errRoaring
		}
		rest = rest[n:]
	}
	if len(rest) > 0 {
		return errRoaring
	}
	return nil
}
