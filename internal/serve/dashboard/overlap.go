package dashboard

import (
	"net/url"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/stream"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/render"
)

// overlap is two selections of a stream, and who is in which.
type overlap struct {
	Sides       [2]side
	Kept        url.Values
	Suggestions []string
	Figures     []figure
	// The bar has only A, both and only B in turn. These are in percent.
	AWidth, BStart, BWidth float64
}

type side struct {
	Name, Prefix string
	From, To     string
	Where        []string // padded with blanks, one for each field of the form
}

// fillOverlap starts with the period before against the range: who came back?
func (v *visit) fillOverlap() error {
	o := &overlap{Kept: v.address.keeping("view", "stream", "id").Values}
	v.Overlap, v.Range, v.Filters = o, nil, nil
	before, ok := v.within.before()
	if !ok || before.End <= v.dataStart {
		days := v.calendar(period.Day)
		before = timeRange{Span: days.At(max(v.within.Start, v.dataStart)), calendar: days}
	}
	blanks := 0
	for _, dimension := range v.stream.By {
		blanks = max(blanks, len(stream.Fields(dimension)))
	}
	var sets [2]api.Set
	for i, usual := range []timeRange{before, v.within} {
		s := side{Name: "AB"[i : i+1], Prefix: "ab"[i:i+1] + "_", Where: v.where}
		s.From, s.To = usual.dates()
		if v.address.Has(s.Prefix+"from") || v.address.Has(s.Prefix+"where") {
			s.From, s.To, s.Where = v.address.Get(s.Prefix+"from"), v.address.Get(s.Prefix+"to"), nonEmpty(v.address.Values[s.Prefix+"where"])
		}
		sets[i] = api.Set{Stream: v.stream.Name, Selection: api.Selection{ID: v.id, Where: withRawBytes(s.Where), From: s.From, To: s.To}}
		s.Where = append(make([]string, 0, blanks), s.Where...)
		s.Where = s.Where[:max(blanks, len(s.Where))]
		o.Sides[i] = s
	}
	if err := v.suggestConditions(o); err != nil {
		return err
	}
	// Each part is counted by itself. A difference of two counts could go below 0 while events arrive.
	a, b := sets[:1], sets[1:]
	var sizes [3]int64
	for i, set := range []api.Set{{All: a, None: b}, {All: sets[:]}, {All: b, None: a}} {
		count, err := v.API.CountSet(v.ctx, set)
		if err != nil {
			return err
		}
		sizes[i] = count.Uniques
		v.warn(count.Warnings...)
	}
	onlyA, both, onlyB := sizes[0], sizes[1], sizes[2]
	inA, inB, either := onlyA+both, both+onlyB, onlyA+both+onlyB
	o.Figures = []figure{
		{Name: "Only in A", Value: render.Grouped(onlyA), Note: "of " + render.Grouped(inA) + " in A"},
		{Name: "In both", Value: render.Grouped(both), Note: percent(both, inA) + " of A, and " + percent(both, inB) + " of B"},
		{Name: "Only in B", Value: render.Grouped(onlyB), Note: "of " + render.Grouped(inB) + " in B"},
		{Name: "In either", Value: render.Grouped(either), Note: "each counted once"},
	}
	o.AWidth, o.BStart, o.BWidth = share(inA, either), share(onlyA, either), share(inB, either)
	return nil
}

// suggestConditions offers the top values, so that nobody has to know how a condition is written.
func (v *visit) suggestConditions(o *overlap) error {
	const most = 20
	seen := map[string]bool{}
	for _, by := range v.stream.By {
		reply, err := v.API.Count(v.ctx, v.stream.Name, api.CountQuery{Selection: v.within.selection(), By: by, Top: most})
		if err != nil && !isRefusal(err) {
			return err
		}
		for _, field := range stream.Fields(by) {
			for _, row := range reply.Rows {
				if condition := field + "=" + row.By[field]; !row.Other && !seen[condition] {
					seen[condition], o.Suggestions = true, append(o.Suggestions, condition)
				}
			}
		}
	}
	return nil
}
