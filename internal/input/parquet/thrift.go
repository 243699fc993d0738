package parquet

import (
	"encoding/binary"
	"iter"
)

// The footer and the page headers are in Thrift's compact protocol. A struct is a series of
// fields, ended by a zero byte. A field starts with a byte that has its type in the low half,
// and in the high half how much its number is above that of the field before.
const (
	thriftTrue   = 1
	thriftFalse  = 2
	thriftByte   = 3
	thriftI16    = 4
	thriftI32    = 5
	thriftI64    = 6
	thriftDouble = 7
	thriftBinary = 8
	thriftList   = 9
	thriftSet    = 10
	thriftMap    = 11
	thriftStruct = 12

	maxThriftDepth = 32 // Parquet's own structs nest 8 deep
)

// thriftReader reads one value after another. After a fault it gives zeros, and bad is set.
type thriftReader struct {
	data   []byte
	bad    bool
	kind   byte // the type of the value that comes next
	unread bool // the current field's value has not been taken
	depth  int
}

func newThriftReader(data []byte) *thriftReader { return &thriftReader{data: data, kind: thriftStruct} }

func (t *thriftReader) fail() { t.data, t.bad = nil, true }

func (t *thriftReader) take(n uint64) []byte {
	if n > uint64(len(t.data)) {
		t.fail()
		return nil
	}
	taken := t.data[:n]
	t.data = t.data[n:]
	return taken
}

func (t *thriftReader) byte() byte {
	if b := t.take(1); b != nil {
		return b[0]
	}
	return 0
}

func (t *thriftReader) uvarint() uint64 {
	value, n := binary.Uvarint(t.data)
	if n <= 0 {
		t.fail()
		return 0
	}
	t.data = t.data[n:]
	return value
}

func unzigzag(u uint64) int64 { return int64(u>>1) ^ -int64(u&1) }

// expect starts on the next value, which must have one of a range of types.
func (t *thriftReader) expect(first, last byte) {
	t.unread = false
	if t.kind < first || t.kind > last {
		t.fail()
	}
}

func (t *thriftReader) int() int64 {
	t.expect(thriftByte, thriftI64)
	if t.kind == thriftByte {
		return int64(int8(t.byte()))
	}
	return unzigzag(t.uvarint())
}

// size reads a count, a length or an offset. It is small enough that sums of them do not overflow.
func (t *thriftReader) size() int64 {
	n := t.int()
	if n < 0 || n > 1<<48 {
		t.fail()
		return 0
	}
	return n
}

func (t *thriftReader) bool() bool {
	t.expect(thriftTrue, thriftFalse)
	return t.kind == thriftTrue
}

func (t *thriftReader) binary() []byte {
	t.expect(thriftBinary, thriftBinary)
	return t.take(t.uvarint())
}

// fields yields the number of each field of a struct. One that the loop does not read is skipped.
func (t *thriftReader) fields() iter.Seq[int] {
	return func(yield func(int) bool) {
		t.expect(thriftStruct, thriftStruct)
		for number := 0; ; {
			head := t.byte()
			if head == 0 {
				return
			}
			number += int(head >> 4)
			if head>>4 == 0 {
				number = int(unzigzag(t.uvarint()))
			}
			t.kind, t.unread = head&15, true
			if !yield(number) {
				return
			}
			if t.unread {
				t.skip()
			}
		}
	}
}

// elements yields once for each element of a list, which the loop must read.
func (t *thriftReader) elements() iter.Seq[int] {
	return func(yield func(int) bool) {
		t.expect(thriftList, thriftSet)
		head := t.byte()
		count := uint64(head >> 4)
		if count == 15 {
			count = t.uvarint()
		}
		for i := 0; uint64(i) < count && !t.bad; i++ {
			t.kind = elementKind(head & 15)
			if !yield(i) {
				return
			}
		}
	}
}

// elementKind allows for a bool, which takes a byte where it is not a field.
func elementKind(kind byte) byte {
	if kind == thriftTrue || kind == thriftFalse {
		return thriftByte
	}
	return kind
}

// skip passes over the next value, and returns its bytes.
func (t *thriftReader) skip() []byte {
	start := t.data
	t.unread = false
	t.depth++
	switch kind := t.kind; {
	case t.depth > maxThriftDepth:
		t.fail()
	case kind == thriftTrue, kind == thriftFalse:
	case kind >= thriftByte && kind <= thriftI64:
		t.int()
	case kind == thriftDouble:
		t.take(8)
	case kind == thriftBinary:
		t.binary()
	case kind == thriftList, kind == thriftSet:
		for range t.elements() {
			t.skip()
		}
	case kind == thriftMap:
		t.skipMap()
	default:
		for range t.fields() {
			t.skip()
		}
	}
	t.depth--
	return start[:len(start)-len(t.data)]
}

func (t *thriftReader) skipMap() {
	count := t.uvarint()
	if count == 0 {
		return
	}
	for kinds := t.byte(); count > 0 && !t.bad; count-- {
		t.kind = elementKind(kinds >> 4)
		t.skip()
		t.kind = elementKind(kinds & 15)
		t.skip()
	}
}

// thriftWriter writes a struct, whose fields must come in rising order, less than 16 apart.
type thriftWriter struct {
	data []byte
	last int // the number of the field before
}

func (t *thriftWriter) field(number int, kind byte) {
	t.data = append(t.data, byte(number-t.last)<<4|kind)
	t.last = number
}

func (t *thriftWriter) int(number int, kind byte, value int64) {
	t.field(number, kind)
	t.data = binary.AppendVarint(t.data, value)
}

// raw writes a field whose value is already encoded.
func (t *thriftWriter) raw(number int, kind byte, value []byte) {
	t.field(number, kind)
	t.data = append(t.data, value...)
}

// list writes a field whose elements are already encoded.
func (t *thriftWriter) list(number int, kind byte, count int, elements []byte) {
	t.field(number, thriftList)
	t.data = append(t.data, byte(min(count, 15))<<4|kind)
	if count >= 15 {
		t.data = binary.AppendUvarint(t.data, uint64(count))
	}
	t.data = append(t.data, elements...)
}

func (t *thriftWriter) end() []byte { return append(t.data, 0) }

func appendThriftString(dst []byte, text string) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(text))), text...)
}
