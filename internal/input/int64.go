package input

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"

	"github.com/uniques-dev/uniques/internal/input/record"
)

// int64s is a file of 8-byte signed integers. It is its own parser.
type int64s struct{ bigEndian bool }

func (int64s) Fields() []string { return record.Numbered(1) }
func (int64s) Begin(string)     {}

func (f int64s) Bind(names []string) (func() record.Parser, error) {
	_, err := record.FindColumns(f.Fields(), names)
	return func() record.Parser { return f }, err
}

func (int64s) Cut(c record.Chunk, want int, atEOF bool) (int, string, error) {
	if atEOF && len(c.Data) < 8 {
		return 0, "", strayBytes(c.Offset + int64(len(c.Data)))
	}
	return min(max(want, 8), len(c.Data), 8*record.MaxChunkRecords) &^ 7, "", nil
}

func strayBytes(size int64) error {
	return fmt.Errorf("its length is not a multiple of 8: %d bytes are left over at offset %d", size%8, size-size%8)
}

func (f int64s) Parse(data []byte, r *record.Row) (int, error) {
	var one [1]int64
	text := r.Keep(strconv.AppendInt(r.Scratch, f.appendValues(one[:0], data[:8])[0], 10))
	for i := range r.Values {
		r.Values[i] = text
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
