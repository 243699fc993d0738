package stream

import (
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/period"
)

// earlierSet returns those who were seen before the range, as far as that is still known. If it may not be, it warns.
func (q *scope) earlierSet(warning string) (idset.Set, error) {
	data, err := q.extent(months)
	if err != nil {
		return nil, err
	}
	cells, hidden, err := q.keptCells(period.Span{Start: data.Start, End: q.span.Start}, months)
	if err == nil && !hidden {
		hidden, err = q.hasForgotten(q.ctx, q.s, q.horizons)
	}
	if err != nil {
		return nil, err
	}
	known, err := q.setOf(cells)
	if err != nil || !hidden {
		return known, err
	}
	q.warn(warning)
	inferred, err := q.onlyInExpiredDays()
	return &idset.Expression{Any: append(inferred, known)}, err
}

// onlyInExpiredDays returns those who are in the month in which the range starts, and in none of its kept days.
// They must have come on the days that have expired, which are before the range. It returns no set if there are no such days.
func (q *scope) onlyInExpiredDays() ([]idset.Set, error) {
	month := q.s.calendar(months).At(q.span.Start)
	firstKept := q.horizons[days]
	if month.Start < q.horizons[months] || firstKept <= month.Start || firstKept > q.span.Start {
		return nil, nil
	}
	keptDays, _ := q.coverKept(period.Span{Start: firstKept, End: month.End}, days)
	inMonth, err := q.setOf([]cell{{months, month}})
	if err != nil {
		return nil, err
	}
	inDays, err := q.setOf(keptDays)
	return []idset.Set{&idset.Expression{All: []idset.Set{inMonth}, None: []idset.Set{inDays}}}, err
}

// keptCells covers what it can of a span with grains up to coarsest. It reports whether the rest may have had events.
func (q *scope) keptCells(span period.Span, coarsest int) (cells []cell, hidden bool, err error) {
	cells, gap := q.coverKept(span, coarsest)
	switch {
	case gap == nil:
		return cells, false, nil
	case *gap >= q.horizons[days]: // only some hours of this day have expired
		hidden, err = q.hasEvents(cell{days, q.s.calendar(days).At(*gap)})
		return cells, hidden, err
	case *gap < q.horizons[months]:
		hidden, err = q.hasForgotten(q.ctx, q.s, q.horizons)
	}
	// The gap ends where the kept days begin, and may lie in several months.
	end := min(span.End, q.horizons[days])
	for t := max(*gap, q.horizons[months]); t < end && !hidden && err == nil; t = q.s.calendar(months).At(t).End {
		hidden, err = q.hasExpiredDays(t)
	}
	return cells, hidden, err
}

func (q *scope) hasEvents(c cell) (bool, error) {
	w, err := q.readWindow(0, []cell{c})
	return len(w.values) > 0, err
}

// hasExpiredDays reports whether the month that holds t has more events than its kept days and hours do.
func (q *scope) hasExpiredDays(t int64) (bool, error) {
	month := q.s.calendar(months).At(t)
	parts, _ := q.coverKept(period.Span{Start: month.Start + 1, End: month.End}, months)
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
