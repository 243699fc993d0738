package parquet

import (
	"bytes"

	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/jsontext"
)

var errMisfit = damaged("the columns of a list or a map do not fit each other")

// assembler puts the cells of one row together as text. It serves one goroutine.
type assembler struct {
	cells  []cellReader // for each column of the schema
	text   []byte
	misfit bool // the levels of some columns have contradicted each other
}

// cellReader is what is left of a cell.
type cellReader struct {
	column *node
	rest   []byte
	rep    uint8 // of the slot that comes next
}

func newAssembler(s *Schema) assembler {
	a := assembler{cells: make([]cellReader, len(s.columns))}
	for i, column := range s.columns {
		a.cells[i].column = column
	}
	return a
}

// begin takes the cells of a node's columns from the start of data, and returns the rest.
func (a *assembler) begin(n *node, data []byte) []byte {
	for i := n.first; i < n.end; i++ {
		a.cells[i].rest, data = cutCell(a.cells[i].column, data)
	}
	return data
}

// appendField writes the text of a node from the start of cells, and returns the cells after its own.
// A struct, a list or a map is JSON, and a null is empty.
func (a *assembler) appendField(dst []byte, n *node, cells []byte) (_, rest []byte) {
	if n.isFlat() {
		_, value, _, rest := readSlot(n, cells)
		if value != nil {
			dst = appendText(dst, n, value)
		}
		return dst, rest
	}
	rest = a.begin(n, cells)
	start := len(dst)
	dst = a.appendJSON(dst, n)
	for _, c := range a.cells[n.first:n.end] {
		a.misfit = a.misfit || len(c.rest) > 0
	}
	if string(dst[start:]) == "null" {
		dst = dst[:start]
	}
	return dst, rest
}

// appendCSV writes a row's fields, with commas between them. Two rows have the same
// canonical text, which is what a CSV file's rows are compared by, if their values are the same ids.
func (a *assembler) appendCSV(dst []byte, fields []*node, cells []byte, canonical bool) []byte {
	for i, field := range fields {
		if i > 0 {
			dst = append(dst, ',')
		}
		start := len(dst)
		dst, cells = a.appendField(dst, field, cells)
		if field.width > 0 && field.kind != kindText && field.isFlat() {
			continue // a number, a time or the like
		}
		if canonical {
			dst = append(dst[:start], idrule.Trim(dst[start:])...)
		}
		if needsQuotes(dst[start:], canonical) {
			a.text = append(a.text[:0], dst[start:]...)
			dst = appendQuoted(dst[:start], a.text)
		}
	}
	return dst
}

// appendLine writes a row as a line of CSV.
func (a *assembler) appendLine(dst []byte, fields []*node, cells []byte) []byte {
	start := len(dst)
	dst = a.appendCSV(dst, fields, cells, false)
	if len(dst) == start {
		dst = append(dst, `""`...) // a blank line would be no record
	}
	return append(dst, '\n')
}

func needsQuotes(value []byte, canonical bool) bool {
	for i, c := range value {
		if c <= ',' && (c == ',' || c == '\n' || c == '"' && (i == 0 || !canonical) || c == '\r' && !canonical) {
			return true
		}
	}
	return false
}

func appendQuoted(dst, value []byte) []byte {
	dst = append(dst, '"')
	for _, c := range value {
		if c == '"' {
			dst = append(dst, c)
		}
		dst = append(dst, c)
	}
	return append(dst, '"')
}

// Header returns the first line of the rows as CSV.
func (s *Schema) Header() []byte {
	var header []byte
	for i, name := range s.Fields() {
		if i > 0 {
			header = append(header, ',')
		}
		if needsQuotes([]byte(name), false) {
			header = appendQuoted(header, []byte(name))
		} else {
			header = append(header, name...)
		}
	}
	return append(header, '\n')
}

// isAbsent reports whether a node is null or an empty list, and if so passes over the slots that say it.
func (a *assembler) isAbsent(n *node) bool {
	first := &a.cells[n.first]
	if len(first.rest) > 0 && (first.column.maxDef == 0 || first.rest[0] >= n.maxDef) {
		return false
	}
	for i := n.first; i < n.end; i++ {
		a.nextValue(i)
	}
	return true
}

func (a *assembler) nextValue(column int) (value []byte) {
	c := &a.cells[column]
	if len(c.rest) == 0 {
		a.misfit, c.rep = true, 0
		return nil
	}
	_, value, c.rep, c.rest = readSlot(c.column, c.rest)
	return value
}

func (a *assembler) appendJSON(dst []byte, n *node) []byte {
	switch {
	case n.repetition == repeated:
		return a.appendEach(dst, n, "[]", func(dst []byte) []byte { return a.appendPresent(dst, n) })
	case a.isAbsent(n):
		return append(dst, "null"...)
	}
	return a.appendPresent(dst, n)
}

// appendEach writes the occurrences of a repeated node, between a pair of brackets.
func (a *assembler) appendEach(dst []byte, n *node, brackets string, appendOne func([]byte) []byte) []byte {
	dst = append(dst, brackets[0])
	if !a.isAbsent(n) {
		dst = appendOne(dst)
		for a.cells[n.first].rep == n.maxRep {
			dst = appendOne(append(dst, ','))
		}
	}
	return append(dst, brackets[1])
}

func (a *assembler) appendPresent(dst []byte, n *node) []byte {
	if n.physical != typeGroup {
		return a.appendScalar(dst, n)
	}
	inner := n.children[0]
	isWrapper := len(n.children) == 1 && inner.repetition == repeated
	switch {
	case isWrapper && n.kind == kindMap && len(inner.children) == 2:
		return a.appendEach(dst, inner, "{}", func(dst []byte) []byte {
			return a.appendJSON(append(a.appendKey(dst, inner.children[0]), ':'), inner.children[1])
		})
	// Old writers repeat the element itself, under one of these names, with no group around it.
	case isWrapper && n.kind == kindList && len(inner.children) == 1 && inner.name != "array" && inner.name != n.name+"_tuple":
		return a.appendEach(dst, inner, "[]", func(dst []byte) []byte { return a.appendJSON(dst, inner.children[0]) })
	case isWrapper && n.kind != kindPlain:
		return a.appendJSON(dst, inner)
	}
	dst = append(dst, '{')
	for i, child := range n.children {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = a.appendJSON(append(jsontext.AppendString(dst, child.name), ':'), child)
	}
	return append(dst, '}')
}

// appendKey writes a map's key as a string, whatever its type.
func (a *assembler) appendKey(dst []byte, key *node) []byte {
	start := len(dst)
	dst = a.appendJSON(dst, key)
	if dst[start] == '"' {
		return dst
	}
	a.text = append(a.text[:0], dst[start:]...)
	return jsontext.AppendString(dst[:start], a.text)
}

func (a *assembler) appendScalar(dst []byte, column *node) []byte {
	value := a.nextValue(column.first)
	if value == nil {
		return append(dst, "null"...)
	}
	a.text = appendText(a.text[:0], column, value)
	isBare := column.kind == kindUnsigned || column.kind == kindDecimal || column.kind == kindFloat16 ||
		column.kind == kindPlain && column.physical <= typeDouble
	if isBare && !bytes.ContainsAny(a.text, "NI") { // JSON has no NaN or Inf
		return append(dst, a.text...)
	}
	return jsontext.AppendString(dst, a.text)
}
