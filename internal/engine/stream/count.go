package stream

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/parallel"
	"github.com/uniques-dev/uniques/internal/period"
)

// counting is one count in progress.
type counting struct {
	*scope
	query api.CountQuery
	names []string // of the fields in by, as they were asked for
	rows  []api.Row
	// reachingBack is how many of the first rows have a rolling window that starts before the range.
	reachingBack int
}

func (v *Service) count(ctx context.Context, name string, query api.CountQuery) (reply api.CountReply, err error) {
	per, err := period.ParseGrain(query.Per)
	switch {
	case err != nil:
		return reply, api.InvalidSetting("per", "%w", err)
	case query.Top < 0 || query.Top > 0 && query.By == "":
		return reply, api.Invalid("top takes a number from 1, and needs by")
	case query.Rolling < 0 || query.Rolling > period.MaxCount || query.Rolling > 0 && per == "":
		return reply, api.Invalid("rolling takes a number from 1 to %d, and needs per", period.MaxCount)
	}
	c := counting{query: query, rows: []api.Row{}}
	if query.By != "" {
		c.names = Fields(query.By)
	}
	if c.scope, err = v.newScope(ctx, name, query.Selection, c.names, coarsestFor(per)); err != nil {
		return reply, err
	}
	all, err := c.addTotal(&reply)
	switch {
	case err != nil:
	case per != "":
		err = c.addPeriods(per)
	case c.by != nil && all.dim == c.dim:
		err = c.addGroups(all, "")
	case c.by != nil:
		err = c.addRows(c.span, "")
	}
	if err != nil {
		return reply, err
	}
	raiseTotal(&reply.Total, c.rows[c.reachingBack:], query.Rolling <= 1)
	warnings, err := c.allWarnings()
	reply.Rows, reply.TZ, reply.Warnings = c.rows, c.s.Settings.TZ, append([]string{}, warnings...)
	return reply, err
}

func (c *counting) addTotal(reply *api.CountReply) (*window, error) {
	dim := 0
	if c.isFiltered() {
		dim = c.dim
	}
	w, err := c.windowOf(dim, c.span)
	if err != nil {
		return nil, err
	}
	for _, v := range w.values {
		reply.NoID += v.noID
	}
	reply.Total, err = c.count(w, w.values, c.where)
	return w, err
}

// count also marks a count that may be too low. The choices are the values that were asked for, for each field of the dimension.
func (c *counting) count(w *window, values []*value, choices [][]string) (api.Count, error) {
	count, err := w.count(values)
	if err == nil {
		err = c.markPartial(w, &count, choices)
	}
	return count, err
}

// count is safe for concurrent use.
func (w *window) count(values []*value) (api.Count, error) {
	uniques, exact, err := w.uniques(values)
	// A commit writes ids before their counts, so a set may be ahead. The bound keeps uniques from passing events.
	most := mostUniques(values)
	uniques = uniques.AtMost(most)
	count := api.Count{Uniques: uniques.Count, Exact: exact, Low: uniques.Low, High: &uniques.High}
	count.Events, count.MinEvents = eventsOf(values)
	return count, err
}

func (c *counting) markPartial(w *window, count *api.Count, choices [][]string) error {
	partial, err := w.mayMiss(choices)
	if partial {
		count.Exact, count.High = false, nil
		c.warn(fmt.Sprintf("%s had more than max_values values on some day, so a count with no high may be too low", c.s.Settings.By[c.dim-1]))
	}
	return err
}

func (c *counting) addPeriods(per period.Grain) error {
	calendar, starts, err := c.periods(per, MaxRows)
	if err != nil || len(starts) == 0 {
		return err
	}
	// A window reaches back before an asked range, but not before the data of an open one.
	reach := max(c.query.Rolling, 1) - 1
	earlier := make([]int64, reach)
	for i, t := reach-1, starts[0]; i >= 0; i-- {
		t = calendar.Back(t, 1)
		earlier[i] = t
	}
	windowStarts := append(earlier, starts...)
	for i := 0; i < len(starts) && err == nil; i++ {
		span := c.span.Clip(period.Span{Start: windowStarts[i], End: calendar.At(starts[i]).End})
		if reach > 0 && c.asked.Start != period.Always.Start {
			span.Start = windowStarts[i]
		}
		err = c.addRows(span, calendar.Label(starts[i]))
		if span.Start < c.span.Start {
			c.reachingBack = len(c.rows)
		}
	}
	cut := calendar.CutBy(c.asked, c.query.Rolling)
	for i := range c.rows {
		c.rows[i].Partial = slices.Contains(cut, c.rows[i].Period)
	}
	return err
}

func (c *counting) addRows(span period.Span, label string) error {
	if c.query.Top > 0 && !c.isFiltered() {
		return c.addTop(span, label)
	}
	w, err := c.windowOf(c.dim, span)
	if err != nil {
		return err
	}
	if c.by != nil {
		return c.addGroups(w, label)
	}
	count, err := c.count(w, w.values, c.where)
	c.rows = append(c.rows, api.Row{Period: label, Count: count})
	return err
}

// group is the values that make one row.
type group struct {
	parts  []string // the row's value for each field of by; nil for the other row
	values []*value
	events int64
	count  api.Count
}

func (c *counting) groupsOf(w *window) []*group {
	var groups []*group
	byParts := map[string]*group{}
	for _, v := range w.values {
		all, parts := w.parts(v), make([]string, len(c.by))
		for i, at := range c.by {
			parts[i] = all[at]
		}
		name := v.label
		if len(c.by) < len(all) {
			name = fmt.Sprintf("%q", parts)
		}
		g := byParts[name]
		if g == nil {
			g = &group{parts: parts}
			byParts[name], groups = g, append(groups, g)
		}
		g.values, g.events = append(g.values, v), g.events+v.events
	}
	if w.other != nil && !c.isFiltered() {
		groups = append(groups, &group{values: []*value{w.other}, events: w.other.events})
	}
	return groups
}

func compareGroups(a, b *group) int {
	order := cmp.Or(cmp.Compare(b.count.Uniques, a.count.Uniques), cmp.Compare(b.events, a.events), len(b.parts)-len(a.parts))
	return cmp.Or(order, slices.CompareFunc(a.parts, b.parts, strings.Compare))
}

// topGroups counts groups by falling events. Uniques are never more than events,
// so it can stop at a group that could not make the top even if all its events were by different ids.
// A group with imports has no such bound, so it is always counted.
func (w *window) topGroups(groups []*group, top int) ([]*group, error) {
	for _, g := range groups {
		g.count.Uniques = mostUniques(g.values)
	}
	slices.SortFunc(groups, compareGroups)
	var best []*group
	for next := top; next > 0; {
		wave := groups[:next]
		err := parallel.Each(next, 2, func(i int) (err error) {
			wave[i].count, err = w.count(wave[i].values)
			return err
		})
		if err != nil {
			return nil, err
		}
		best, groups = append(best, wave...), groups[next:]
		slices.SortFunc(best, compareGroups)
		best = best[:top]
		rivals, _ := slices.BinarySearchFunc(groups, best[top-1], compareGroups)
		next = min(rivals, max(top, 8))
	}
	return best, nil
}

func (c *counting) addGroups(w *window, label string) error {
	groups := c.groupsOf(w)
	top := min(cmp.Or(c.query.Top, len(groups)), len(groups))
	if len(c.rows)+top > MaxRows {
		return api.Invalid("the reply would have more than %d rows; ask for the top ones, or a shorter range", MaxRows)
	}
	best, err := w.topGroups(groups, top)
	for i := 0; i < len(best) && err == nil; i++ {
		row := api.Row{Period: label, Other: best[i].parts == nil, Count: best[i].count}
		if !row.Other {
			choices := slices.Clone(c.where)
			row.By = make(map[string]string, len(c.by))
			for j, part := range best[i].parts {
				row.By[c.names[j]], choices[c.by[j]] = part, []string{part}
			}
			err = c.markPartial(w, &row.Count, choices)
		}
		c.rows = append(c.rows, row)
	}
	return err
}
