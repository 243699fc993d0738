package parquet

import (
	"encoding/binary"
	"math"
	"slices"
)

// encoding is how a page stores its values or levels.
type encoding int64

const (
	encodingPlain           encoding = 0
	encodingPlainDictionary encoding = 2
	encodingRuns            encoding = 3
	encodingDeltas          encoding = 5
	encodingDeltaLengths    encoding = 6
	encodingPrefixes        encoding = 7
	encodingDictionary      encoding = 8
	encodingSplitBytes      encoding = 9
)

// values is a decoded series of values, each as the PLAIN encoding has it, with a byte for a bool.
type values struct {
	data  []byte
	width int
	// Where the width varies, value i is data[ends[i]+gap : ends[i+1]].
	// The gap passes over a length, so that PLAIN strings need not be copied.
	ends []uint32
	gap  uint32

	own []byte // room for data, where that is not the page's own bytes
}

func (v *values) at(i int) []byte {
	if v.width > 0 {
		return v.data[i*v.width:][:v.width]
	}
	return v.data[v.ends[i]+v.gap : v.ends[i+1]]
}

// resize returns n elements with any content, in the old room if they fit. The next page may be a little larger.
func resize[T uint8 | uint32](room []T, n int) []T {
	if n <= cap(room) {
		return room[:n]
	}
	return make([]T, n, n+n/16)
}

var errValues = damaged("its values cannot be decoded")

// decode reads count values of a column. They may grow to limit bytes.
func (v *values) decode(column *node, e encoding, src []byte, count int, limit int64) error {
	v.data, v.width, v.gap = src, column.width, 0
	var ok bool
	switch isInt := column.physical == typeInt32 || column.physical == typeInt64; {
	case count == 0:
		ok = true
	case column.physical == typeBool:
		ok = v.decodeBools(e, src, count)
	case e == encodingPlain && v.width > 0:
		// A spare value at the end would mean that the count or the levels are wrong. Some writers pad with zeros.
		ok = len(src) >= count*v.width && isPadding(src[count*v.width:])
	case e == encodingPlain:
		ok = v.indexPlain(count)
	case e == encodingDeltas && isInt:
		ok = v.decodeDeltas(src, count)
	case e == encodingDeltaLengths && v.width == 0:
		ok = v.indexLengths(src, count)
	case e == encodingPrefixes && (column.physical == typeBytes || column.physical == typeFixedBytes):
		return v.decodePrefixes(src, count, limit)
	case e == encodingSplitBytes && v.width > 0:
		ok = v.joinBytes(src, count)
	default:
		return damaged("it has the unknown encoding %d", e)
	}
	if !ok {
		return errValues
	}
	return nil
}

func isPadding(rest []byte) bool {
	return !slices.ContainsFunc(rest, func(b byte) bool { return b != 0 })
}

func (v *values) decodeBools(e encoding, src []byte, count int) bool {
	v.own = resize(v.own, count)
	v.data = v.own
	if e == encodingRuns {
		return len(src) >= 4 && decodeRuns(v.data, src[4:], 1, 2)
	}
	if e != encodingPlain || count > 8*len(src) {
		return false
	}
	unpack(v.data, src, 1)
	return true
}

// indexPlain finds values that each follow their length.
func (v *values) indexPlain(count int) bool {
	v.ends, v.gap = resize(v.ends, count+1), 4
	v.ends[0] = 0
	data, ends, at := v.data, v.ends[1:], 0
	for i := range ends {
		if at+4 > len(data) {
			return false
		}
		at += 4 + int(binary.LittleEndian.Uint32(data[at:]))
		ends[i] = uint32(at)
	}
	return at <= len(data) && isPadding(data[at:])
}

// indexLengths finds values that follow all their lengths.
func (v *values) indexLengths(src []byte, count int) (ok bool) {
	v.ends = resize(v.ends, count+1)
	v.ends[0] = 0
	if v.data, ok = decodeDeltas(v.ends[1:], src); !ok {
		return false
	}
	at := 0
	for i, length := range v.ends {
		at += int(length)
		v.ends[i] = uint32(at)
	}
	return at <= len(v.data)
}

func (v *values) decodeDeltas(src []byte, count int) bool {
	numbers := make([]uint64, count)
	_, ok := decodeDeltas(numbers, src)
	v.own = resize(v.own, count*v.width+8)
	for i, number := range numbers {
		// The next value overwrites the top half of a 32-bit one.
		binary.LittleEndian.PutUint64(v.own[i*v.width:], number)
	}
	v.data = v.own
	return ok
}

// decodePrefixes reads values that each start with some bytes of the one before.
func (v *values) decodePrefixes(src []byte, count int, limit int64) error {
	shared := make([]uint32, count)
	src, ok := decodeDeltas(shared, src)
	if !ok || !v.indexLengths(src, count) {
		return errValues
	}
	var total, previous int64
	for i, prefix := range shared {
		length := int64(prefix) + int64(v.ends[i+1]-v.ends[i])
		if int64(prefix) > previous || v.width > 0 && length != int64(v.width) {
			return errValues
		}
		total, previous = total+length, length
	}
	if total > min(limit, math.MaxInt32) {
		return &MemoryError{"a page", total}
	}
	out := resize(v.own, int(total))[:0]
	var start, suffixStart uint32
	for i, prefix := range shared {
		next, suffixEnd := uint32(len(out)), v.ends[i+1]
		out = append(append(out, out[start:start+prefix]...), v.data[suffixStart:suffixEnd]...)
		start, suffixStart, v.ends[i+1] = next, suffixEnd, uint32(len(out))
	}
	v.data, v.own = out, out
	return nil
}

// joinBytes reads the first bytes of all values, then their second bytes, and so on.
func (v *values) joinBytes(src []byte, count int) bool {
	if len(src) != count*v.width {
		return false
	}
	v.own = resize(v.own, len(src))
	for position := range v.width {
		for i, b := range src[position*count:][:count] {
			v.own[i*v.width+position] = b
		}
	}
	v.data = v.own
	return true
}
