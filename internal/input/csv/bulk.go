package csv

import (
	"bytes"
	"slices"

	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/input/scan"
)

// bulk is the state of a parser's fast path, which touches only the wanted cells.
type bulk struct {
	marks
	text []byte // the window
	// bounds has the offset of each cell's end, after that of the byte before the window. So cell i
	// lies between bounds[i] and bounds[i+1].
	bounds  []uint16
	ends    []uint16 // the offset of each record's line ending
	records []span
}

// span is a record's first cell, and the one after its last.
type span struct{ first, end uint16 }

// beforeWindow is -1, which wraps round to 0 when 1 is added.
const beforeWindow = ^uint16(0)

func (b *bulk) textOf(s span) []byte { return b.text[b.bounds[s.first]+1 : b.bounds[s.end]+1] }

func (p *tableParser) ParseMany(data []byte, rows *record.Rows, r *record.Row) (done int) {
	for p.canMark() && !p.rewrite && len(p.columns) > 0 {
		rest := data[done:]
		p.text = p.window.Next(rest)
		zero := bytes.IndexByte(p.text, 0)
		if zero >= 0 {
			p.text = p.text[:zero]
		}
		regular := p.mark(p.text, p.Delimiter[0]) && zero < 0
		p.bounds = scan.Positions(append(p.bounds[:0], beforeWindow), p.cellEnds)
		p.ends = scan.Positions(p.ends[:0], p.recordEnds)
		n, all := p.appendRecords(rows, r, done)
		done += n
		if !regular || !all {
			p.window.Shrink()
			break
		}
		if n == 0 && !p.window.CanGrow(rest) {
			break
		}
	}
	return done
}

// appendRecords adds the window's records up to the first that needs Parse. It returns
// their length, and whether that is all of them. The window starts at the given offset.
func (p *tableParser) appendRecords(rows *record.Rows, r *record.Row, offset int) (n int, all bool) {
	n, all = p.findRecords(r)
	before := rows.Len()
	for slot, column := range p.columns {
		values := slices.Grow(rows.Values[slot], len(p.records))[:before+len(p.records)]
		rows.Values[slot] = values
		p.takeColumn(values[before:], max(column, 0), r)
		if slot == 0 {
			ordinary := p.countOrdinary(values[before:], max(column, 0), r)
			if ordinary < len(p.records) {
				n, all = int(p.bounds[p.records[ordinary].first]+1), false
				p.records, rows.Values[0] = p.records[:ordinary], values[:before+ordinary]
			}
		}
		if column == record.AllColumns && len(p.names) > 1 {
			for i, s := range p.records {
				values[before+i] = p.wholeRecord(s, r)
			}
		}
	}
	rows.Starts = slices.Grow(rows.Starts, len(p.records))[:before+len(p.records)]
	starts, bounds := rows.Starts[before:], p.bounds
	for i, s := range p.records {
		starts[i] = int32(offset) + int32(bounds[s.first]+1)
	}
	if rows.WantText {
		for _, s := range p.records {
			rows.Text = append(rows.Text, p.textOf(s))
		}
	}
	return n, all
}

// findRecords lists the records while they have the table's width, and passes over empty lines.
func (p *tableParser) findRecords(r *record.Row) (n int, all bool) {
	text, bounds, width := p.text, p.bounds, len(p.names)
	records := slices.Grow(p.records[:0], len(p.ends))
	first := 0
	all = true
	for _, lineEnd := range p.ends {
		start, end := bounds[first]+1, first+width
		doubtful := p.hasInnerBreaks && p.mayHoldRecords(text[start:lineEnd]) || mayBeTotal(text[start:])
		if end >= len(bounds) || bounds[end] != lineEnd {
			end = first + 1 + slices.Index(bounds[first+1:], lineEnd)
			doubtful = true
		}
		s := span{uint16(first), uint16(end)}
		isEmpty := lineEnd-start <= 1 && (start == lineEnd || text[start] == '\r')
		if doubtful && !isEmpty && !p.isOrdinary(s, r) {
			all = false
			break
		}
		if !isEmpty {
			records = append(records, s)
		}
		first = end
	}
	p.records = records
	return int(bounds[first] + 1), all
}

// mayHoldRecords reports whether a record has delimiters enough for a second one inside its quotes.
func (p *tableParser) mayHoldRecords(text []byte) bool {
	return bytes.Count(text, p.Delimiter) >= 2*(len(p.names)-1)
}

// takeColumn sets the values of one column of the records.
func (p *tableParser) takeColumn(values [][]byte, column int, r *record.Row) {
	text, bounds := p.text, p.bounds[min(column, len(p.bounds)):]
	for i, s := range p.records {
		cell := text[bounds[s.first]+1 : bounds[int(s.first)+1]]
		if len(cell) > 0 && cell[len(cell)-1] == '\r' {
			cell = cell[:len(cell)-1]
		}
		value, plain := cell, true
		if len(cell) > 1 && cell[0] == '"' { // it is regular, so it ends with one too
			value = cell[1 : len(cell)-1]
			plain = scan.IndexNear(value, '"') < 0
		}
		if !plain || len(value) > 0 && !record.IsBare(value) {
			value = Value(cell, r)
		}
		values[i] = value
	}
}

// countOrdinary returns how many records come before the first that Parse would not
// simply take. One column is enough to rule out a blank row, a header and a footer.
func (p *tableParser) countOrdinary(values [][]byte, column int, r *record.Row) int {
	name := p.names[column]
	for i, value := range values {
		doubtful := len(value) == 0 || mayBeTotal(value) || mayBeRule(value) || len(p.names) == 1 && record.MayBeClientLine(value) ||
			len(value) == len(name) && value[0] == name[0] && string(value) == name
		if doubtful && !p.isOrdinary(p.records[i], r) {
			return i
		}
	}
	return len(values)
}

func mayBeRule(value []byte) bool { return value[len(value)-1] == '-' }

// isOrdinary puts one record through the checks of Parse.
func (p *tableParser) isOrdinary(s span, r *record.Row) bool {
	cells, width := int(s.end-s.first), len(p.names)
	if cells < width || cells > width && (width == 1 || bytes.Contains(p.textOf(s), []byte(`\"`))) {
		return false
	}
	p.takeCells(s)
	r.Remark = ""
	return p.check(p.textOf(s), r) == nil && r.Remark == ""
}

func (p *tableParser) takeCells(s span) {
	p.cells = p.cells[:0]
	for i := s.first; i < s.end; i++ {
		p.cells = append(p.cells, p.text[p.bounds[i]+1:p.bounds[i+1]])
	}
	last := &p.cells[len(p.cells)-1]
	*last = bytes.TrimSuffix(*last, []byte("\r"))
}

// wholeRecord returns a record in its canonical form, which mostly is its line.
func (p *tableParser) wholeRecord(s span, r *record.Row) []byte {
	line := p.textOf(s)
	line = bytes.TrimSuffix(line[:len(line)-1], []byte("\r"))
	canonical := p.order == nil && bytes.Equal(p.Delimiter, p.shape.Delimiter) && bytes.IndexByte(line, '"') < 0
	lineEnd := p.bounds[s.first] + 1 + uint16(len(line))
	for i := s.first; i < s.end && canonical; i++ {
		cell := p.text[p.bounds[i]+1 : min(p.bounds[i+1], lineEnd)]
		canonical = len(cell) == 0 || record.IsBare(cell) || len(Value(cell, r)) == len(cell)
	}
	if canonical {
		return line
	}
	p.takeCells(s)
	return p.joined(r, true)
}
