package stream

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/parallel"
	"github.com/uniques-dev/uniques/internal/memory/inflight"
)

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
	if order := cmp.Or(cmp.Compare(b.count.Uniques, a.count.Uniques), cmp.Compare(b.events, a.events), len(b.parts)-len(a.parts)); order != 0 {
		return order
	}
	return slices.Compare(a.parts, b.parts)
}

// topGroups returns the top of some groups, and of the best ones that have been counted already.
//
// Uniques are never more than events, so a group that could not make the top even if all its events were by
// different ids is never counted. A group with imports has no such bound. The groups are counted in waves, those
// with most events first. Where many tie, the waves grow, so that the passes over the rest stay few.
func (w *window) topGroups(groups []*group, top int, best []*group) ([]*group, error) {
	for _, g := range groups {
		g.count.Uniques = mostUniques(g.values)
	}
	for size := min(top, len(groups)); len(groups) > 0; size *= 4 {
		if len(best) == top {
			groups = slices.DeleteFunc(groups, func(g *group) bool { return compareGroups(g, best[top-1]) > 0 })
		}
		wave := moveBestToFront(groups, size)
		err := parallel.Each(len(wave), 2, func(i int) (err error) {
			wave[i].count, err = w.count(wave[i].values)
			return err
		})
		if err != nil {
			return nil, err
		}
		best, groups = moveBestToFront(append(best, wave...), top), groups[len(wave):]
		slices.SortFunc(best, compareGroups)
	}
	return best, nil
}

// moveBestToFront returns the n best groups in no order, by quickselect. It leaves the others after them.
func moveBestToFront(groups []*group, n int) []*group {
	for low, high := 0, len(groups); low < n && n < high; {
		pivot := low + rand.IntN(high-low)
		groups[pivot], groups[high-1] = groups[high-1], groups[pivot]
		pivot = low
		for i := low; i < high; i++ {
			if compareGroups(groups[i], groups[high-1]) <= 0 {
				groups[pivot], groups[i] = groups[i], groups[pivot]
				pivot++
			}
		}
		if pivot <= n {
			low = pivot
		} else {
			high = pivot - 1
		}
	}
	return groups[:min(n, len(groups))]
}

func (c *counting) addGroups(w *window, label string) error {
	groups := c.groupsOf(w)
	top := min(cmp.Or(c.query.Top, len(groups)), len(groups))
	if len(c.rows)+top > MaxRows {
		return errTooManyRows()
	}
	best, err := w.topGroups(groups, top, nil)
	if err != nil {
		return err
	}
	return c.addBest(w, best, label)
}

func errTooManyRows() error {
	return api.Invalid("the reply would have more than %d rows; ask for the top ones, or a shorter range", MaxRows)
}

// addBest adds a row for each of some groups that have been counted.
func (c *counting) addBest(w *window, best []*group, label string) (err error) {
	bytes := 0
	for _, g := range best {
		bytes += rowBytes + 3*len(g.values[0].label)
	}
	err = inflight.Charge(c.ctx, bytes)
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
