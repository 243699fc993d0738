package csv

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/record"
)

// Table is CSV, TSV or space-separated columns.
type Table struct {
	Dialect
	names     []string
	hasHeader bool
	strict    bool

	// A later file takes the shape of the first: its dialect, and its order of
	// columns. order[i] is our column for the first's i, or nil if they agree.
	shape   Dialect
	order   []int
	rewrite bool // records' text is wanted, and must change

	cutter marks
}

// NewTable returns the layout of a table whose columns have these names.
func NewTable(d Dialect, names []string, hasHeader, strict bool) *Table {
	return &Table{Dialect: d, shape: d, names: names, hasHeader: hasHeader, strict: strict}
}

func (t *Table) Fields() []string { return t.names }

// Conform makes whole records compare with, and be written like, those of the first file.
func (t *Table) Conform(first *Table, withText bool) error {
	t.shape = first.Dialect
	if t.hasHeader && first.hasHeader && !slices.Equal(t.names, first.names) {
		order, err := record.FindColumns(t.names, first.names)
		if err != nil || len(t.names) != len(first.names) || slices.Contains(order, record.AllColumns) {
			return fmt.Errorf("its columns %q are not the first file's %q, so their records cannot be put together", t.names, first.names)
		}
		if !slices.IsSorted(order) {
			t.order = order
		}
	}
	t.rewrite = withText && (t.order != nil || !bytes.Equal(t.Delimiter, first.Delimiter))
	return nil
}

func (t *Table) Bind(names []string) (func() record.Parser, error) {
	columns, err := record.FindColumns(t.names, names)
	if err != nil {
		return nil, err
	}
	return func() record.Parser { return &tableParser{Table: t, columns: columns, needed: slices.Max(columns) + 1} }, nil
}

type tableParser struct {
	*Table
	columns []int
	needed  int // cells that a record must have
	cells   [][]byte
	parts   [][]byte
	bulk
}

func (p *tableParser) Begin(string) {}

func (p *tableParser) Parse(data []byte, r *record.Row) (int, error) {
	var n int
	var err error
	if p.cells, n, err = p.Split(p.cells[:0], data, true); err != nil {
		return n, err
	}
	if len(p.cells) > len(p.names) && bytes.Contains(data[:n], []byte(`\"`)) {
		p.splitEscaped(data[:n])
	}
	if err := p.check(data[:n], r); err != nil {
		return n, err
	}
	for i, column := range p.columns {
		switch {
		case column != record.AllColumns:
			r.Values[i] = Value(p.cells[column], r)
		case len(p.names) == 1 && len(p.cells) == 1:
			r.Values[i] = Value(p.cells[0], r)
		default:
			r.Values[i] = p.joined(r, true)
		}
	}
	if p.rewrite {
		start := len(r.Scratch)
		p.joined(r, false)
		r.Scratch = append(r.Scratch, data[len(bytes.TrimRight(data[:n], "\r\n")):n]...)
		r.Text = r.Scratch[start:]
	}
	return n, nil
}

// splitEscaped reads a record with too many cells again. In "a \", b" the quote after the
// backslash looks like the field's end, but with the right number of cells it was not.
func (p *tableParser) splitEscaped(text []byte) {
	escaped := Dialect{Delimiter: p.Delimiter, prefersBackslash: true}
	cells, n, err := escaped.Split(nil, text, true)
	if err == nil && n == len(text) && len(cells) == len(p.names) {
		p.cells = cells
	}
}

// check sorts out blank rows, repeated headers, footers and rows of the wrong width.
func (p *tableParser) check(text []byte, r *record.Row) error {
	kept := len(r.Scratch)
	defer func() { r.Scratch = r.Scratch[:kept] }() // the values that it looks at are not kept
	filled := len(p.cells)
	for filled > 0 && len(Value(p.cells[filled-1], r)) == 0 {
		filled--
	}
	width := len(p.names)
	switch {
	case len(p.cells) > maxColumns:
		return fmt.Errorf("the record has more than %d fields", maxColumns)
	case filled == 0 && (width > 1 || len(idrule.Trim(text)) == 0):
		return record.ErrNoRecord
	case p.hasHeader && width > 1 && p.isHeader(r):
		return record.ErrNoRecord // files have been joined
	case p.hasHeader && record.IsClientLine(idrule.Trim(text)) && (len(p.cells) == 1 || p.isRule()):
		return record.ErrNoRecord
	case bytes.IndexByte(text, 0) >= 0:
		return record.ErrZeroByte
	case p.needed == 0 && !p.strict:
		// Whole records compare well at any width.
	case len(p.cells) < p.needed, filled > width && (p.hasHeader || p.Delimiter != nil), len(p.cells) < width && (p.strict || len(p.cells) == 1):
		return fmt.Errorf("the record has %d fields, want %d", len(p.cells), width)
	case len(p.cells) < width:
		r.Remark = "the record has fewer fields than the others"
	}
	if width > 1 && p.hasHeader && (isTotal(p.cells[0]) || isTotal(p.firstWanted(r))) {
		r.Remark = "this looks like a total row, and was read as a record; delete it or leave it out with --where"
	}
	if width > 1 && p.Delimiter != nil && bytes.IndexByte(text[:len(text)-1], '\n') >= 0 {
		for _, cell := range p.cells {
			if breaks := bytes.Count(cell, []byte("\n")); breaks > 0 && bytes.Count(cell, p.Delimiter) >= breaks*(width-1) {
				r.Remark = "a quoted field holds lines that look like records; check for a stray quote"
			}
		}
	}
	return nil
}

// firstWanted returns the value that was asked for first, which mostly is the id, unless it is long.
func (p *tableParser) firstWanted(r *record.Row) []byte {
	const longestLabel = 1 << 10
	if len(p.columns) == 0 || p.columns[0] >= len(p.cells) || len(p.cells[max(p.columns[0], 0)]) > longestLabel {
		return nil
	}
	return Value(p.cells[max(p.columns[0], 0)], r)
}

// isRule reports whether the record is the dashes under a header.
func (p *tableParser) isRule() bool {
	cell := idrule.Trim(p.cells[min(max(p.columns[0], 0), len(p.cells)-1)])
	return len(cell) == 0 || mayBeRule(cell)
}

func (p *tableParser) isHeader(r *record.Row) bool {
	return slices.EqualFunc(p.cells, p.names, func(cell []byte, name string) bool { return string(Value(cell, r)) == name })
}

// joined writes the record in the first file's shape. The canonical form is the
// same for all records with the same values; the other keeps cells as they were.
func (p *tableParser) joined(r *record.Row, canonical bool) []byte {
	requote := canonical || !bytes.Equal(p.Delimiter, p.shape.Delimiter)
	p.parts = append(p.parts[:0], p.cells...)
	for len(p.parts) < len(p.names) {
		p.parts = append(p.parts, nil)
	}
	for i, column := range p.order {
		if p.parts[i] = nil; column < len(p.cells) {
			p.parts[i] = p.cells[column]
		}
	}
	if requote {
		for i, cell := range p.parts {
			p.parts[i] = Value(cell, r)
		}
	}
	out := r.Scratch
	for i, part := range p.parts {
		if i > 0 {
			out = append(out, p.shape.separator()...)
		}
		if requote {
			out = p.shape.appendCell(out, part)
		} else {
			out = append(out, part...)
		}
	}
	return r.Keep(out)
}
