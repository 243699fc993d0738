package simulate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/period"
)

// Truth counts events with plain maps. It shares no counting code with what it is there to check.
type Truth struct {
	byUser   bool
	by       []string
	calendar period.Finder // with no grain for no periods

	total cell
	noID  int64
	rows  []api.Row // of the periods that have ended
	// The current period starts at start, and has these cells.
	start int64
	cells map[group]*cell
}

// group has a value for each of Dimensions, which is empty where the count is not by it.
type group [4]string

type cell struct {
	events int64
	ids    map[uint64]struct{}
}

// NewTruth returns a count of one of [IDs], by some of [Dimensions] and by the periods of a calendar.
func NewTruth(id string, by []string, calendar period.Calendar) (*Truth, error) {
	if !slices.Contains(IDs, id) {
		return nil, fmt.Errorf("there is no id %q: want %s", id, strings.Join(IDs, " or "))
	}
	for _, field := range by {
		if !slices.Contains(Dimensions, field) {
			return nil, fmt.Errorf("there is no dimension %q: want %s", field, strings.Join(Dimensions, ", "))
		}
	}
	return &Truth{byUser: id == "user", by: by, calendar: period.Finder{Calendar: calendar}, cells: map[group]*cell{}}, nil
}

// Counting returns a sink that counts what send has taken.
func (t *Truth) Counting(send Sink) Sink {
	return func(ctx context.Context, events []Event) error {
		if err := send(ctx, events); err != nil {
			return err
		}
		for i := range events {
			t.add(&events[i])
		}
		return nil
	}
}

func (t *Truth) add(e *Event) {
	id, hasID := e.id(t.byUser)
	t.total.add(id, hasID)
	if !hasID {
		t.noID++
	}
	if t.calendar.Grain != "" {
		t.moveTo(t.calendar.Start(e.Time))
	} else if len(t.by) == 0 {
		return
	}
	key := group{e.Page, e.Source, e.Platform, e.Country}
	for i, field := range Dimensions {
		if !slices.Contains(t.by, field) {
			key[i] = ""
		}
	}
	if t.cells[key] == nil {
		t.cells[key] = &cell{}
	}
	t.cells[key].add(id, hasID)
}

// moveTo ends the periods before start. Events come in order of time, so their ids can be dropped.
func (t *Truth) moveTo(start int64) {
	if len(t.cells) == 0 {
		t.start = start
	}
	for t.start < start {
		t.rows, t.cells = t.appendRows(t.rows), map[group]*cell{}
		t.start = t.calendar.At(t.start).End
	}
}

// appendRows appends those of the current period.
func (t *Truth) appendRows(dst []api.Row) []api.Row {
	var label string
	if t.calendar.Grain != "" {
		label = t.calendar.Label(t.start)
	}
	if len(t.cells) == 0 && len(t.by) == 0 {
		return append(dst, api.Row{Period: label, Count: new(cell).count()})
	}
	var rows []api.Row
	for key, c := range t.cells {
		row := api.Row{Period: label, By: map[string]string{}, Count: c.count()}
		for _, field := range t.by {
			row.By[field] = key[slices.Index(Dimensions, field)]
		}
		rows = append(rows, row)
	}
	slices.SortFunc(rows, func(a, b api.Row) int {
		order := cmp.Or(cmp.Compare(b.Uniques, a.Uniques), cmp.Compare(*b.Events, *a.Events))
		for _, field := range t.by {
			order = cmp.Or(order, strings.Compare(a.By[field], b.By[field]))
		}
		return order
	})
	return append(dst, rows...)
}

// Reply returns the counts so far, as an exact count of the same events would give them.
func (t *Truth) Reply() api.CountReply {
	rows := slices.Clone(t.rows)
	if len(t.cells) > 0 {
		rows = t.appendRows(rows)
	}
	return api.CountReply{Total: t.total.count(), Rows: rows, TZ: t.calendar.Zone.String(), NoID: t.noID}
}

func (c *cell) add(id uint64, hasID bool) {
	c.events++
	if c.ids == nil {
		c.ids = map[uint64]struct{}{}
	}
	if hasID {
		c.ids[id] = struct{}{}
	}
}

func (c *cell) count() api.Count {
	n := int64(len(c.ids))
	return api.Count{Events: new(c.events), Uniques: n, Exact: true, Low: n, High: &n}
}
