package simulate

import (
	"context"
	"maps"
	"slices"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/period"
)

// Audience knows when each id came and which pages it saw, from plain maps. Like [Truth], it shares no counting code
// with what it is there to check.
type Audience struct {
	byUser bool
	days   period.Finder
	visits map[uint64][]int64 // for each id, the starts of its days, in order
	pages  map[string]map[uint64]bool
	span   period.Span
}

// NewAudience returns the audience of one of [IDs], with the days of a calendar's zone.
func NewAudience(id string, calendar period.Calendar) *Audience {
	calendar.Grain = period.Day
	return &Audience{
		byUser: id == "user", days: period.Finder{Calendar: calendar}, span: period.Never,
		visits: map[uint64][]int64{}, pages: map[string]map[uint64]bool{},
	}
}

// Counting returns a sink that notes what send has taken.
func (a *Audience) Counting(send Sink) Sink {
	return func(ctx context.Context, events []Event) error {
		if err := send(ctx, events); err != nil {
			return err
		}
		for i := range events {
			a.add(&events[i])
		}
		return nil
	}
}

func (a *Audience) add(e *Event) {
	a.span = a.span.Join(period.Span{Start: e.Time, End: e.Time + 1})
	id, hasID := e.id(a.byUser)
	if !hasID {
		return
	}
	day, earlier := a.days.Start(e.Time), a.visits[id]
	if len(earlier) == 0 || earlier[len(earlier)-1] != day {
		a.visits[id] = append(earlier, day)
	}
	if a.pages[e.Page] == nil {
		a.pages[e.Page] = map[uint64]bool{}
	}
	a.pages[e.Page][id] = true
}

// Lifecycle returns a row for each day, week or month, from the first event to the last.
func (a *Audience) Lifecycle(per period.Grain) api.LifecycleReply {
	calendar := period.Finder{Calendar: period.Calendar{Grain: per, Zone: a.days.Zone}}
	rows, rowOf := []api.LifecycleRow{}, map[int64]int{}
	for t := a.span.Start; t < a.span.End; t = calendar.At(t).End {
		rowOf[calendar.Start(t)] = len(rows)
		rows = append(rows, api.LifecycleRow{Period: calendar.Label(t)})
	}
	for _, days := range a.visits {
		var active []int
		for _, day := range days {
			active = append(active, rowOf[calendar.Start(day)])
		}
		active = slices.Compact(active)
		for i, row := range active {
			rows[row].Active++
			switch {
			case i == 0:
				rows[row].New++
			case active[i-1] == row-1:
				rows[row].Retained++
			default:
				rows[row].Returned++
			}
			if row+1 < len(rows) && !slices.Contains(active, row+1) {
				rows[row+1].Lapsed++
			}
		}
	}
	return api.LifecycleReply{Rows: rows}
}

// Frequency returns how many ids came on each number of days.
func (a *Audience) Frequency() api.FrequencyReply {
	uniques := map[int]int64{}
	for _, days := range a.visits {
		uniques[len(days)]++
	}
	rows, atLeast := []api.FrequencyRow{}, int64(len(a.visits))
	for _, days := range slices.Sorted(maps.Keys(uniques)) {
		rows = append(rows, api.FrequencyRow{Days: days, Uniques: uniques[days], AtLeast: atLeast})
		atLeast -= uniques[days]
	}
	return api.FrequencyReply{Rows: rows}
}

// Overlap returns how many ids saw both pages.
func (a *Audience) Overlap(page, other string) (both int64) {
	for id := range a.pages[page] {
		if a.pages[other][id] {
			both++
		}
	}
	return both
}

// id returns the event's user or its device, if it has one.
func (e *Event) id(byUser bool) (id uint64, ok bool) {
	if byUser {
		return uint64(e.User), e.User != 0
	}
	return e.Device, true
}
