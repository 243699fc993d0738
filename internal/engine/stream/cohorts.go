package stream

import (
	"context"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/period"
)

// MaxCohorts bounds a triangle, which grows with its square.
const MaxCohorts = 1000

// Cohorts returns, for each period, those first seen in it and how many of them came back in each later one.
func (v *Service) Cohorts(ctx context.Context, name string, selection api.Selection, perName string) (reply api.CohortsReply, err error) {
	per, err := period.ParseGrain(perName)
	if err != nil || per == "" || per == period.Hour {
		return reply, api.InvalidSetting("per", "want day, week or month, not %.40q", perName)
	}
	q, err := v.newScope(ctx, name, selection, nil, coarsestFor(per))
	if err != nil {
		return reply, err
	}
	if err := q.needExact("cohorts"); err != nil {
		return reply, err
	}
	calendar, starts, err := q.periods(per, MaxCohorts)
	reply.Cohorts = make([]api.Cohort, len(starts))
	if err != nil || len(starts) == 0 {
		return reply, err
	}
	earlier, err := q.earlierSet()
	if err != nil {
		return reply, err
	}
	sets := []idset.Set{earlier}
	for _, start := range starts {
		cells, err := q.cover(q.span.Clip(calendar.At(start)))
		if err != nil {
			return reply, err
		}
		w, err := q.wholeWindow(cells)
		if err != nil {
			return reply, err
		}
		sets = append(sets, w.exactSet(w.values))
	}
	met, err := idset.CountByFirst(ctx, sets)
	if err != nil {
		return reply, err
	}
	for i, start := range starts {
		reply.Cohorts[i] = api.Cohort{Period: calendar.Label(start), Size: met[i+1][i+1], Returned: met[i+1][i+2:]}
	}
	reply.Warnings = q.warnings
	return reply, nil
}

// earlierSet returns those who were seen before the range, as far as that is still known.
func (q *scope) earlierSet() (idset.Set, error) {
	data, err := q.extent(months)
	if err != nil {
		return nil, err
	}
	cells, gap := q.coverKept(period.Span{Start: data.Start, End: q.span.Start})
	hidden, err := q.hasForgotten(q.ctx, q.s, q.horizons)
	if err == nil && gap != nil && !hidden {
		hidden, err = q.hasExpiredDays(*gap)
	}
	if err != nil {
		return nil, err
	}
	if hidden {
		q.warn("some earlier visits have expired, so a cohort may have people who were in truth first seen before it")
	}
	w, err := q.wholeWindow(cells)
	if err != nil {
		return nil, err
	}
	return w.exactSet(w.values), nil
}

// hasExpiredDays reports whether the month that holds t has more events than its kept days and hours do.
func (q *scope) hasExpiredDays(t int64) (bool, error) {
	month := q.s.calendar(months).At(t)
	parts, _ := q.coverKept(period.Span{Start: month.Start + 1, End: month.End})
	var events [2]int64
	for i, cells := range [][]cell{{{months, month}}, parts} {
		w, err := q.readWindow(0, cells)
		if err != nil {
			return false, err
		}
		for _, v := range w.values {
			events[i] += v.events + v.imports%settledImport
		}
	}
	return events[0] > events[1], nil
}
