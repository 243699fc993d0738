package dashboard

import (
	"fmt"
	"html/template"
	"strconv"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/render/chart"
)

// monthDays is the window of the monthly actives.
const monthDays = 30

// stickiness is each day's actives out of those of the 30 days that end with it.
type stickiness struct{ Rows []stickyDay }

type stickyDay struct {
	Period, Partial string
	Daily, Monthly  api.Count
}

func (v *visit) fillStickiness() error {
	days := v.calendar(period.Day)
	v.within.Span, v.within.calendar = v.within.Join(days.At(v.within.Start)).Join(days.At(v.within.End-1)), days
	v.Range = v.rangePicker()
	if err := v.narrowToDays(monthDays-1, "Each day here needs the 29 before it."); err != nil {
		return err
	}
	daily, err := v.count(api.CountQuery{Selection: v.within.selection(), Per: string(period.Day)})
	if err != nil {
		return err
	}
	// These are read second, so that while events arrive no day has more than its month.
	monthly, err := v.count(api.CountQuery{Selection: v.within.selection(), Per: string(period.Day), Rolling: monthDays})
	if err != nil {
		return err
	}
	s := &stickiness{}
	rows := [][]string{{"period", "daily", "monthly", "ratio", "exact", "low", "high", "partial"}}
	for i, row := range daily.Rows {
		if !v.hasBegun(row.Period) {
			break
		}
		d := stickyDay{row.Period, v.partial(row.Period), row.Count, monthly.Rows[i].Count}
		s.Rows = append(s.Rows, d)
		rows = append(rows, d.cells())
	}
	v.offerCSV("stickiness", rowsOf(1, rows))
	v.Stickiness = s
	return nil
}

// ratio is in percent, and is not known where nobody came in the month. Its interval takes the far ends of both counts'.
func (d stickyDay) ratio() measure {
	if d.Monthly.Uniques == 0 {
		return measure{text: "–"}
	}
	daily, monthly := uniquesOf(d.Daily), uniquesOf(d.Monthly)
	m := measure{
		value: min(100*daily.value/monthly.value, 100), low: 100 * daily.low / monthly.high, high: min(100*daily.high/max(monthly.low, 1), 100),
		text: percent(min(d.Daily.Uniques, d.Monthly.Uniques), d.Monthly.Uniques), isKnown: true,
	}
	if !d.isExact() {
		m.text = "~" + m.text
	}
	return m
}

func (d stickyDay) isExact() bool { return d.Daily.Exact && d.Monthly.Exact }

// Ratio is for the table.
func (d stickyDay) Ratio() string { return d.ratio().text }

func (d stickyDay) cells() []string {
	m := d.ratio()
	fraction := func(percent float64) string {
		if !m.isKnown {
			return ""
		}
		return fmt.Sprintf("%.4f", percent/100)
	}
	return []string{
		d.Period, digits(d.Daily.Uniques), digits(d.Monthly.Uniques), fraction(m.value),
		strconv.FormatBool(d.isExact()), fraction(m.low), fraction(m.high), strconv.FormatBool(d.Partial != ""),
	}
}

func (s *stickiness) Plot() plot {
	var p plot
	var points []chart.Point
	c := chart.Chart{Title: "Daily out of monthly actives. The table below has the numbers.", Unit: "%"}
	for _, d := range s.Rows {
		m := d.ratio()
		short, full := periodNames(d.Period)
		c.Labels = append(c.Labels, short)
		points = append(points, chart.Point{Y: m.value, Low: m.low, High: m.high, Missing: !m.isKnown, Partial: d.Partial != "", Note: full + ": " + m.text})
		p.HasBand = p.HasBand || m.isEstimate()
		p.HasPartial = p.HasPartial || d.Partial != ""
	}
	c.Series = []chart.Series{{Points: points}}
	p.SVG = template.HTML(c.Inline()) // the chart escapes its own text
	return p
}
