package input

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
)

// int64s is a file of 8-byte signed integers. It is its own parser.
type int64s struct{ bigEndian bool }

func (int64s) fields() []string { return numbered(1) }
func (int64s) begin(string)     {}

func (f int64s) bind(names []string) (func() parser, error) {
	_, err := findColumns(f.fields(), names)
	return func() parser { return f }, err
}

func (int64s) cut(c chunk, want int, atEOF bool) (int, string, error) {
	if atEOF && len(c.data) < 8 {
		return 0, "", strayBytes(c.offset + int64(len(c.data)))
	}
	return min(max(want, 8), len(c.data), 8*maxChunkRecords) &^ 7, "", nil
}

func strayBytes(size int64) error {
	return fmt.Errorf("its length is not a multiple of 8: %d bytes are left over at offset %d", size%8, size-size%8)
}

func (f int64s) parse(data []byte, r *row) (int, error) {
	var one [1]int64
	text := r.keep(strconv.AppendInt(r.scratch, f.appendValues(one[:0], data[:8])[0], 10))
	for i := range r.values {
		r.values[i] = text
	}
	return 8, nil
}

func (f int64s) appendValues(dst []int64, data []byte) []int64 {
	start := len(dst)
	dst = slices.Grow(dst, len(data)/8)[:start+len(data)/8]
	for i := range dst[start:] {
		if f.bigEndian {
			dst[start+i] = int64(binary.BigEndian.Uint64(data[8*i:]))
		} else {
			dst[start+i] = int64(binary.LittleEndian.Uint64(data[8*i:]))
		}
	}
	return dst
}
