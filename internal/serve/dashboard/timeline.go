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
	Per           period.Grain
	Pers          []choice
	CSV, Obstacle string
}

// countPeriods counts by the period in the address, or else by the finest that suits the range and is kept.
func (v *visit) countPeriods() (reply api.CountReply, per period.Grain, err error) {
	tries := []string{"hour", "day", "week", "month"}
	switch days := v.within.days(); {
	case v.address.Get("per") != "":
		tries = []string{v.address.Get("per")}
	case days > 300:
		tries = tries[3:]
	case days > 120:
		tries = tries[2:]
	case days > 2:
		tries = tries[1:]
	}
	for _, name := range tries {
		if per, err = v.checkPer(name, mostPoints); err == nil {
			reply, err = v.count(api.CountQuery{Selection: v.within.selection(), Per: string(per)})
		}
		if !isRefusal(err) {
			break
		}
	}
	// A period that has not begun is not one in which nobody came.
	reply.Rows = slices.DeleteFunc(reply.Rows, func(row api.Row) bool { return isEmpty(row.Count) && v.spanOf(row.Period).Start > v.now.Unix() })
	return reply, per, err
}

func (v *visit) spanOf(label string) period.Span {
	span, _ := period.ParseRange(label, label, "", v.zone, v.now) // the API's labels can be read
	return span
}

// partial says why a period is not whole, if it is not.
func (v *visit) partial(label string) string {
	switch span := v.spanOf(label); {
	case min(span.End, v.within.End) > v.now.Unix():
		return unfinished
	case span.Start < v.within.Start || span.End > v.within.End:
		return "in part"
	}
	return ""
}

func (v *visit) timeline() (timeline, error) {
	reply, per, err := v.countPeriods()
	v.warn(reply.Warnings...)
	t := timeline{
		table: newTable(reply.Rows, true, nil), Per: per, CSV: v.address.with("download", "csv").link(),
		Pers: v.perChoices(per, mostPoints, period.Hour, period.Day, period.Week, period.Month),
	}
	for i, row := range t.Rows {
		t.Rows[i].Partial = v.partial(row.Period)
		if per != period.Hour {
			t.Rows[i].Link = v.address.without("last", "per").with("from", row.Period).with("to", row.Period).link()
		}
	}
	return t, err
}
