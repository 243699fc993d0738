package dashboard

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/stream"
	"github.com/uniques-dev/uniques/internal/period"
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

// side is one selection, as its form shows it.
type side struct {
	Name, Prefix string
	From, To     string
	Where        []string
	Blanks       int    // fields for more conditions
	Text         string // the selection in words

	ownsRange, ownsWhere bool // the address has them for this side
}

// Fields returns the conditions, and blanks for more.
func (s side) Fields() []string { return slices.Concat(s.Where, make([]string, s.Blanks)) }

// inputType is "text" for a value that a date field would drop, such as an hour or a mistake.
func inputType(value string) string {
	if _, err := time.Parse(time.DateOnly, value); err != nil && value != "" {
		return "text"
	}
	return "date"
}

func (v *visit) fillOverlap() error {
	o := &overlap{Kept: v.address.keeping("view", "stream", "id").Values}
	v.Overlap, v.Range, v.Filters = o, nil, nil
	var errA, errB error
	o.Sides[0], errA = v.side("A", "a_", v.usualFirstSide())
	o.Sides[1], errB = v.side("B", "b_", v.within)
	if err := cmp.Or(errA, errB, v.checkNothingIgnored(o.Sides[0], o.Sides[1]), v.suggestConditions(o)); err != nil {
		return err
	}
	var sets [2]api.Set
	for i, s := range o.Sides {
		sets[i] = api.Set{Stream: v.stream.Name, Selection: api.Selection{ID: v.id, Where: withRawBytes(s.Where), From: s.From, To: s.To}}
	}
	counts, err := v.countOverlap(sets[:1], sets[1:])
	if err != nil {
		return err
	}
	o.show(counts)
	a, b := o.Sides[0], o.Sides[1]
	v.csv = &csvFile{slices.Concat([]string{"overlap", a.From, a.To}, a.Where, []string{"and", b.From, b.To}, b.Where), rowsOf(2, counts.rows(a, b))}
	return nil
}

// usualFirstSide is the period before the range, which asks: who came back? Where that has no data, or is not kept, it is the range's first period.
func (v *visit) usualFirstSide() timeRange {
	before, ok := v.within.before()
	if ok && before.End > v.dataStart && v.kept.Covers(before.Span) {
		return before
	}
	start := min(max(v.within.Start, v.dataStart), v.within.End-1)
	first := v.within.Clip(v.calendar(period.Day).At(start))
	if !v.kept.Covers(first) {
		first = v.within.Clip(v.calendar(period.Month).At(start))
	}
	return v.rangeOf(first, false)
}

// side reads one selection from the address. What that leaves out is as in the other views.
func (v *visit) side(name, prefix string, usual timeRange) (side, error) {
	s := side{Name: name, Prefix: prefix, Where: v.where, ownsWhere: v.address.Has(prefix + "where")}
	if s.ownsWhere {
		s.Where = nonEmpty(v.address.Values[prefix+"where"])
	}
	for _, dimension := range v.stream.By {
		s.Blanks = max(s.Blanks, len(stream.Fields(dimension))-len(s.Where))
	}
	s.ownsRange = slices.ContainsFunc(rangeParameters, func(name string) bool { return v.address.Has(prefix + name) })
	s.From, s.To = usual.ends()
	span := usual.Span
	if s.ownsRange {
		last := v.address.Get(prefix + "last")
		s.From, s.To = v.address.Get(prefix+"from"), v.address.Get(prefix+"to")
		var err error
		if span, err = period.ParseRange(s.From, s.To, last, v.zone, v.now); err != nil {
			return s, mistake(http.StatusUnprocessableEntity, "selection %s: %v", name, err)
		}
		if last != "" {
			s.From, s.To = v.rangeOf(span, false).ends()
		}
	}
	switch {
	case s.From == "" && s.To == "":
		s.Text = "all that is kept"
	case s.From == "":
		s.Text = "up to " + periodName(s.To)
	case s.To == "":
		s.Text = "from " + periodName(s.From)
	case !v.kept.Covers(span):
		return s, mistake(http.StatusUnprocessableEntity, "selection %s is no longer kept finely enough. %s Choose other dates", name, v.keptText())
	default:
		s.Text = v.rangeOf(span, false).String()
	}
	if len(s.Where) > 0 {
		s.Text += ", where " + conditionsText(s.Where)
	}
	return s, nil
}

// checkNothingIgnored refuses a range or a filter that neither side would use.
func (v *visit) checkNothingIgnored(a, b side) error {
	if a.ownsRange && b.ownsRange && slices.ContainsFunc(rangeParameters, v.address.Has) {
		return mistake(http.StatusUnprocessableEntity, "both selections have their own dates, so last, from and to do not apply")
	}
	if a.ownsWhere && b.ownsWhere && len(v.where) > 0 {
		return mistake(http.StatusUnprocessableEntity, "both selections have their own conditions, so where does not apply")
	}
	return nil
}

type overlapCounts struct{ onlyA, both, onlyB, inA, inB, either api.Count }

// countOverlap counts each part by itself. A difference of two counts could go below 0 while events arrive.
func (v *visit) countOverlap(a, b []api.Set) (c overlapCounts, err error) {
	count := func(set api.Set) api.Count {
		if err != nil {
			return api.Count{}
		}
		var reply api.SetCount
		set.Estimate = true
		reply, err = v.API.CountSet(v.ctx, set)
		return v.noteSet(reply, err)
	}
	c.onlyA = count(api.Set{All: a, None: b})
	c.both = count(api.Set{All: slices.Concat(a, b)})
	c.onlyB = count(api.Set{All: b, None: a})
	if c.onlyA.Exact && c.both.Exact && c.onlyB.Exact {
		c.inA, c.inB, c.either = exactSum(c.onlyA, c.both), exactSum(c.both, c.onlyB), exactSum(c.onlyA, c.both, c.onlyB)
	} else {
		c.inA, c.inB, c.either = count(a[0]), count(b[0]), count(api.Set{Any: slices.Concat(a, b)})
	}
	return c, err
}

// noteSet returns a set's size as a count, and notes its caveats unless it failed.
func (v *visit) noteSet(reply api.SetCount, err error) api.Count {
	count := api.Count{Uniques: reply.Uniques, Exact: reply.Exact, Low: reply.Low, High: &reply.High}
	if err == nil {
		v.warn(reply.Warnings...)
		v.noteCount(count)
	}
	return count
}

func exactSum(parts ...api.Count) api.Count {
	var n int64
	for _, part := range parts {
		n += part.Uniques
	}
	return api.Count{Uniques: n, Exact: true, Low: n, High: &n}
}

func (o *overlap) show(c overlapCounts) {
	figureOf := func(name string, count api.Count, note string) figure {
		f := figure{Name: name, Value: uniquesText(count), Note: note}
		if !count.Exact {
			f.When = certainty(count)
		}
		return f
	}
	bothOf := func(whole api.Count) string {
		text := percent(min(c.both.Uniques, whole.Uniques), whole.Uniques)
		if c.both.Exact && whole.Exact {
			return text
		}
		return "~" + text
	}
	o.Figures = []figure{
		figureOf("Only in A", c.onlyA, "of "+uniquesText(c.inA)+" in A"),
		figureOf("In both", c.both, bothOf(c.inA)+" of A, and "+bothOf(c.inB)+" of B"),
		figureOf("Only in B", c.onlyB, "of "+uniquesText(c.inB)+" in B"),
		figureOf("In either", c.either, "each counted once"),
	}
	onlyA, both, onlyB := c.onlyA.Uniques, c.both.Uniques, c.onlyB.Uniques
	all := onlyA + both + onlyB
	o.AWidth, o.BStart, o.BWidth = share(onlyA+both, all), share(onlyA, all), share(both+onlyB, all)
}

func (c overlapCounts) rows(a, b side) [][]string {
	row := func(part, selection string, count api.Count) []string {
		return []string{part, selection, digits(count.Uniques), strconv.FormatBool(count.Exact), digits(count.Low), digits(*count.High)}
	}
	return [][]string{
		{"part", "selection", "uniques", "exact", "low", "high"},
		row("a", a.Text, c.inA), row("b", b.Text, c.inB),
		row("only_a", "", c.onlyA), row("both", "", c.both), row("only_b", "", c.onlyB), row("either", "", c.either),
	}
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
