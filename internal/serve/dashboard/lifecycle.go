package dashboard

import (
	"fmt"
	"html/template"
	"strconv"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/render"
	"github.com/uniques-dev/uniques/internal/render/chart"
)

// lifecycle is who was new, who stayed, who came back and who left, in each period.
type lifecycle struct {
	Per  period.Grain
	Rows []lifecycleRow
}

type lifecycleRow struct {
	api.LifecycleRow
	Partial string
}

func (v *visit) fillLifecycle() error {
	per, err := v.choosePer(v.usualPer(62, 300), mostPoints, period.Day, period.Week, period.Month)
	if err != nil {
		return err
	}
	reply, err := v.API.Lifecycle(v.ctx, v.stream.Name, v.selection(v.within.selection()), string(per))
	if err != nil {
		return err
	}
	v.warn(reply.Warnings...)
	l := &lifecycle{Per: per}
	rows := [][]string{{"period", "active", "new", "retained", "returned", "lapsed", "partial"}}
	for _, r := range reply.Rows {
		if v.hasBegun(r.Period) {
			partial := v.partial(r.Period)
			l.Rows = append(l.Rows, lifecycleRow{r, partial})
			rows = append(rows, []string{r.Period, digits(r.Active), digits(r.New), digits(r.Retained), digits(r.Returned), digits(r.Lapsed), strconv.FormatBool(partial != "")})
		}
	}
	v.offerCSV("lifecycle-"+string(per), rowsOf(1, rows))
	v.Lifecycle = l
	return nil
}

// Plot stacks those who came, and hangs those who did not below the line.
func (l *lifecycle) Plot() plot {
	p := plot{Names: []string{"New", "Retained", "Returned", "Lapsed"}}
	c := chart.Chart{Title: "New, retained, returned and lapsed. The table below has the numbers.", Whole: true, Bars: true, Series: make([]chart.Series, len(p.Names))}
	for _, r := range l.Rows {
		short, _ := periodNames(r.Period)
		c.Labels = append(c.Labels, short)
		note := fmt.Sprintf("%s: %s new, %s retained, %s returned, %s lapsed",
			short, render.Grouped(r.New), render.Grouped(r.Retained), render.Grouped(r.Returned), render.Grouped(r.Lapsed))
		for n, y := range []int64{r.New, r.Retained, r.Returned, -r.Lapsed} {
			c.Series[n].Points = append(c.Series[n].Points, chart.Point{Y: float64(y), Partial: r.Partial != "", Note: note})
		}
	}
	p.SVG = template.HTML(c.Inline()) // the chart escapes its own text
	return p
}
