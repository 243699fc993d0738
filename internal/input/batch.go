package input

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/lines"
	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/input/timestamp"
)

// Batch is the selected records of one chunk, in columns. It and all its bytes
// are valid only until the function that is given it returns.
type Batch struct {
	// Turn numbers the batches of a scan from 0, in input order, with no gap.
	Turn   int64
	Source *Source
	// Directive is the #Fields line that a W3C log's records stand under.
	Directive string

	Len    int
	IDs    [][][]byte // for each id of the selection; nil where a record has none
	Groups [][][]byte // for each group of the selection
	Times  []int64    // Unix seconds
	Text   [][]byte   // with the line ending, if there was one
	Ints   []int64    // if not empty, in place of IDs and Text
}

// Reset empties the batch, and gives it columns for so many ids and groups.
func (b *Batch) Reset(ids, groups int) {
	if b.IDs == nil {
		b.IDs, b.Groups = record.Private[[][]byte](ids), record.Private[[][]byte](groups)
	}
	for i := range b.IDs {
		b.IDs[i] = b.IDs[i][:0]
	}
	for i := range b.Groups {
		b.Groups[i] = b.Groups[i][:0]
	}
	b.Len, b.Times, b.Text, b.Ints = 0, b.Times[:0], b.Text[:0], b.Ints[:0]
}

var (
	errUndecodable = errors.New("the record has bytes that are not in this --encoding")
	errNoTime      = errors.New("the record has no time")
)

// batcher turns chunks into batches. It serves one goroutine.
type batcher struct {
	selection *Selection
	source    *Source
	parser    record.Parser
	clock     timestamp.Parser
	row       record.Row
	parts     [][]byte
	batch     Batch
	notes     chunkNotes

	// For a Cursor: records that start before skip are left out, and end is after the last whole one.
	skip, end int
	// For an EventReader: the time of a record that has none, and a check of each time.
	now       int64
	checkTime func(int64) error
}

func (b *batcher) fill(s *Source, c record.Chunk) {
	if b.source != s {
		b.source, b.parser, b.clock = s, s.plan.newParser(), s.plan.clock
		b.row.Values = record.Private[[]byte](len(s.plan.names))
	}
	b.batch.Reset(len(s.plan.ids), len(s.plan.groups))
	b.batch.Source, b.batch.Directive = s, ""
	if s.Format == W3C {
		b.batch.Directive = c.Section
	}
	b.notes.reset(c)
	b.end = 0
	b.row.Scratch = b.row.Scratch[:0]
	if ints, ok := s.layout.(int64s); ok && s.plan.plain && b.selection.Ints {
		b.batch.Ints = ints.appendValues(b.batch.Ints, c.Data)
		b.batch.Len, b.notes.read = len(b.batch.Ints), len(b.batch.Ints)
		return
	}
	suspect := s.charset.lossy && bytes.Contains(c.Data, []byte("\ufffd"))
	_, isList := s.layout.(*lines.List)
	plain := isList && s.plan.plain && !suspect && bytes.IndexByte(c.Data, 0) < 0
	b.parser.Begin(c.Section)
	for at := 0; at < len(c.Data); {
		if plain {
			before := b.batch.Len
			at += appendPlainLines(&b.batch, c.Data[at:], b.selection.Text)
			if b.notes.read += b.batch.Len - before; at == len(c.Data) {
				break
			}
		}
		b.row.Text, b.row.Remark = nil, ""
		n, err := b.parser.Parse(c.Data[at:], &b.row)
		text := c.Data[at : at+n]
		if at < b.skip {
			at += n
			continue
		}
		if err == nil && suspect && bytes.Contains(text, []byte("\ufffd")) {
			err = errUndecodable
		}
		if err == nil {
			err = b.add(text)
		}
		if err == nil || !errors.Is(err, record.ErrNoRecord) && (text[n-1] == '\n' || s.IsFlowing) {
			b.end = at + n
		}
		if err == nil && b.row.Remark == "" {
			b.notes.read++
		} else if s.IsFlowing {
			b.notes.add(at+n-len(b.row.Text), err, b.row.Remark)
		} else {
			b.notes.add(at, err, b.row.Remark)
		}
		at += n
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
		if len(id) == 0 || len(plan.slots) > 1 || plan.rules != nil || plan.checkDamage && idrule.CheckDamage(id) != nil {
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
	b.parts = b.parts[:0]
	for _, slot := range p.slots {
		part := r.Values[slot]
		if p.checkDamage {
			if err := idrule.CheckDamage(part); err != nil {
				return nil, err
			}
		}
		if p.rules != nil {
			var err error
			if part, err = p.rules.Apply(part, &r.Scratch); err != nil {
				return nil, err
			}
		}
		if len(part) > 0 && len(p.slots) == 1 {
			return part, nil
		}
		b.parts, empty = append(b.parts, part), empty && len(part) == 0
	}
	if list, ok := b.source.layout.(*lines.List); ok && list.Raw {
		return []byte{}, nil
	}
	if empty {
		return nil, nil
	}
	return r.Keep(AppendComposed(r.Scratch, b.parts)), nil
}
