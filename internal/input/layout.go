package input

import (
	"bytes"
	"errors"
)

// maxChunkRecords bounds a batch's memory, however short the records are.
const maxChunkRecords = 8192

// wholeRecord is the name of the field that is the record itself.
const wholeRecord = ""

// A layout is one file's format, with all that was detected of it.
type layout interface {
	// fields lists the names of the fields, as far as they are known.
	fields() []string
	// bind returns a maker of parsers that put field names[i] in row.values[i].
	bind(names []string) (func() parser, error)
	// cut returns the end of the first record that ends at or after want, or else
	// of the last whole one, or 0. It is called on a file's chunks in order. The
	// section is what a parser must know of the chunks before this one.
	cut(c chunk, want int, atEOF bool) (n int, section string, err error)
}

// A stateful layout carries something from one chunk to the next, such as being inside an array.
type stateful interface {
	layout
	// Section returns what a parser must know to read the next chunk.
	Section() string
	// Copy returns a layout that can cut ahead without moving this one on.
	Copy() layout
	// End reports what is wrong if the file ends before the next chunk.
	End() error
}

// unwrap returns the layout that cuts the file, where another has been put around it to add fields.
func unwrap(l layout) layout {
	if outer, ok := l.(interface{ Unwrap() layout }); ok {
		return unwrap(outer.Unwrap())
	}
	return l
}

// A parser reads the records of chunks. It serves one goroutine.
type parser interface {
	// begin prepares for a chunk.
	begin(section string)
	// parse reads the record that starts data, and returns its length, even with an error.
	parse(data []byte, r *row) (int, error)
}

// errNoRecord is parse's answer to a blank line, a comment and the like.
var errNoRecord = errors.New("not a record")

// row is one parsed record. Its slices point into the chunk or into scratch.
type row struct {
	values [][]byte // trimmed
	text   []byte   // set where the record is not just the bytes that parse consumed
	remark string   // a doubt that does not make the record unreadable
	// scratch holds values that had to be rewritten. It only grows during a chunk.
	scratch []byte
}

// keep makes extended the new scratch, and returns what was appended to the old.
func (r *row) keep(extended []byte) []byte {
	added := extended[len(r.scratch):]
	r.scratch = extended
	return added
}

// byLine is embedded by the layouts and parsers that have one record on each line.
type byLine struct{}

func (byLine) begin(string) {}

func (byLine) cut(c chunk, want int, atEOF bool) (int, string, error) {
	return cutLines(c.data, want, atEOF), "", nil
}

func cutLines(data []byte, want int, atEOF bool) int {
	if at := bytes.IndexByte(data[want-1:], '\n'); at >= 0 {
		return want + at
	}
	if atEOF {
		return len(data)
	}
	return bytes.LastIndexByte(data[:want], '\n') + 1
}

// firstLine returns the first line without its LF, and its length with it.
func firstLine(data []byte) (line []byte, n int) {
	if at := bytes.IndexByte(data, '\n'); at >= 0 {
		return data[:at], at + 1
	}
	return data, len(data)
}

// chunk is some whole records, and their place in the decoded file.
type chunk struct {
	data    []byte
	offset  int64
	line    int64 // from 1
	section string
}

func countLines(data []byte) int { return bytes.Count(data, []byte("\n")) }

// private returns a slice that shares no cache line with another worker's.
func private[T [][]byte | []byte | bool](n int) []T { return make([]T, n, (n+63)&^63) }

var errZeroByte = errors.New("the line holds a zero byte, so it is not text; --raw takes lines as they are")
