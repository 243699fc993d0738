package input

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"

	"github.com/uniques-dev/uniques/internal/input/csv"
	"github.com/uniques-dev/uniques/internal/input/record"
)

// FieldAdder gives the records of a text file one more field, a number, after their own:
// a column in a table, a key in JSON, and otherwise a tab and the number. It serves one goroutine.
type FieldAdder struct {
	// Name is the new field's. It has a suffix if the file already has a field of the wanted name.
	Name string

	source *Source
	table  *csv.Table // nil for other formats
	cells  [][]byte
}

// NewFieldAdder returns an adder for records in the shape of this file's.
func (s *Source) NewFieldAdder(name string) *FieldAdder {
	a := &FieldAdder{Name: name, source: s}
	if s.layout == nil {
		return a
	}
	a.table = s.asTable()
	for n := 2; slices.Contains(s.layout.Fields(), a.Name); n++ {
		a.Name = fmt.Sprintf("%s_%d", name, n)
	}
	return a
}

// Header returns the file's header, with the new field's name where it names the others.
func (a *FieldAdder) Header() []byte {
	s := a.source
	switch {
	case s.Directive != "":
		return bytes.ReplaceAll(s.Header, []byte(s.Directive), a.AppendDirective(nil, []byte(s.Directive)))
	case len(s.Header) == 0 || s.Format != Lines && a.table == nil:
		return s.Header
	case a.table == nil:
		return appendBeforeEnding(nil, s.Header, "\t"+a.Name)
	case slices.Equal(a.table.Fields(), record.Numbered(len(a.table.Fields()))):
		return s.Header // a line that names the separator, and no columns
	}
	// The names are the last row. Any before it are a title.
	start, end := 0, 0
	for end < len(s.Header) {
		_, n, _ := a.table.Split(nil, s.Header[end:], true) // a title need not be a good row
		start, end = end, end+n
	}
	names, ending := cutEnding(s.Header[start:])
	header := a.appendRow(bytes.Clone(s.Header[:start]), names)
	return append(append(header, a.Name...), ending...)
}

// AppendDirective appends a log's #Fields line, with the new field's name.
func (a *FieldAdder) AppendDirective(dst, line []byte) []byte {
	return appendBeforeEnding(dst, line, string(wordSeparator(line))+a.Name)
}

// Append appends a record with the number as its last field.
func (a *FieldAdder) Append(dst, text []byte, number int64) []byte {
	text, ending := cutEnding(text)
	switch {
	case a.table != nil:
		dst = a.appendRow(dst, text)
	case a.source.Format == JSON:
		return append(a.appendJSON(dst, bytes.TrimRight(text, " \t"), number), ending...)
	case a.source.Directive != "":
		dst = append(append(dst, text...), wordSeparator(text))
	default:
		dst = append(append(dst, text...), '\t')
	}
	return append(strconv.AppendInt(dst, number, 10), ending...)
}

// appendRow appends a row and a separator. A short row is filled up first, so that the new cell is in its own column.
func (a *FieldAdder) appendRow(dst, row []byte) []byte {
	separator, width := a.table.Delimiter, len(a.table.Fields())
	if separator == nil {
		return append(append(dst, row...), ' ')
	}
	cells := bytes.Count(row, separator) + 1
	if bytes.IndexByte(row, '"') >= 0 {
		a.cells, _, _ = a.table.Split(a.cells[:0], row, true) // it has been read before
		cells = len(a.cells)
	}
	for ; cells > width && bytes.HasSuffix(row, separator); cells-- {
		row = row[:len(row)-len(separator)]
	}
	dst = append(dst, row...)
	for range max(width-cells, 0) + 1 {
		dst = append(dst, separator...)
	}
	return dst
}

// appendJSON adds a key to an object, or an element to an array. A bare value is put in an object.
func (a *FieldAdder) appendJSON(dst, value []byte, number int64) []byte {
	closer := value[len(value)-1]
	if closer == '}' || closer == ']' {
		inside := bytes.TrimRight(value[:len(value)-1], " \t\r\n")
		dst = append(dst, inside...)
		if last := inside[len(inside)-1]; last != '{' && last != '[' {
			dst = append(dst, ',')
		}
	} else {
		dst = append(append(append(dst, `{"value":`...), value...), ',')
		closer = '}'
	}
	if closer == '}' {
		dst = append(append(append(dst, '"'), a.Name...), `":`...)
	}
	return append(strconv.AppendInt(dst, number, 10), closer)
}

// wordSeparator returns what stands between the fields of a log's line.
func wordSeparator(line []byte) byte {
	if bytes.IndexByte(line, '\t') >= 0 {
		return '\t'
	}
	return ' '
}

func cutEnding(text []byte) (line, ending []byte) {
	end := len(text)
	if end > 0 && text[end-1] == '\n' {
		end--
		if end > 0 && text[end-1] == '\r' {
			end--
		}
	}
	return text[:end], text[end:]
}

func appendBeforeEnding(dst, text []byte, more string) []byte {
	line, ending := cutEnding(text)
	return append(append(append(dst, line...), more...), ending...)
}
