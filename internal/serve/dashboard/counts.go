package dashboard

import (
	"cmp"
	"html/template"
	"maps"
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/render/chart"
)

// figure is a large number.
type figure struct {
	Name, Value, When, Note string
	Change                  *change
}

// table is the rows of a count.
type table struct {
	HasPeriod bool
	By        []string
	Rows      []tableRow
}

type tableRow struct {
	api.Row
	When    string // the period in words
	Offset  string // from UTC, for an hour that the clocks show twice
	Value   string
	Link    string  // may be empty
	Partial string  // why the period is not whole, if it is not
	Bar     float64 // in percent of the largest row
}

func newTable(rows []api.Row, hasPeriod bool, by []string) table {
	t := table{HasPeriod: hasPeriod, By: by}
	var most int64
	for _, row := range rows {
		most = max(most, row.Uniques)
	}
	for _, row := range rows {
		t.Rows = append(t.Rows, tableRow{Row: row, When: periodName(row.Period), Value: valueText(row, by), Bar: share(row.Uniques, most)})
	}
	t.tellRepeatedHoursApart()
	return t
}

// tellRepeatedHoursApart adds the offset to two hours that have one name, because the clocks went back.
func (t table) tellRepeatedHoursApart() {
	labels, isRepeated := map[string]string{}, map[string]bool{}
	for _, row := range t.Rows {
		labels[row.When] = cmp.Or(labels[row.When], row.Period)
		isRepeated[row.When] = labels[row.When] != row.Period
	}
	for i, row := range t.Rows {
		if isRepeated[row.When] {
			t.Rows[i].Offset = " " + row.Period[len("2026-10-25T02:00"):]
			t.Rows[i].When += t.Rows[i].Offset
		}
	}
}

// Heading names the fields that the rows are grouped by.
func (t table) Heading() string { return strings.Join(t.By, " · ") }

// HasEstimates reports whether any row is one.
func (t table) HasEstimates() bool {
	return slices.ContainsFunc(t.Rows, func(row tableRow) bool { return !row.Exact })
}

// plot is a table of periods as a chart.
type plot struct {
	SVG        template.HTML
	Names      []string // of the series, if the rows have values
	HasBand    bool
	HasPartial bool
	IsCut      bool // some values are not drawn
}

// Plot draws the values with the highest peaks. A sum over periods would count people twice.
func (t table) Plot() plot {
	c := chart.Chart{Title: "Uniques over time. The table below has the numbers.", Whole: true}
	positions, peaks := map[string]int{}, map[string]int64{}
	for _, row := range t.Rows {
		if _, ok := positions[row.Period]; !ok {
			short, _ := periodNames(row.Period)
			if day, clock, ok := strings.Cut(row.Period, "T"); ok && strings.HasPrefix(t.Rows[0].Period, day) && strings.HasPrefix(t.Rows[len(t.Rows)-1].Period, day) {
				short = clock[:len("10:00")]
			}
			positions[row.Period], c.Labels = len(c.Labels), append(c.Labels, short+row.Offset)
		}
		peaks[row.Value] = max(peaks[row.Value], row.Uniques)
	}
	names := slices.SortedFunc(maps.Keys(peaks), func(a, b string) int { return cmp.Or(cmp.Compare(peaks[b], peaks[a]), cmp.Compare(a, b)) })
	p := plot{IsCut: len(names) > chart.MaxSeries}
	names = names[:min(len(names), chart.MaxSeries)]
	if len(t.By) > 0 {
		p.Names = names
	}
	for _, name := range names {
		// A value with no row may only have missed that period's top, so it is not drawn as 0.
		c.Series = append(c.Series, chart.Series{Name: name, Points: slices.Repeat([]chart.Point{{Missing: true}}, len(c.Labels))})
	}
	for _, row := range t.Rows {
		if n := slices.Index(names, row.Value); n >= 0 {
			c.Series[n].Points[positions[row.Period]] = row.point()
			p.HasBand, p.HasPartial = p.HasBand || !row.Exact, p.HasPartial || row.Partial != ""
		}
	}
	p.SVG = template.HTML(c.Inline()) // the chart escapes its own text
	return p
}

func (row tableRow) point() chart.Point {
	const longestValue = 40
	note := row.When
	if value := []rune(row.Value); len(value) > longestValue {
		note = string(value[:longestValue]) + "…, " + note
	} else if row.Value != "" {
		note = row.Value + ", " + note
	}
	if row.Partial != "" {
		note += ", " + row.Partial
	}
	note += ": " + uniquesText(row.Count)
	if !row.Exact {
		note += " (" + intervalText(row.Count) + ")"
	}
	high := cmp.Or(row.High, &row.Uniques)
	return chart.Point{Y: float64(row.Uniques), Low: float64(row.Low), High: float64(*high), Partial: row.Partial != "", Note: note}
}
