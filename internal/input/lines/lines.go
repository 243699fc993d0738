// Package lines is the format of a list with one value on each line.
package lines

import (
	"bytes"
	"slices"

	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/input/scan"
)

// List is a list with one value on each line.
type List struct {
	record.ByLine
	Name string // of its one column: a header, or "1"
	Raw  bool   // lines are taken byte for byte
}

func (l *List) Fields() []string { return []string{l.Name} }

func (l *List) Bind(names []string) (func() record.Parser, error) {
	_, err := record.FindColumns(l.Fields(), names)
	return func() record.Parser { return &parser{raw: l.Raw, hasHeader: l.Name != "1"} }, err
}

type parser struct {
	record.ByLine
	raw, hasHeader bool

	window scan.Window
	breaks []uint64
	ends   []uint16
}

func (p *parser) Parse(data []byte, r *record.Row) (int, error) {
	line, n := record.FirstLine(data)
	if !p.raw {
		var isRecord bool
		if line, isRecord = p.value(line); !isRecord {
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

func (p *parser) value(line []byte) (value []byte, isRecord bool) {
	line = idrule.Trim(line)
	if text, ok := record.CutFormula(line); ok {
		return idrule.Trim(text), true
	}
	return line, len(line) > 0 && (!p.hasHeader || !record.IsClientLine(line))
}

func (p *parser) ParseMany(data []byte, rows *record.Rows, _ *record.Row) (done int) {
	for !p.raw && len(rows.Values) == 1 {
		rest := data[done:]
		window := p.window.Next(rest)
		zero := bytes.IndexByte(window, 0)
		if zero >= 0 {
			window = window[:zero]
		}
		p.breaks = scan.Mark(p.breaks, window, scan.Byte('\n'))
		p.ends = scan.Positions(p.ends[:0], p.breaks)
		done += p.appendLines(rows, window, done)
		if zero >= 0 {
			p.window.Shrink()
			break
		}
		if len(p.ends) == 0 && !p.window.CanGrow(rest) {
			break
		}
	}
	return done
}

// appendLines adds the lines of a window that starts at the given offset, and returns their length.
func (p *parser) appendLines(rows *record.Rows, window []byte, offset int) (start int) {
	n := rows.Len()
	values := slices.Grow(rows.Values[0], len(p.ends))[:n+len(p.ends)]
	starts := slices.Grow(rows.Starts, len(p.ends))[:len(values)]
	for ends := p.ends; len(ends) > 0; {
		taken := takeBareLines(values[n:], starts[n:], window, ends, start, offset)
		if taken == 0 {
			value, isRecord := p.value(window[start:ends[0]])
			if !isRecord {
				start, ends = int(ends[0])+1, ends[1:]
				continue
			}
			values[n], starts[n], taken = value, int32(offset+start), 1
		}
		if rows.WantText {
			for _, end := range ends[:taken] {
				rows.Text = append(rows.Text, window[start:end+1])
				start = int(end) + 1
			}
		}
		n, start, ends = n+taken, int(ends[taken-1])+1, ends[taken:]
	}
	rows.Values[0], rows.Starts = values[:n], starts[:n]
	return start
}

// takeBareLines takes lines while each is its own value, and returns how many. It makes no calls, so all it needs stays in registers.
func takeBareLines(values [][]byte, starts []int32, window []byte, ends []uint16, start, offset int) int {
	values, starts = values[:len(ends)], starts[:len(ends)]
	for i, lineEnd := range ends {
		end := int(lineEnd)
		if end <= start+1 {
			return i
		}
		last := window[end-1]
		if last == '\r' {
			end--
			last = window[end-1]
		}
		// Formulas, footers and rules all end with a byte before '0'.
		if last-'0' > '~'-'0' || window[start]-'!' > '~'-'!' {
			return i
		}
		values[i], starts[i] = window[start:end], int32(offset+start)
		start = int(lineEnd) + 1
	}
	return len(ends)
}
