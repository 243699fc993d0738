package input

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/json"
	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/input/timestamp"
	"github.com/uniques-dev/uniques/internal/period"
)

// MaxEvents bounds the events of one body, whose memory can be many times their bytes.
const MaxEvents = 500_000

// ErrTooManyEvents is the error for a body past MaxEvents.
var ErrTooManyEvents = fmt.Errorf("the body has more than %d events; send them in smaller batches", MaxEvents)

// EventReader reads requests' bodies: one JSON object, an array, or JSON Lines. It
// is the files' parser without their detection, and serves one goroutine at a time.
type EventReader struct {
	// Grown, if it is set, is shown the batch of a body every so many events. Its error ends the reading.
	Grown func(*Batch) error

	batcher
	json   *json.Parser
	events int // since Begin, with those rejected
}

// NewEventReader returns a reader for the selection's ids and groups, whose fields must all be named.
func NewEventReader(selection Selection, timeField string, zone *time.Location) *EventReader {
	p := &plan{clock: timestamp.Parser{Zone: zone}}
	for _, id := range selection.IDs {
		p.ids = append(p.ids, idPlan{slots: p.slots(id.Fields...), rules: id.Rules})
	}
	for _, fields := range selection.Groups {
		p.groups = append(p.groups, p.slots(fields...))
	}
	p.time = p.slots(timeField)
	layout := &json.Layout{Seen: new(json.FieldsFound)}
	newParser, _ := layout.Bind(p.names) // any name binds
	selection.Span = period.Always
	e := &EventReader{json: newParser().(*json.Parser)}
	p.markIDs(e.json)
	e.batcher = batcher{selection: &selection, source: &Source{layout: layout, plan: p}, clock: p.clock}
	e.row.Values = record.Private[[]byte](len(p.names))
	return e
}

// Read returns a new batch of one body, as Begin, Add and Batch do.
func (e *EventReader) Read(body []byte, now int64, check func(t int64) error, reject func(line int, err error)) (Batch, error) {
	e.Begin(check, min(record.CountLines(body)+1, 4096))
	err := e.Add(body, now, reject)
	return e.batch, err
}

// Begin starts a new batch, for about so many events. check may refuse a time.
func (e *EventReader) Begin(check func(t int64) error, events int) {
	e.checkTime, e.batch, e.row.Scratch, e.events = check, Batch{}, nil, 0
	e.batch.reserve(len(e.selection.IDs), len(e.selection.Groups), events)
}

// Batch returns what has been added since Begin. It refers to the bodies.
func (e *EventReader) Batch() Batch { return e.batch }

// Add reads a body. An event with no time has now. Each event that cannot
// be read, or whose time is refused, goes to reject with its line.
func (e *EventReader) Add(body []byte, now int64, reject func(line int, err error)) error {
	text := idrule.Trim(body)
	first, _ := record.FirstLine(text)
	isArray := len(text) > 0 && text[0] == '['
	e.json.Flowing = isArray || len(first) < len(text) && !bytes.HasSuffix(idrule.Trim(first), []byte("}")) && json.Skip(text, 0) > len(first)
	if e.json.Begin(""); e.json.Flowing {
		body = text
	}
	e.now = now
	for line := 1; len(body) > 0; line++ {
		n, err := e.json.Parse(body, &e.row)
		value := idrule.Trim(body[:n])
		if e.json.Flowing {
			value = e.row.Text
		}
		if body = body[n:]; errors.Is(err, record.ErrNoRecord) {
			continue
		}
		if e.events++; e.events > MaxEvents {
			return ErrTooManyEvents
		}
		if e.Grown != nil && e.events%1024 == 0 {
			if err := e.Grown(&e.batch); err != nil {
				e.events-- // so that a further body ends here too
				return err
			}
		}
		if err == nil && value[0] != '{' {
			err = errors.New("an event must be a JSON object")
		}
		if err == nil {
			err = e.add(nil)
		}
		if err != nil {
			reject(line, err)
		}
	}
	if e.json.Flow.InArray {
		return errors.New("the JSON array is not closed")
	}
	return nil
}

// reserve makes the columns of a new batch, with room for so many records.
func (b *Batch) reserve(ids, groups, records int) {
	columns, cells := make([][][]byte, ids+groups), make([][]byte, (ids+groups)*records)
	for i := range columns {
		columns[i] = cells[i*records:][:0:records]
	}
	b.IDs, b.Groups, b.Times = columns[:ids], columns[ids:], make([]int64, 0, records)
}
