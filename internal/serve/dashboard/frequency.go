package dashboard

import (
	"fmt"
	"html/template"
	"io"
	"strconv"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/render"
	"github.com/uniques-dev/uniques/internal/render/chart"
)

// frequency is how many ids were active on each number of days.
type frequency struct {
	Rows         []api.FrequencyRow
	Everybody    int64
	IsUnfinished bool
}

func (v *visit) fillFrequency() error {
	if err := v.narrowToDays(0, "This view needs each day."); err != nil {
		return err
	}
	reply, err := v.API.Frequency(v.ctx, v.stream.Name, v.selection(v.within.selection()))
	if err != nil {
		return err
	}
	v.warn(reply.Warnings...)
	v.Frequency = &frequency{Rows: reply.Rows, IsUnfinished: v.within.Contains(v.now.Unix())}
	if len(reply.Rows) > 0 {
		v.Frequency.Everybody = reply.Rows[0].AtLeast
	}
	v.offerCSV("frequency", func(w io.Writer, style render.Style) error { return render.Frequency(w, reply, style) })
	return nil
}

// narrowToDays keeps the part of the range that is still kept by the day, with so many more days before it.
func (v *visit) narrowToDays(before int, need string) error {
	days := v.calendar(period.Day)
	first := min(v.kept.Since(period.Day), v.kept.Since(period.Hour))
	if first != period.Always.Start {
		first = days.At(first - 1).End // the first whole day
		for range before {
			first = days.At(first).End
		}
	}
	if err := v.narrow(since(first), need+" "+v.keptText()); err != nil {
		return err
	}
	return v.narrowToLast(mostPoints, period.Day)
}

// Plot has a bar for every number of days up to the highest, also where nobody has that number.
func (f *frequency) Plot() plot {
	points := make([]chart.Point, f.Rows[len(f.Rows)-1].Days)
	c := chart.Chart{Title: "Uniques by days active. The table below has the numbers.", Whole: true, Bars: true, Series: []chart.Series{{Points: points}}}
	for i := range points {
		c.Labels = append(c.Labels, strconv.Itoa(i+1))
	}
	for _, r := range f.Rows {
		points[r.Days-1] = chart.Point{Y: float64(r.Uniques), Note: fmt.Sprintf("On %d of the days: %s", r.Days, render.Grouped(r.Uniques))}
	}
	return plot{SVG: template.HTML(c.Inline())} // the chart escapes its own text
}
