package stream

import (
	"cmp"
	"context"
	"slices"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/period"
)

// MaxSeries bounds the periods of a question that needs a set for each, which is 27 years of days.
const MaxSeries = 10_000

// setOf returns the ids of some cells of an exact stream.
func (q *scope) setOf(cells []cell) (idset.Set, error) {
	w, err := q.wholeWindow(cells)
	if err != nil {
		return nil, err
	}
	return w.exactSet(q.ctx, w.values)
}

// setsOf returns the ids of each period, as far as it is in the scope's span.
func (q *scope) setsOf(calendar period.Calendar, starts []int64) ([]idset.Set, error) {
	sets := make([]idset.Set, len(starts))
	for i, start := range starts {
		cells, err := q.cover(q.span.Clip(calendar.At(start)))
		if err != nil {
			return nil, err
		}
		if sets[i], err = q.setOf(cells); err != nil {
			return nil, err
		}
	}
	return sets, nil
}

// daySets returns the ids of each day. The scope's span must have been closed by days.
func (q *scope) daySets() ([]idset.Set, error) {
	calendar, starts, err := q.periods(period.Day, MaxSeries)
	if err != nil {
		return nil, err
	}
	if q.asked.Start == period.Always.Start {
		data, err := q.extent(months)
		if err != nil {
			return nil, err
		}
		_, hidden, err := q.keptCells(data.Clip(q.asked), days)
		if err != nil {
			return nil, err
		}
		if hidden || q.s.State.Forgot {
			q.warn("some visits are no longer kept by the day, so an id may have been active on more days than are counted")
		}
	}
	return q.setsOf(calendar, starts)
}

func checkBehavior(b api.Behavior) error {
	names := [...]string{"min_days", "max_days", "streak"}
	for i, n := range [...]*int{b.MinDays, b.MaxDays, b.Streak} {
		if n != nil && (*n < 1 || *n > MaxSeries) {
			return api.InvalidSetting(names[i], "%d is not from 1 to %d", *n, MaxSeries)
		}
	}
	if b.MinDays != nil && b.MaxDays != nil && *b.MinDays > *b.MaxDays {
		return api.InvalidSetting("min_days", "%d is more than max_days, which is %d", *b.MinDays, *b.MaxDays)
	}
	return nil
}

func countsDays(b api.Behavior) bool { return b.MinDays != nil || b.MaxDays != nil || b.Streak != nil }

// behaving returns the ids of the selection that came in a certain way.
func (q *scope) behaving(b api.Behavior) (idset.Set, error) {
	if err := cmp.Or(checkBehavior(b), q.needExact("a set with min_days, max_days, streak or first")); err != nil {
		return nil, err
	}
	set := &idset.Expression{}
	if countsDays(b) {
		byDay, err := q.daySets()
		if err != nil {
			return nil, err
		}
		if b.MinDays != nil || b.MaxDays != nil {
			least, most := cmp.Or(b.MinDays, new(1)), cmp.Or(b.MaxDays, new(len(byDay)))
			set.All = append(set.All, &idset.Frequent{Sets: byDay, Least: *least, Most: *most})
		}
		if b.Streak != nil {
			set.All = append(set.All, &idset.Streak{Sets: byDay, Length: *b.Streak})
		}
	} else {
		w, err := q.wholeSelection()
		if err != nil {
			return nil, err
		}
		all, err := w.exactSet(q.ctx, w.values)
		if err != nil {
			return nil, err
		}
		set.All = append(set.All, all)
	}
	if !b.First {
		return set, nil
	}
	earlier, err := q.earlierSet("some earlier visits have expired, so first may take people who were in truth seen before")
	set.None = append(set.None, earlier)
	return set, err
}

func (v *Service) frequency(ctx context.Context, name string, selection api.Selection) (reply api.FrequencyReply, err error) {
	q, err := v.newScope(ctx, name, selection, nil, days)
	if err != nil {
		return reply, err
	}
	if err := q.needExact("frequency"); err != nil {
		return reply, err
	}
	byDay, err := q.daySets()
	if err != nil {
		return reply, err
	}
	uniques, err := idset.CountByFrequency(ctx, byDay)
	if err != nil {
		return reply, err
	}
	reply.Rows = []api.FrequencyRow{}
	var atLeast int64
	for n := len(byDay); n > 0; n-- {
		atLeast += uniques[n]
		if uniques[n] > 0 {
			reply.Rows = append(reply.Rows, api.FrequencyRow{Days: n, Uniques: uniques[n], AtLeast: atLeast})
		}
	}
	slices.Reverse(reply.Rows)
	reply.Warnings, err = q.allWarnings()
	return reply, err
}

func (v *Service) lifecycle(ctx context.Context, name string, selection api.Selection, perName string) (reply api.LifecycleReply, err error) {
	per, err := parseDaysOrMore(cmp.Or(perName, "day"))
	if err != nil {
		return reply, err
	}
	q, err := v.newScope(ctx, name, selection, nil, coarsestFor(per))
	if err != nil {
		return reply, err
	}
	if err := q.needExact("lifecycle"); err != nil {
		return reply, err
	}
	calendar, starts, err := q.periods(per, MaxSeries)
	reply.Rows = make([]api.LifecycleRow, len(starts))
	if err != nil || len(starts) == 0 {
		return reply, err
	}
	earlier, err := q.earlierSet("some earlier visits have expired, so people who in truth came back may count as new")
	if err != nil {
		return reply, err
	}
	previous, err := q.previousSet(calendar.At(starts[0] - 1))
	if err != nil {
		return reply, err
	}
	sets, err := q.setsOf(calendar, starts)
	if err != nil {
		return reply, err
	}
	turnover, err := idset.CountTurnover(ctx, append([]idset.Set{earlier, previous}, sets...))
	if err != nil {
		return reply, err
	}
	for i, start := range starts {
		before, now := turnover[i+1], turnover[i+2]
		reply.Rows[i] = api.LifecycleRow{
			Period: calendar.Label(start), Active: now.Size, New: now.New, Retained: now.Kept,
			Returned: now.Size - now.New - now.Kept, Lapsed: before.Size - now.Kept,
		}
	}
	reply.Warnings, err = q.allWarnings()
	return reply, err
}

// previousSet returns the ids of the period before a lifecycle's first row, as far as they are still known.
func (q *scope) previousSet(span period.Span) (idset.Set, error) {
	cells, hidden, err := q.keptCells(span, months)
	if err != nil {
		return nil, err
	}
	if hidden {
		q.warn("the period before the first row has expired, so that row's retained and lapsed may be too low")
	}
	return q.setOf(cells)
}
