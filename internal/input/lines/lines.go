// Package lines is the format of a list with one value on each line.
package lines

import (
	"bytes"

	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/record"
)

// List is a list with one value on each line. It is its own parser.
type List struct {
	record.ByLine
	Name string // of its one column: a header, or "1"
	Raw  bool
}

func (l *List) Fields() []string { return []string{l.Name} }

func (l *List) Bind(names []string) (func() record.Parser, error) {
	_, err := record.FindColumns(l.Fields(), names)
	return func() record.Parser { return l }, err
}

func (l *List) Parse(data []byte, r *record.Row) (int, error) {
	line, n := record.FirstLine(data)
	if !l.Raw {
		if line = idrule.Trim(line); len(line) == 0 {
			return n, record.ErrNoRecord
		}
		if bytes.IndexByte(line, 0) >= 0 {
			return n, record.ErrZeroByte
		}
	}
	for i := range r.Values {
		r.Values[i] = line
	}
	return n, nil
}
