package dashboard

import (
	"fmt"
	"strings"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/stream"
	"github.com/uniques-dev/uniques/internal/period"
)

const topValues, mostValues = 10, 1000 // in a card, and on a dimension's own page

// overview is a stream's first screen.
type overview struct {
	Figures    []figure
	Comparison string
	Chart      timeline
	Actives    []figure
	Tops       []top
	RuledOut   string
}

// top is the values of a dimension with most uniques.
type top struct {
	table
	More, CSV string
}

// allValues is a dimension's own page.
type allValues struct {
	top
	Back  string
	IsCut bool
}

func (v *visit) fillOverview() error {
	if v.address.Has("download") {
		return v.offerCounts()
	}
	if by := v.address.Get("by"); by != "" {
		values, err := v.top(stream.Fields(by), mostValues)
		if err == nil {
			v.Values = &allValues{values, v.address.without("by").link(), values.More != ""}
		}
		return err
	}
	total, err := v.count(api.CountQuery{Selection: v.within.selection()})
	if err != nil {
		return err
	}
	o := &overview{Figures: headline(total)}
	if o.Comparison, err = v.compare(o.Figures, total); err != nil {
		return err
	}
	if o.Chart, err = v.timeline(); isRefusal(err) {
		o.Chart.Obstacle = err.Error()
	} else if err != nil {
		return err
	}
	if o.Actives, err = v.actives(); err != nil {
		return err
	}
	groupings, ruledOut := v.groupings()
	for _, fields := range groupings {
		values, err := v.top(fields, topValues)
		if isRefusal(err) {
			v.warn(err.Error())
			continue
		} else if err != nil {
			return err
		}
		o.Tops = append(o.Tops, values)
	}
	o.RuledOut = strings.Join(ruledOut, "; ")
	v.Overview = o
	return nil
}

// actives counts the days that end with the range, or today if that is sooner.
func (v *visit) actives() (figures []figure, _ error) {
	days := v.calendar(period.Day)
	last := days.At(min(v.within.End-1, v.now.Unix()))
	for _, n := range []int{1, 7, 30} {
		window := timeRange{Span: period.Span{Start: days.Back(last.Start, n-1), End: last.End}, calendar: days}
		f := figure{Name: fmt.Sprintf("%d-day actives", n), Value: "–", Note: "Not kept", When: window.String()}
		if n == 1 && last.Contains(v.now.Unix()) {
			f.When = "Today so far"
		}
		reply, err := v.count(api.CountQuery{Selection: window.selection()})
		if err == nil {
			f.Value, f.Note = uniquesText(reply.Total), noteOn(reply)
		} else if !isRefusal(err) {
			return nil, err
		}
		figures = append(figures, f)
	}
	return figures, nil
}

func (v *visit) top(fields []string, most int) (top, error) {
	by := strings.Join(fields, ",")
	reply, err := v.count(api.CountQuery{Selection: v.within.selection(), By: by, Top: most + 1})
	own := v.address.with("by", by)
	t := top{table: newTable(reply.Rows[:min(most, len(reply.Rows))], false, fields), CSV: own.with("download", "csv").link()}
	if len(reply.Rows) > most {
		t.More = own.link()
	}
	for i, row := range t.Rows {
		if !row.Other {
			t.Rows[i].Link = v.filterLink(row.Row, fields)
		}
	}
	return t, err
}
