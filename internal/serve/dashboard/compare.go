package dashboard

import (
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/period"
)

// comparison is two spans that are alike, so that a change between them is one of traffic.
type comparison struct {
	current, before period.Span
	// lastHour is where the hour of before starts that is still running in current. It is 0 if there is none.
	lastHour int64
}

// likeForLike cuts the period before an unfinished range at the same day and hour.
// Where that day's hours are no longer kept, it leaves that day and today out of both.
func (v *visit) likeForLike(whole timeRange) comparison {
	c := comparison{current: v.within.Span, before: whole.Span}
	now := v.now.Unix()
	if !v.within.Contains(now) {
		return c
	}
	calendar, days := v.within.calendar, v.calendar(period.Day)
	starts, _ := calendar.Starts(v.within.Span, period.MaxCount) // whole was made from them
	running := calendar.At(now)
	twin := calendar.At(calendar.Back(now, len(starts)))
	then := twin.Start
	if calendar.Grain != period.Hour {
		// This goes by the clock, since a day is not always 24 hours. A shorter month ends sooner.
		clock := v.now.In(v.zone)
		year, month, day := time.Unix(twin.Start, 0).In(v.zone).Date()
		day += clock.Day() - time.Unix(running.Start, 0).In(v.zone).Day()
		then = min(time.Date(year, month, day, clock.Hour(), clock.Minute(), 0, 0, v.zone).Unix(), twin.End)
	}
	hour := v.calendar(period.Hour).At(then)
	c.before.End = min(hour.End, twin.End)
	switch {
	case v.kept.Covers(c.before):
		c.lastHour = hour.Start
	case calendar.Grain != period.Hour:
		c.current.End, c.before.End = days.At(now).Start, days.At(then).Start
	}
	return c
}

// compare gives the headline's figures their changes, and says what those are against.
func (v *visit) compare(figures []figure, total api.CountReply) (string, error) {
	whole, ok := v.within.before()
	if !ok || v.within.Start > v.now.Unix() {
		return "", nil
	}
	c := v.likeForLike(whole)
	if c.before.IsEmpty() || !v.kept.Covers(c.before) || !v.kept.Covers(c.current) {
		return "with no comparison, since the period before is not kept finely enough", nil
	}
	before, err := v.countSpan(c.before)
	if err != nil {
		return "", err
	}
	if isEmpty(before.Total) {
		return "with nothing counted in the period before", nil
	}
	text := "against " + v.rangeOf(c.before, whole.calendar.Grain == period.Month).String()
	leavesOutToday := c.current != v.within.Span
	if leavesOutToday {
		text = "changes leave out today: " + v.rangeOf(c.current, false).String() + " " + text
		if total, err = v.countSpan(c.current); err != nil {
			return "", err
		}
	}
	if c.before.Start < v.dataStart {
		text += ", of which only a part has data"
	}
	setChanges(figures, total, before, leavesOutToday)
	if c.lastHour != 0 {
		err = v.doubtFalls(figures, total, period.Span{Start: c.before.Start, End: c.lastHour})
	}
	return text, err
}

// doubtFalls claims no fall that the rest of the running hour could explain. finished is the period before, less that hour.
func (v *visit) doubtFalls(figures []figure, total api.CountReply, finished period.Span) (err error) {
	var sooner api.CountReply
	if !finished.IsEmpty() {
		if sooner, err = v.countSpan(finished); err != nil {
			return err
		}
	}
	for i, before := range measuresOf(sooner) {
		claimed, least := figures[i].Change, changeOf(measuresOf(total)[i], before)
		if claimed != nil && claimed.Direction == "down" && (least == nil || least.Direction != "down") {
			claimed.Direction, claimed.Text = "level", noClearChange
		}
	}
	return nil
}
