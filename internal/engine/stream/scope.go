package stream

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/store"
)

// scope is what one query selects from a stream: an id, a dimension with conditions on it, and a range of time.
type scope struct {
	*Service
	ctx      context.Context
	s        *stream
	horizons [grainCount]int64

	id    int
	dim   int
	where [][]string // for each field of the dimension: the values to take, or nil for all
	by    []int      // the fields of the dimension that make a row
	asked period.Span
	span  period.Span // asked, with open ends closed by the data

	warnings   []string
	unmet      []condition       // those that no value read so far has met
	oldestRead [grainCount]int64 // the start of the oldest cell that has been read
}

// openScope returns a scope with nothing selected.
func (v *Service) openScope(ctx context.Context, name string) (*scope, error) {
	s, err := v.load(ctx, name)
	if err != nil {
		return nil, err
	}
	never := period.Never.Start
	q := &scope{Service: v, ctx: ctx, s: s, horizons: s.horizonsAt(v.now().Unix()), oldestRead: [grainCount]int64{never, never, never}}
	if opened, ok := ctx.Value(scopesKey{}).(*[]*scope); ok {
		*opened = append(*opened, q)
	}
	return q, nil
}

// newScope checks a selection. Where its range is open, it ends at the first or last period that has events, among the grains up to coarsest.
func (v *Service) newScope(ctx context.Context, name string, selection api.Selection, by []string, coarsest int) (*scope, error) {
	q, err := v.openScope(ctx, name)
	if err != nil {
		return nil, err
	}
	s := q.s
	if selection.ID != "" {
		q.id = IndexOf(s.idNames, selection.ID)
		if q.id < 0 {
			return nil, api.Invalid("the stream has no id %.200q; its ids are %q", selection.ID, s.idNames)
		}
	}
	if q.asked, err = period.ParseRange(selection.From, selection.To, selection.Last, s.zone, v.now()); err != nil {
		return nil, api.Invalid("%w", err)
	}
	if err := q.chooseDimension(selection.Where, by); err != nil {
		return nil, err
	}
	q.span = q.asked
	if q.span.Start == period.Always.Start || q.span.End == period.Always.End {
		data, err := q.extent(coarsest)
		q.span = q.asked.Or(data)
		if err != nil {
			return nil, err
		}
	}
	if q.dim > 0 && q.span.Start < s.State.Since[q.dim-1] && s.State.Since[q.dim-1] != 0 {
		q.warn(fmt.Sprintf("by %s was added at %s, and has no events that arrived before then",
			s.Settings.By[q.dim-1], time.Unix(s.State.Since[q.dim-1], 0).In(s.zone).Format(time.RFC3339)))
	}
	return q, nil
}

func (q *scope) warn(warning string) {
	if !slices.Contains(q.warnings, warning) {
		q.warnings = append(q.warnings, warning)
	}
}

func (q *scope) chooseDimension(conditions, by []string) error {
	const maxConditions = 1000
	if len(conditions) > maxConditions {
		return api.InvalidSetting("where", "there are %d conditions, and the limit is %d", len(conditions), maxConditions)
	}
	fields, values := slices.Clone(by), make([]string, len(conditions))
	for i, text := range conditions {
		field, value, ok := strings.Cut(text, "=")
		field = strings.TrimSpace(field)
		if !ok || field == "" || strings.HasSuffix(field, "!") {
			return api.InvalidSetting("where", "cannot read %.200q: a stream takes only FIELD=VALUE", text)
		}
		fields, values[i] = append(fields, field), string(idrule.Trim([]byte(value)))
	}
	if len(fields) == 0 {
		return nil
	}
	if len(q.s.Settings.By) == 0 {
		return api.Invalid("the stream has no dimensions; add %.200q to its by, which counts from then on", identity(fields))
	}
	q.dim = slices.IndexFunc(q.s.dims, func(dim []string) bool { return dim != nil && identity(dim) == identity(fields) })
	if q.dim < 0 {
		return api.Invalid("the stream is not counted by %.200q; where and by together must be one of its dimensions: %q", identity(fields), q.s.Settings.By)
	}
	q.where = make([][]string, len(q.s.dims[q.dim]))
	for i, field := range fields {
		at := IndexOf(q.s.dims[q.dim], field)
		switch {
		case at < 0:
			return api.InvalidSetting("where", "%.200q is several fields; give a condition for each", field)
		case i < len(by):
			q.by = append(q.by, at)
		case !slices.Contains(q.where[at], values[i-len(by)]):
			q.where[at] = append(q.where[at], values[i-len(by)])
			q.unmet = append(q.unmet, condition{at, values[i-len(by)]})
		}
	}
	return nil
}

func (q *scope) isFiltered() bool {
	return slices.ContainsFunc(q.where, func(values []string) bool { return values != nil })
}

// labelsOf returns every label that takes one of the given values for each field, or false if they are many.
func labelsOf(choices [][]string) (labels []string, ok bool) {
	const most = 1024
	combinations := [][][]byte{nil}
	for _, values := range choices {
		if values == nil || len(combinations)*len(values) > most {
			return nil, false
		}
		var longer [][][]byte
		for _, parts := range combinations {
			for _, value := range values {
				longer = append(longer, append(slices.Clip(parts), []byte(value)))
			}
		}
		combinations = longer
	}
	for _, parts := range combinations {
		labels = append(labels, labelOf(input.AppendComposed(nil, parts)))
	}
	return labels, true
}

// keptRange returns the first and last kept period of a grain that has events, as one span, which may be empty.
func (q *scope) keptRange(grain, dim int) (span period.Span, err error) {
	span = period.Never
	r := store.Range{Group: q.s.cellGroup(countKeys, grain, dim), From: periodName(q.horizons[grain]), Limit: 1, NamesOnly: true}
	for _, r.Reverse = range []bool{false, true} {
		err := q.store.List(q.ctx, q.s.home, r, func(name, _ []byte) error {
			span = span.Join(q.s.calendar(grain).At(periodOf(name)))
			return nil
		})
		if err != nil {
			return span, err
		}
	}
	return span, nil
}

// extent returns the span of the kept events, as the grains up to coarsest know it.
func (q *scope) extent(coarsest int) (period.Span, error) {
	all := period.Never
	for grain := range coarsest + 1 {
		span, err := q.keptRange(grain, 0)
		if err != nil {
			return all, err
		}
		all = all.Join(span)
	}
	return all, nil
}

// cell is one period of one grain. With a label, it names a stored cell.
type cell struct {
	grain int
	period.Span
}

// cover returns the fewest kept cells that make up a span.
func (q *scope) cover(span period.Span) ([]cell, error) {
	cells, gap := q.coverKept(span, months)
	if len(cells) > period.MaxCount {
		return nil, api.Invalid("the range has more than %d periods", period.MaxCount)
	}
	if gap == nil {
		return cells, nil
	}
	var kept []string
	for grain, horizon := range q.horizons {
		if horizon == period.Always.Start {
			kept = append(kept, "all "+string(grains[grain])+"s")
		} else {
			kept = append(kept, fmt.Sprintf("%ss from %s", grains[grain], q.s.calendar(grain).Label(horizon)))
		}
	}
	return nil, api.Invalid("the kept periods cannot cover the range at %s; the stream keeps %s", q.s.calendar(hours).Label(*gap), strings.Join(kept, ", "))
}

// coverKept covers what it can with grains up to coarsest, and returns the first moment that it cannot.
func (q *scope) coverKept(span period.Span, coarsest int) (cells []cell, gap *int64) {
next:
	for t := span.Start; t < span.End && len(cells) <= period.MaxCount; {
		resume := span.End
		for grain := coarsest; grain >= hours; grain-- {
			p := q.s.calendar(grain).At(t)
			if p.Start == t && p.End <= span.End && t >= q.horizons[grain] {
				cells, t = append(cells, cell{grain, p}), p.End
				continue next
			}
			resume = min(resume, max(p.End, q.horizons[grain]))
		}
		if gap == nil {
			gap = new(t)
		}
		t = resume
	}
	return cells, gap
}

// periods returns the periods of the scope's span, in a grain that may be weeks.
func (q *scope) periods(per period.Grain, limit int) (period.Calendar, []int64, error) {
	calendar := period.Calendar{Grain: per, Zone: q.s.zone}
	starts, err := calendar.Starts(q.span, limit)
	if err != nil {
		err = api.Invalid("%w; narrow it with from and to", err)
	}
	return calendar, starts, err
}

// coarsestFor returns the coarsest grain that rows of this period can be made of.
func coarsestFor(per period.Grain) int {
	switch per {
	case period.Hour:
		return hours
	case period.Day, period.Week:
		return days
	}
	return months
}
