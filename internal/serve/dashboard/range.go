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

// rangeOf finds the periods that a span is made of. Months are only taken where they were asked for.
func (v *visit) rangeOf(span period.Span, inMonths bool) timeRange {
	grains := []period.Grain{period.Month, period.Day}
	if !inMonths {
		grains = grains[1:]
	}
	for _, grain := range grains {
		if c := v.calendar(grain); c.At(span.Start).Start == span.Start && c.At(span.End).Start == span.End {
			return timeRange{Span: span, calendar: c}
		}
	}
	return timeRange{Span: span, calendar: v.calendar(period.Hour)}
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
	defer func() { v.Range = v.rangePicker(last) }()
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
	return nil
}

// usualLast is 30 days, unless those are empty, as after reading in an old log, or not all kept.
func (v *visit) usualLast(data period.Span) (string, error) {
	days := v.calendar(period.Day)
	first := days.At(days.Back(v.now.Unix(), 29))
	if _, err := v.extent(period.Day, timeRange{Span: first, calendar: days}.selection()); isRefusal(err) {
		return allTime, nil
	} else if err != nil || data.End > v.now.Unix() {
		return defaultLast, err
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

func (v *visit) rangePicker(last string) *rangePicker {
	rest := v.address.without(rangeParameters...).without("per", "download")
	picker := &rangePicker{IsCustom: true, Kept: rest.Values}
	for _, preset := range presets {
		picker.Presets = append(picker.Presets, choice{preset[1], rest.with("last", preset[0]).link(), preset[0] == last})
		picker.IsCustom = picker.IsCustom && preset[0] != last
	}
	if v.within.calendar.Zone != nil {
		picker.Text = v.within.String()
		picker.From, picker.To = v.within.dates()
	}
	return picker
}

// checkPer reads a period's name, and refuses a range that has more than most of them.
func (v *visit) checkPer(name string, most int) (period.Grain, error) {
	per, err := period.ParseGrain(name)
	if err != nil {
		return per, mistake(http.StatusUnprocessableEntity, "%v", err)
	}
	if _, err := v.calendar(per).Starts(v.within.Span, most); err != nil {
		return per, mistake(http.StatusUnprocessableEntity, "%v; choose a shorter range or a longer period", err)
	}
	return per, nil
}

// perChoices has those of the grains that cut the range into two periods or more, and at most so many.
func (v *visit) perChoices(current period.Grain, most int, grains ...period.Grain) []choice {
	var names []string
	for _, grain := range grains {
		if starts, _ := v.calendar(grain).Starts(v.within.Span, most); grain == current || len(starts) > 1 {
			names = append(names, string(grain))
		}
	}
	return v.address.choices("per", string(current), names)
}
