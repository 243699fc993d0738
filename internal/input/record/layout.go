// Package record is the small interface between package input and the formats below it.
// A format gives a [Layout] for each file, which cuts the file into chunks of whole records
// and makes the [Parser] that reads their fields. This package also has what all formats
// share: finding a field by its name, and reading a sample.
package record

import (
	"bytes"
	"errors"
)

// MaxChunkRecords bounds a batch's memory, however short the records are.
const MaxChunkRecords = 8192

// Whole is the name of the field that is the record itself.
const Whole = ""

// A Layout is one file's format, with all that was detected of it.
type Layout interface {
	// Fields lists the names of the fields, as far as they are known.
	Fields() []string
	// Bind returns a maker of parsers that put field names[i] in Row.Values[i].
	Bind(names []string) (func() Parser, error)
	// Cut returns the end of the first record that ends at or after want, or else
	// of the last whole one, or 0. It is called on a file's chunks in order. The
	// section is what a parser must know of the chunks before this one.
	Cut(c Chunk, want int, atEOF bool) (n int, section string, err error)
}

// A Stateful layout carries something from one chunk to the next, such as being inside an array.
type Stateful interface {
	Layout
	// Section returns what a parser must know to read the next chunk.
	Section() string
	// Copy returns a layout that can cut ahead without moving this one on.
	Copy() Layout
	// End reports what is wrong if the file ends before the next chunk.
	End() error
}

// Unwrap returns the layout that cuts the file, where another has been put around it to add fields.
func Unwrap(l Layout) Layout {
	if outer, ok := l.(interface{ Unwrap() Layout }); ok {
		return Unwrap(outer.Unwrap())
	}
	return l
}

// A Parser reads the records of chunks. It serves one goroutine.
type Parser interface {
	// Begin prepares for a chunk.
	Begin(section string)
	// Parse reads the record that starts data, and returns its length, even with an error.
	Parse(data []byte, r *Row) (int, error)
}

// ErrNoRecord is Parse's answer to a blank line, a comment and the like.
var ErrNoRecord = errors.New("not a record")

// Row is one parsed record. Its slices point into the chunk or into Scratch.
type Row struct {
	Values [][]byte // trimmed
	Text   []byte   // set where the record is not just the bytes that Parse consumed
	Remark string   // a doubt that does not make the record unreadable
	// Scratch holds values that had to be rewritten. It only grows during a chunk.
	Scratch []byte
}

// Keep makes extended the new scratch, and returns what was appended to the old.
func (r *Row) Keep(extended []byte) []byte {
	added := extended[len(r.Scratch):]
	r.Scratch = extended
	return added
}

// ByLine is embedded by the layouts and parsers that have one record on each line.
type ByLine struct{}

func (ByLine) Begin(string) {}

func (ByLine) Cut(c Chunk, want int, atEOF bool) (int, string, error) {
	return CutLines(c.Data, want, atEOF), "", nil
}

// CutLines is [Layout.Cut] for records that are lines.
func CutLines(data []byte, want int, atEOF bool) int {
	if at := bytes.IndexByte(data[want-1:], '\n'); at >= 0 {
		return want + at
	}
	if atEOF {
		return len(data)
	}
	return bytes.LastIndexByte(data[:want], '\n') + 1
}

// FirstLine returns the first line without its LF, and its length with it.
func FirstLine(data []byte) (line []byte, n int) {
	if at := bytes.IndexByte(data, '\n'); at >= 0 {
		return data[:at], at + 1
	}
	return data, len(data)
}

// Chunk is some whole records, and their place in the decoded file.
type Chunk struct {
	Data    []byte
	Offset  int64
	Line    int64 // from 1
	Section string
	// Scratch is set for a chunk with a long record, whose memory is only lent until Release.
	Scratch []byte
	// Decode stands in for Data in a format that is not text. A worker calls it once, with
	// empty rows to fill. Line is then the number of the first record.
	Decode func(rows *Rows, r *Row) error
	// Release is set with Decode, and is called once the rows' values are no longer used.
	Release func()
}

// A Decoder is the layout of a format that is not text, and that makes its own chunks.
// Its Cut and its parsers are not used on the file.
type Decoder interface {
	Layout
	// NextChunk returns a chunk with Decode set, or io.EOF. It should leave the real work
	// to Decode, since the other workers wait for it.
	NextChunk() (Chunk, error)
}

// Buffer returns the chunk's memory, if it may hold the next chunk.
func (c *Chunk) Buffer() []byte {
	if c.Scratch != nil {
		return nil
	}
	return c.Data
}

// CountLines returns the number of line endings in data.
func CountLines(data []byte) int { return bytes.Count(data, []byte("\n")) }

// Private returns a slice that shares no cache line with another worker's.
func Private[T [][]byte | []byte | bool](n int) []T { return make([]T, n, (n+63)&^63) }

// ErrZeroByte is the error for a line of binary data among text.
var ErrZeroByte = errors.New("the line holds a zero byte, so it is not text; --raw takes lines as they are")
