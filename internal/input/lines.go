package input

import (
	"bytes"

	"github.com/uniques-dev/uniques/internal/input/idrule"
)

// lines is a list with one value on each line. It is its own parser.
type lines struct {
	byLine
	name string // of its one column: a header, or "1"
	raw  bool
}

func (l *lines) fields() []string { return []string{l.name} }

func (l *lines) bind(names []string) (func() parser, error) {
	_, err := findColumns(l.fields(), names)
	return func() parser { return l }, err
}

func (l *lines) parse(data []byte, r *row) (int, error) {
	line, n := firstLine(data)
	if !l.raw {
		if line = idrule.Trim(line); len(line) == 0 {
			return n, errNoRecord
		}
		if bytes.IndexByte(line, 0) >= 0 {
			return n, errZeroByte
		}
	}
	for i := range r.values {
		r.values[i] = line
	}
	return n, nil
}
