package stream

import (
	"context"
	"fmt"
	"slices"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/memory/inflight"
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
	if err := inflight.Charge(c.ctx, rowBytes); err != nil {
		return err
	}
	count, err := c.count(w, w.values, c.where)
	c.rows = append(c.rows, api.Row{Period: label, Count: count})
	return err
}
