package input

import (
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/input/idrule"
)

// AddColumns is Add for events that have been parsed already. It gives the same batch as their JSON would.
func (e *EventReader) AddColumns(c *api.Columns, now int64, reject func(line int, err error)) {
	names := e.source.plan.names
	columns := make([][][]byte, len(names)) // nil for a field that the events lack
	for slot, name := range names {
		at := slices.IndexFunc(c.Fields, func(field string) bool { return strings.EqualFold(field, name) })
		if at >= 0 {
			columns[slot] = c.Values[at]
		}
	}
	e.now = now
	for i := range c.Len() {
		for slot, column := range columns {
			e.row.Values[slot] = nil
			if column != nil {
				e.row.Values[slot] = idrule.Trim(column[i])
			}
		}
		if len(c.Times) > 0 {
			e.now = c.Times[i] // which is what an event with no time field gets
		}
		if err := e.add(nil); err != nil {
			reject(i+1, err)
		}
	}
}
