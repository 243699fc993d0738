package dashboard

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/period"
)

const (
	defaultLast = "30d"
	allTime     = "all" // the one value of last that the API does not have
)

var presets = [][2]string{{"1d", "Today"}, {"7d", "7 days"}, {defaultLast, "30 days"}, {"90d", "90 days"}, {"12mo", "12 months"}, {allTime, "All"}}

// timeRange is whole periods of a calendar.
type timeRange struct {
	period.Span
	calendar period.Calendar
	isAll    bool
}

func (r timeRange) selection() api.Selection {
	return api.Selection{From: r.calendar.Label(r.Start), To: r.calendar.Label(r.End - 1)}
}

func (r timeRange) days() int64 { return (r.End - r.Start + period.DaySeconds/2) / period.DaySeconds }

// dates returns the first and last day, as a date field takes them.
func (r timeRange) dates() (from, to string) {
	days := period.Calendar{Grain: period.Day, Zone: r.calendar.Zone}
	return days.Label(r.Start), days.Label(r.End - 1)
}

// ends returns the first and last day, or hour if it is not made of days.
func (r timeRange) ends() (from, to string) {
	if r.calendar.Grain == period.Hour {
		return r.selection().From, r.selection().To
	}
	return r.dates()
}

// String returns such as "26 Nov – 25 Dec 2026".
func (r timeRange) String() string {
	first, last := time.Unix(r.Start, 0).In(r.calendar.Zone), time.Unix(r.End-1, 0).In(r.calendar.Zone)
	short, long := "2 Jan", "2 Jan 2006"
	switch r.calendar.Grain {
	case period.Hour:
		short, long = "2 Jan 15:04", "2 Jan 2006 15:04"
	case period.Month:
		short, long = "Jan", "Jan 2006"
	}
	switch {
	case first.Format(long) == last.Format(long):
		return last.Format(long)
	case first.Format(time.DateOnly) == last.Format(time.DateOnly):
		return first.Format("2 Jan 2006, 15:04") + last.Format(" – 15:04")
	case first.Year() != last.Year():
		short = long
	}
	return first.Format(short) + " – " + last.Format(long)
}

// before returns as many periods again, which end where the range starts.
func (r timeRange) before() (_ timeRange, ok bool) {
	starts, err := r.calendar.Starts(r.Span, period.MaxCount)
	r.Span = period.Span{Start: r.calendar.Back(r.Start, len(starts)), End: r.Start}
	return r, err == nil && !r.isAll
}

func (v *visit) calendar(grain period.Grain) period.Calendar {
	return period.Calendar{Grain: grain, Zone: v.zone}
}

func (v *visit) rangeOf(span period.Span, inMonths bool) timeRange {
	return rangeIn(v.zone, span, inMonths)
}

// rangeIn finds the periods that a span is made of. Months are only taken where they were asked for.
func rangeIn(zone *time.Location, span period.Span, inMonths bool) timeRange {
	grains := []period.Grain{period.Month, period.Day}
	if !inMonths {
		grains = grains[1:]
	}
	for _, grain := range grains {
		c := period.Calendar{Grain: grain, Zone: zone}
		if c.At(span.Start).Start == span.Start && c.At(span.End).Start == span.End {
			return timeRange{Span: span, calendar: c}
		}
	}
	return timeRange{Span: span, calendar: period.Calendar{Grain: period.Hour, Zone: zone}}
}

// rangePicker is the presets, and a form for any two days.
type rangePicker struct {
	Presets        []choice
	IsCustom       bool
	Text, From, To string
	Kept           url.Values
}

// chooseRange also finds out whether the stream has no data at all.
func (v *visit) chooseRange() (err error) {
	from, to, last := v.address.Get("from"), v.address.Get("to"), v.address.Get("last")
	v.last = last
	v.Range = v.rangePicker() // for a mistake in the range, which is shown as it was typed
	data, err := v.extent(period.Month, api.Selection{})
	if err != nil {
		return err
	}
	if data == (period.Span{}) {
		v.Start = v.firstSteps()
		return nil
	}
	if from+to+last == "" {
		if last, err = v.usualLast(data); err != nil {
			return err
		}
		v.last = last
	}
	span := period.Always
	if last != allTime {
		if span, err = period.ParseRange(from, to, last, v.zone, v.now); err != nil {
			return mistake(http.StatusUnprocessableEntity, "%v", err)
		}
	}
	// The first day matters only if the range, or the one before it, may reach back to its month.
	if closed := span.Or(data); closed.Start-(max(closed.End, v.now.Unix())-closed.Start) <= v.calendar(period.Month).At(data.Start).End {
		first, err := v.daysWithData(data.Start)
		if err != nil {
			return err
		}
		data.Start = first.Start
	}
	switch days := v.calendar(period.Day); {
	case last == allTime:
		final, err := v.daysWithData(data.End - 1)
		if err != nil {
			return err
		}
		span = period.Span{Start: data.Start, End: final.End}
	case span.Start == period.Always.Start:
		span.Start = min(data.Start, days.At(span.End-1).Start)
	case span.End == period.Always.End:
		span.End = days.At(max(span.Start, v.now.Unix())).End
	}
	v.within, v.dataStart = v.rangeOf(span, strings.HasSuffix(last, "mo") || len(from) == len("2026-07")), data.Start
	v.within.isAll = last == allTime
	v.Range = v.rangePicker()
	return v.narrow(v.keptPart(span), v.keptText())
}

// usualLast is 30 days, unless those are empty, as after reading in an old log, or not all kept.
func (v *visit) usualLast(data period.Span) (string, error) {
	days := v.calendar(period.Day)
	first := days.At(days.Back(v.now.Unix(), 29))
	if !v.isKept(defaultLast) {
		return allTime, nil
	}
	if data.End > v.now.Unix() {
		return defaultLast, nil
	}
	final, err := v.daysWithData(data.End - 1)
	if final.End <= first.Start {
		return allTime, err
	}
	return defaultLast, err
}

// extent returns the span of the periods with data, which is zero if there are none.
func (v *visit) extent(grain period.Grain, within api.Selection) (period.Span, error) {
	reply, err := v.API.Count(v.ctx, v.stream.Name, api.CountQuery{Selection: within, Per: string(grain)})
	rows := slices.DeleteFunc(reply.Rows, func(row api.Row) bool { return isEmpty(row.Count) })
	if err != nil || len(rows) == 0 {
		return period.Span{}, err
	}
	return period.ParseRange(rows[0].Period, rows[len(rows)-1].Period, "", v.zone, v.now)
}

// daysWithData returns their span in the month that holds t, or all of it if its days are not kept.
func (v *visit) daysWithData(t int64) (period.Span, error) {
	month := timeRange{Span: v.calendar(period.Month).At(t), calendar: v.calendar(period.Month)}
	days, err := v.extent(period.Day, month.selection())
	if isRefusal(err) || err == nil && days == (period.Span{}) {
		return month.Span, nil
	}
	return days, err
}

func isEmpty(count api.Count) bool {
	return count.Uniques == 0 && (count.Events == nil || *count.Events == 0)
}

// isKept reports whether all of a preset can be answered.
func (v *visit) isKept(last string) bool {
	span, err := period.ParseRange("", "", last, v.zone, v.now)
	return last == allTime || err == nil && v.kept.Covers(span)
}

func (v *visit) rangePicker() *rangePicker {
	rest := v.address.without(rangeParameters...).without("per", "download")
	picker := &rangePicker{IsCustom: true, Kept: rest.Values, From: v.address.Get("from"), To: v.address.Get("to")}
	for _, preset := range presets {
		if v.isKept(preset[0]) {
			picker.Presets = append(picker.Presets, choice{preset[1], rest.with("last", preset[0]).link(), preset[0] == v.last})
			picker.IsCustom = picker.IsCustom && preset[0] != v.last
		}
	}
	if v.within.calendar.Zone != nil {
		picker.Text = v.within.String()
		picker.From, picker.To = v.within.dates()
	}
	return picker
}
