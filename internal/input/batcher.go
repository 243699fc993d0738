package input

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/uniques-dev/uniques/internal/input/lines"
	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/input/timestamp"
)

var (
	errUndecodable = errors.New("the record has bytes that are not in this --encoding")
	errNoTime      = errors.New("the record has no time")
)

// batcher turns chunks into batches. It serves one goroutine.
type batcher struct {
	selection *Selection
	nulls     []string // values that mean no id
	source    *Source
	parser    record.Parser
	clock     timestamp.Parser
	row       record.Row
	rows      record.Rows
	parts     [][]byte
	batch     Batch
	notes     chunkNotes

	hasLentScratch bool // the row's scratch is that of a chunk with a long record

	// For a Cursor: records that start before skip are left out, and end is after the last whole one.
	skip, end int
	// For an EventReader: the time of a record that has none, and a check of each time.
	now       int64
	checkTime func(int64) error
}

// fill makes the batch of a chunk. Only a chunk that has to be decoded can fail as a whole.
func (b *batcher) fill(s *Source, c record.Chunk) error {
	if b.source != s {
		b.source, b.parser, b.clock = s, s.plan.newParser(), s.plan.clock
		if b.selection.FalseIsNoID {
			s.plan.markIDs(b.parser)
		}
		b.row.Values = record.Private[[]byte](len(s.plan.names))
		b.rows = record.Rows{Values: record.Private[[][]byte](len(s.plan.names)), WantText: b.selection.Text}
	}
	b.batch.Reset(len(s.plan.ids), len(s.plan.groups))
	b.batch.Source, b.batch.Directive = s, ""
	if s.Format == W3C {
		b.batch.Directive = c.Section
	}
	b.notes.reset(c)
	b.end = 0
	if b.hasLentScratch || c.Scratch != nil {
		b.row.Scratch, b.hasLentScratch = c.Scratch, c.Scratch != nil
	}
	b.row.Scratch = b.row.Scratch[:0]
	ints, isInts := s.layout.(int64s)
	switch {
	case c.Decode != nil:
		return b.decode(c)
	case isInts && b.selection.Ints && b.takesValuesAsTheyAre() && len(s.plan.ids) == 1 && len(s.plan.groups) == 0:
		b.batch.Ints = ints.appendValues(b.batch.Ints, c.Data)
		b.batch.Len, b.notes.read = len(b.batch.Ints), len(b.batch.Ints)
	default:
		b.parse(c)
	}
	return nil
}

// decode reads a chunk of a format that is not text.
func (b *batcher) decode(c record.Chunk) error {
	rows := &b.rows
	rows.Reset()
	rows.MayCondense = b.selection.Condense && b.takesValuesAsTheyAre() && len(rows.Values) == 1
	rows.WantInts, rows.MayDeferText = b.selection.Ints, b.selection.deferText
	if err := c.Decode(rows, &b.row); err != nil {
		return err
	}
	b.addRows(0)
	b.batch.Ints, rows.Ints = rows.Ints, b.batch.Ints
	b.batch.Repeats, b.batch.MakeText = rows.Repeats, rows.MakeText
	b.batch.Len += len(b.batch.Ints)
	b.notes.read += len(b.batch.Ints) + rows.Repeats
	b.end = len(c.Data)
	return nil
}

// parse reads a chunk of text: many records at once where it can, and the others one by one.
func (b *batcher) parse(c record.Chunk) {
	suspect := b.source.charset.lossy && bytes.Contains(c.Data, []byte("\ufffd"))
	bulk, hasBulk := b.parser.(record.BulkParser)
	b.parser.Begin(c.Section)
	// Where reading in bulk keeps getting nowhere, it is tried less and less often.
	const maxPause = 32
	pause, wait := 0, 0
	for at := 0; at < len(c.Data); {
		if hasBulk && !suspect && at >= b.skip && wait == 0 {
			b.rows.Truncate(0)
			n := bulk.ParseMany(c.Data[at:], &b.rows, &b.row)
			pause = min(2*pause+1, maxPause)
			if b.rows.Len() > 0 {
				b.addRows(at)
				b.end, pause = at+n, 1
			}
			at, wait = at+n, pause
			continue
		}
		at += b.parseOne(c.Data, at, suspect)
		wait = max(wait-1, 0)
	}
}

// parseOne reads the record at an offset, and returns its length.
func (b *batcher) parseOne(data []byte, at int, suspect bool) int {
	b.row.Text, b.row.Remark = nil, ""
	n, err := b.parser.Parse(data[at:], &b.row)
	if at < b.skip {
		return n
	}
	text, isFlowing := data[at:at+n], b.source.IsFlowing
	if err == nil && suspect && bytes.Contains(text, []byte("\ufffd")) {
		err = errUndecodable
	}
	if err == nil {
		err = b.add(text)
	}
	if err == nil || !errors.Is(err, record.ErrNoRecord) && (text[n-1] == '\n' || isFlowing) {
		b.end = at + n
	}
	if isFlowing {
		at += n - len(b.row.Text)
	}
	b.notes.add(at, err, b.row.Remark)
	return n
}

// addRows puts the selected rows in the batch. Their text starts at the given offset in the chunk.
func (b *batcher) addRows(offset int) {
	rows, p := &b.rows, b.source.plan
	if rows.Faults == nil && b.takesValuesAsTheyAre() && b.arePlainIDs() {
		for i, id := range p.ids {
			moveColumn(&b.batch.IDs[i], &rows.Values[id.slots[0]])
		}
		for i, slots := range p.groups {
			moveColumn(&b.batch.Groups[i], &rows.Values[slots[0]])
		}
		moveColumn(&b.batch.Text, &rows.Text)
		b.batch.Len += rows.Len()
		b.notes.read += rows.Len()
		return
	}
	for i, start := range rows.Starts {
		if rows.Faults != nil && rows.Faults[i] != nil {
			b.notes.add(offset+int(start), rows.Faults[i], "")
			continue
		}
		for slot, column := range rows.Values {
			b.row.Values[slot] = column[i]
		}
		var text []byte
		if rows.WantText {
			text = rows.Text[i]
		}
		b.row.Text, b.row.Remark = nil, ""
		err := b.add(text)
		b.notes.add(offset+int(start), err, b.row.Remark)
	}
}

// takesValuesAsTheyAre reports whether each field is one id or group, with no rule, filter or time to apply.
func (b *batcher) takesValuesAsTheyAre() bool {
	p := b.source.plan
	for _, id := range p.ids {
		if len(id.slots) > 1 || len(id.rules) > 0 {
			return false
		}
	}
	for _, slots := range p.groups {
		if len(slots) > 1 {
			return false
		}
	}
	return len(p.ids)+len(p.groups) == len(p.names) && len(p.filters) == 0 && p.time == nil && b.nulls == nil && b.selection.MaxValueBytes == 0
}

// arePlainIDs reports whether no id of the rows needs a closer look. It makes the empty ones nil.
func (b *batcher) arePlainIDs() bool {
	for _, id := range b.source.plan.ids {
		column := b.rows.Values[id.slots[0]]
		for i, value := range column {
			if len(value) == 0 {
				column[i] = nil
			} else if !isPlainID(value) {
				return false
			}
		}
	}
	return true
}

// moveColumn appends one column to another. Mostly that is empty, and the two just swap their memory.
func moveColumn(to, from *[][]byte) {
	if len(*to) == 0 {
		*to, *from = *from, *to
	} else {
		*to = append(*to, *from...)
	}
}

// add puts the parsed row in the batch, if it is selected.
func (b *batcher) add(text []byte) error {
	p, r, batch := b.source.plan, &b.row, &b.batch
	for i, slot := range p.filters {
		if !b.selection.Where[i].holds(r.Values[slot], p.isWebLog) {
			return nil
		}
	}
	if limit := b.selection.MaxValueBytes; limit > 0 {
		for slot, value := range r.Values {
			if len(value) > limit {
				return fmt.Errorf("the field %q has %d bytes, and the limit is %d", p.names[slot], len(value), limit)
			}
		}
	}
	var moment int64
	if p.time != nil {
		var err error
		if moment, err = b.time(); err != nil || !b.selection.Span.Contains(moment) {
			return err
		}
	}
	for i := range p.ids {
		plan := &p.ids[i]
		id := r.Values[plan.slots[0]]
		if !isPlainID(id) || len(plan.slots) > 1 || plan.rules != nil || b.nulls != nil {
			var err error
			if id, err = b.id(plan); err != nil {
				for j := range i {
					batch.IDs[j] = batch.IDs[j][:batch.Len]
				}
				return err
			}
		}
		batch.IDs[i] = append(batch.IDs[i], id)
	}
	for i, slots := range p.groups {
		value := r.Values[slots[0]]
		if len(slots) > 1 {
			b.parts = b.parts[:0]
			for _, slot := range slots {
				b.parts = append(b.parts, r.Values[slot])
			}
			value = r.Keep(AppendComposed(r.Scratch, b.parts))
		}
		batch.Groups[i] = append(batch.Groups[i], value)
	}
	if p.time != nil {
		batch.Times = append(batch.Times, moment)
	}
	if b.selection.Text {
		if r.Text != nil {
			text = r.Text
		}
		batch.Text = append(batch.Text, text)
	}
	batch.Len++
	return nil
}

func (b *batcher) time() (int64, error) {
	r, slots := &b.row, b.source.plan.time
	text := r.Values[slots[0]]
	if len(text) == 0 && b.checkTime != nil {
		return b.now, b.checkTime(b.now)
	} else if len(text) == 0 {
		return 0, errNoTime
	}
	if len(slots) > 1 {
		joined := append(r.Scratch, text...)
		for _, slot := range slots[1:] {
			joined = append(append(joined, ' '), r.Values[slot]...)
		}
		text = r.Keep(joined)
	}
	moment, err := b.clock.Parse(text)
	if err == nil && b.checkTime != nil {
		err = b.checkTime(moment)
	}
	return moment, err
}

// id returns nil if every part of the id is empty. Only a raw line can be an empty id.
func (b *batcher) id(p *idPlan) ([]byte, error) {
	r, empty := &b.row, true
	list, isList := b.source.layout.(*lines.List)
	isRaw := isList && list.Raw
	b.parts = b.parts[:0]
	for _, slot := range p.slots {
		part := r.Values[slot]
		var err error
		if b.isNull(part) {
			part, isRaw = nil, false
		} else if !isPlainID(part) && !isRaw {
			part, err = screenID(part, p.inTable, r)
		}
		if err == nil && p.rules != nil {
			part, err = p.rules.Apply(part, &r.Scratch)
		}
		if err != nil {
			return nil, err
		}
		if len(part) > 0 && len(p.slots) == 1 {
			return part, nil
		}
		b.parts, empty = append(b.parts, part), empty && len(part) == 0
	}
	switch {
	case isRaw:
		return []byte{}, nil
	case empty:
		return nil, nil
	}
	return r.Keep(AppendComposed(r.Scratch, b.parts)), nil
}

func (b *batcher) isNull(value []byte) bool {
	for _, null := range b.nulls {
		if string(value) == null {
			return true
		}
	}
	return false
}
