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
	return line, len(line) > 0 && !(p.hasHeader && record.IsClientLine(line))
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
	for _, end := range p.ends {
		value, isRecord := window[start:end], true
		if len(value) > 0 && value[len(value)-1] == '\r' {
			value = value[:len(value)-1]
		}
		// Formulas, footers and rules all end with a byte before '0'.
		if len(value) == 0 || value[0]-'!' > '~'-'!' || value[len(value)-1]-'0' > '~'-'0' {
			value, isRecord = p.value(value)
		}
		if isRecord {
			values[n], starts[n] = value, int32(offset+start)
			n++
			if rows.WantText {
				rows.Text = append(rows.Text, window[start:end+1])
			}
		}
		start = int(end) + 1
	}
	rows.Values[0], rows.Starts = values[:n], starts[:n]
	return start
}
