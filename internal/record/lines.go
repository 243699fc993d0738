package record

import (
	"bytes"
	"errors"

	"github.com/uniques-dev/uniques/internal/idrule"
)

var errZeroByte = errors.New("the line holds a zero byte, so it is not text; --raw takes lines as they are")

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

// appendPlainLines is the fast path for a list whose lines are the ids. It stops
// at the first line that needs more than that, and returns the bytes it has read.
// The data must hold no zero byte.
func appendPlainLines(b *Batch, data []byte, withText bool) int {
	ids, texts, done := b.IDs[0], b.Text, 0
	for {
		rest := data[done:]
		end := bytes.IndexByte(rest, '\n')
		if end <= 0 {
			break
		}
		id := rest[:end]
		if end > 1 && id[end-1] == '\r' {
			id = id[:end-1]
		}
		if id = idrule.Trim(id); len(id) == 0 || idrule.CheckDamage(id) != nil {
			break
		}
		ids = append(ids, id)
		if withText {
			texts = append(texts, rest[:end+1])
		}
		done += end + 1
	}
	b.IDs[0], b.Text, b.Len = ids, texts, len(ids)
	return done
}
