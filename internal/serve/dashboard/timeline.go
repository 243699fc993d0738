package dashboard

import (
	"slices"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/period"
)

const mostPoints = 400

// timeline is the chart with its table, or else why there is none.
type timeline struct {
	table
	Per      period.Grain
	Obstacle string
}

// usualPer is days for a range of up to so many days, then weeks, and then months.
func (v *visit) usualPer(longestByDay, longestByWeek int64) period.Grain {
	switch days := v.within.days(); {
	case days <= longestByDay:
		return period.Day
	case days <= longestByWeek:
		return period.Week
	}
	return period.Month
}

// countPeriods counts by the period in the address, or else by the finest that suits the range and is kept.
func (v *visit) countPeriods() (reply api.CountReply, per period.Grain, err error) {
	usual := v.usualPer(120, 300)
	if v.within.days() <= 2 {
		usual = period.Hour
	}
	if per, err = v.choosePer(usual, mostPoints, period.Hour, period.Day, period.Week, period.Month); err != nil {
		return reply, per, err
	}
	reply, err = v.count(api.CountQuery{Selection: v.within.selection(), Per: string(per)})
	// A period that has not begun is not one in which nobody came.
	reply.Rows = slices.DeleteFunc(reply.Rows, func(row api.Row) bool { return isEmpty(row.Count) && !v.hasBegun(row.Period) })
	return reply, per, err
}

func (v *visit) spanOf(label string) period.Span {
	span, _ := period.ParseRange(label, label, "", v.zone, v.now) // the API's labels can be read
	return span
}

func (v *visit) hasBegun(label string) bool { return v.spanOf(label).Start <= v.now.Unix() }

func (v *visit) partial(label string) string {
	span := v.spanOf(label)
	return whyPartial(span, v.within.Span, v.now.Unix())
}

// whyPartial says why a period is not whole within a range, if it is not.
func whyPartial(span, within period.Span, now int64) string {
	switch {
	case min(span.End, within.End) > now:
		return "unfinished"
	case span.Clip(within) != span:
		return "in part"
	}
	return ""
}

func (v *visit) timeline() (timeline, error) {
	reply, per, err := v.countPeriods()
	t := timeline{table: newTable(reply.Rows, true, nil), Per: per}
	for i, row := range t.Rows {
		t.Rows[i].Partial = v.partial(row.Period)
		if per != period.Hour {
			t.Rows[i].Link = v.address.without("last", "per").with("from", row.Period).with("to", row.Period).link()
		}
	}
	return t, err
}
