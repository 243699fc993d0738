package parquet

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/json"
	"github.com/uniques-dev/uniques/internal/input/jsontext"
	"github.com/uniques-dev/uniques/internal/input/record"
)

// decoder gives the values of blocks as text. It serves one goroutine.
type decoder struct {
	table *Table
	assembler
	slots  []slotReader
	row    []byte // cells
	object []byte
	inside map[string]record.Parser // by the field's name
}

// dictionaryText is the text of a dictionary's values, which is made once for all the rows that use them.
type dictionaryText struct {
	once  sync.Once
	texts [][]byte
	given []atomic.Bool // the value has been in a batch
}

func (p *page) dictionaryText() *dictionaryText {
	d := &p.asText
	d.once.Do(func() {
		d.texts, d.given = make([][]byte, p.slots), make([]atomic.Bool, p.slots)
		var r record.Row
		for i := range d.texts {
			d.texts[i] = textOf(p.column, p.values.at(i), &r)
		}
	})
	return d
}

// textOf returns a value's text, trimmed. If that is not the value itself, it is kept in r.
func textOf(column *node, value []byte, r *record.Row) []byte {
	if column.kind != kindText {
		value = r.Keep(appendText(r.Scratch, column, value))
	}
	return idrule.Trim(value)
}

// appendValues appends a field's value in each row of a block.
func (d *decoder) appendValues(dst [][]byte, b *block, f field, r *record.Row) [][]byte {
	if f.node.isFlat() {
		return appendFlat(dst, b.spansOf(f.node.first)[0], r)
	}
	isWhole := f.node == d.table.nodes[0]
	nodes := []*node{f.node}
	if isWhole {
		nodes = d.table.rowFields
	}
	d.beginRows(b, nodes)
	for range b.rows {
		var text []byte
		switch {
		case isWhole:
			text = r.Keep(d.appendCSV(r.Scratch, nodes, d.nextRow(), true))
		case f.outer != "":
			text = d.findInside(f, d.nextRow(), r)
		default:
			text, _ = d.appendField(r.Scratch, f.node, d.nextRow())
			text = r.Keep(text)
		}
		dst = append(dst, text)
	}
	return dst
}

func appendFlat(dst [][]byte, s span, r *record.Row) [][]byte {
	start, count := len(dst), s.countValues(s.from, s.to)
	dst = slices.Grow(dst, s.to-s.from)[:start+s.to-s.from]
	rows := dst[start:]
	present := rows[:count]
	switch {
	case s.dictionary != nil:
		texts := s.dictionary.dictionaryText().texts
		for i, code := range s.codes[s.firstValue:][:count] {
			present[i] = texts[code]
		}
	case s.column.kind == kindText:
		for i := range present {
			present[i] = s.values.at(s.firstValue + i)
			if !record.IsBare(present[i]) {
				present[i] = idrule.Trim(present[i])
			}
		}
	default:
		for i := range present {
			present[i] = textOf(s.column, s.values.at(s.firstValue+i), r)
		}
	}
	// From the end, move the values apart to make room for the nulls.
	for i := len(rows) - 1; i >= count; i-- {
		if s.isNull(s.from + i) {
			rows[i] = nil
		} else {
			count--
			rows[i] = rows[count]
		}
	}
	return dst
}

// condense fills rows for a reader that only asks which ids there are, and reports whether it had
// a way to. A dictionary's value is given once, and then only counted. Integers stay numbers.
func (d *decoder) condense(b *block, f field, rows *record.Rows) bool {
	if !f.node.isFlat() || f.isFloat() {
		return false
	}
	s := b.spansOf(f.node.first)[0]
	if s.dictionary == nil && (!f.isInteger() || !rows.WantInts) {
		return false
	}
	var dictionary *dictionaryText
	if s.dictionary != nil {
		dictionary = s.dictionary.dictionaryText()
	}
	texts, starts, ints, repeats := rows.Values[0], rows.Starts, rows.Ints, 0
	for slot, next := s.from, s.firstValue; slot < s.to; slot++ {
		var text []byte
		switch {
		case s.isNull(slot):
		case dictionary == nil:
			ints = append(ints, intOf(s.values.at(next)))
			next++
			continue
		case dictionary.given[s.codes[next]].Load():
			repeats++
			next++
			continue
		default:
			// Two workers may both give a value, which does no harm.
			text = dictionary.texts[s.codes[next]]
			dictionary.given[s.codes[next]].Store(d.table.selection.IsPlainID(text))
			next++
		}
		texts, starts = append(texts, text), append(starts, int32(slot-s.from))
	}
	rows.Values[0], rows.Starts, rows.Ints, rows.Repeats = texts, starts, ints, repeats
	return true
}

// beginRows prepares nextRow to give the cells of some nodes' columns.
func (d *decoder) beginRows(b *block, nodes []*node) {
	d.slots = d.slots[:0]
	for _, n := range nodes {
		for column := n.first; column < n.end; column++ {
			d.slots = append(d.slots, newSlotReader(b.spansOf(column)))
		}
	}
}

func (d *decoder) appendRow(dst []byte) []byte {
	for i := range d.slots {
		dst = d.slots[i].appendCell(dst)
	}
	return dst
}

// nextRow returns cells that are valid until the next call.
func (d *decoder) nextRow() []byte {
	d.row = d.appendRow(d.row[:0])
	return d.row
}

// findInside writes a list or a map into a JSON record, so that a path into it means what it does in a JSON file.
func (d *decoder) findInside(f field, cells []byte, r *record.Row) []byte {
	parser := d.inside[f.name]
	if parser == nil {
		newParser, _ := (&json.Layout{Seen: d.table.seen}).Bind([]string{f.name}) // any name binds
		parser = newParser()
		d.inside[f.name] = parser
	}
	object, depth := d.object[:0], 0
	for key := range strings.SplitSeq(f.outer, ".") {
		object = append(jsontext.AppendString(append(object, '{'), key), ':')
		depth++
	}
	object, _ = d.appendField(object, f.node, cells)
	if object[len(object)-1] == ':' {
		return nil
	}
	for range depth {
		object = append(object, '}')
	}
	d.object = object
	found := record.Row{Values: make([][]byte, 1)}
	parser.Begin("")
	if _, err := parser.Parse(object, &found); err != nil {
		return nil // nested deeper than JSON may be
	}
	return r.Keep(append(r.Scratch, found.Values[0]...))
}

// appendRowNumbers appends a stand-in for the text of each row of a block: its number there.
func appendRowNumbers(dst [][]byte, b *block, r *record.Row) [][]byte {
	for i := range uint16(b.rows) {
		dst = append(dst, r.Keep(binary.LittleEndian.AppendUint16(r.Scratch, i)))
	}
	return dst
}

// makeText replaces each stand-in that is not nil with its row, as a line of CSV or as a typed row.
func (d *decoder) makeText(b *block, texts [][]byte, r *record.Row) error {
	fields, next := d.table.rowFields, 0
	d.beginRows(b, fields)
	for i, standIn := range texts {
		if standIn == nil {
			continue
		}
		row := int(binary.LittleEndian.Uint16(standIn))
		for column := 0; column < len(d.slots) && row > next; column++ {
			d.row = d.slots[column].skip(row-next, d.row)
		}
		next = row + 1
		start, text := len(r.Scratch), r.Scratch
		if d.table.selection.Typed {
			text = d.appendRow(append(text, 0, 0, 0, 0))
			binary.LittleEndian.PutUint32(text[start:], uint32(len(text)-start-rowLengthBytes))
		} else {
			text = d.appendLine(text, fields, d.nextRow())
		}
		texts[i] = r.Keep(text)
		if len(texts[i]) > maxRowBytes {
			return fmt.Errorf("row %d is longer than the limit of %d MiB", b.first+int64(next), maxRowBytes>>20)
		}
	}
	return d.check(b)
}

// decode fills rows with a block's.
func (d *decoder) decode(b *block, rows *record.Rows, r *record.Row) error {
	t := d.table
	if rows.MayCondense && d.condense(b, t.bound[0], rows) {
		return nil
	}
	for i := range b.rows {
		rows.Starts = append(rows.Starts, int32(i))
	}
	for i, f := range t.bound {
		rows.Values[i] = d.appendValues(rows.Values[i], b, f, r)
		if f.isFloat() && slices.Contains(t.selection.IDs, i) {
			for row, id := range rows.Values[i] {
				rows.Fail(row, f.checkRounded(id))
			}
		}
	}
	if rows.WantText {
		rows.Text = appendRowNumbers(rows.Text, b, r)
		if !rows.MayDeferText {
			return d.makeText(b, rows.Text, r)
		}
	}
	return d.check(b)
}

func (d *decoder) check(b *block) error {
	if d.misfit {
		return fmt.Errorf("%w (from row %d)", errMisfit, b.first+1)
	}
	return nil
}
