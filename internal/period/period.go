// Package period cuts time into the hours, days, ISO weeks and months of a zone.
//
// Moments are Unix seconds, and a period is known by the moment it starts.
// The periods of one grain follow each other with no gap and no overlap.
package period

import (
	"fmt"
	"strings"
	"time"
)

const (
	hourSeconds = 3600
	DaySeconds  = 24 * hourSeconds // by the clock; a day in which the clocks change is longer or shorter
)

// Grain is the length of a period. The empty grain means no periods.
type Grain string

// The grains.
const (
	Hour  Grain = "hour"
	Day   Grain = "day"
	Week  Grain = "week"
	Month Grain = "month"
)

// ParseGrain reads the name of a grain.
func ParseGrain(name string) (Grain, error) {
	switch grain := Grain(strings.ToLower(name)); grain {
	case "", Hour, Day, Week, Month:
		return grain, nil
	}
	return "", fmt.Errorf("unknown period %q: want hour, day, week or month", name)
}

// Calendar is the periods of one grain in one zone.
type Calendar struct {
	Grain Grain
	Zone  *time.Location
}

// At returns the period that holds the moment t.
func (c Calendar) At(t int64) Span {
	if c.Grain == Hour {
		return c.hourAt(t)
	}
	year, month, day := time.Unix(t, 0).In(c.Zone).Date()
	date := time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
	months, days := 0, 1
	switch c.Grain {
	case Week:
		date, days = monday(date), 7
	case Month:
		date, months, days = date.AddDate(0, 0, 1-day), 1, 0
	}
	// Where clocks go back across midnight, the old date shows again after the
	// new day has begun. That time stays in the new day.
	for {
		next := date.AddDate(0, months, days)
		if end := Instant(c.Zone, next.Unix()); t < end {
			return Span{Instant(c.Zone, date.Unix()), end}
		}
		date = next
	}
}

// hourAt ends an hour early where the offset changes in the middle of it.
func (c Calendar) hourAt(t int64) Span {
	offset := offsetAt(c.Zone, t)
	start := t - ((t+offset)%hourSeconds+hourSeconds)%hourSeconds
	hour := Span{start, start + hourSeconds}
	if offsetAt(c.Zone, hour.Start) != offset {
		hour.Start = offsetChange(c.Zone, hour.Start, t)
	}
	if offsetAt(c.Zone, hour.End-1) != offset {
		hour.End = offsetChange(c.Zone, t, hour.End-1)
	}
	return hour
}

// Back returns the start of the period n before the one that holds t.
func (c Calendar) Back(t int64, n int) int64 {
	start := c.At(t).Start
	for range n {
		start = c.At(start - 1).Start
	}
	return start
}

// Starts returns the start of each period that overlaps the span.
// It fails if there are more than limit.
func (c Calendar) Starts(span Span, limit int) ([]int64, error) {
	var starts []int64
	for t := span.Start; t < span.End; {
		if len(starts) == limit {
			return nil, fmt.Errorf("%s to %s is more than %d %ss", c.Label(span.Start), c.Label(span.End-1), limit, c.Grain)
		}
		period := c.At(t)
		starts, t = append(starts, period.Start), period.End
	}
	return starts, nil
}

// Label names the period that holds t: 2026-07-01T10:00+08:00, 2026-07-01, 2026-W27 or 2026-07.
func (c Calendar) Label(t int64) string {
	start := time.Unix(c.At(t).Start, 0).In(c.Zone)
	switch c.Grain {
	case Hour:
		return start.Format("2006-01-02T15:04-07:00")
	case Week:
		year, week := start.ISOWeek()
		return fmt.Sprintf("%04d-W%02d", year, week)
	case Month:
		return start.Format("2006-01")
	default:
		return start.Format(time.DateOnly)
	}
}

func monday(date time.Time) time.Time { return date.AddDate(0, 0, -(int(date.Weekday())+6)%7) }

// Finder is a Calendar for hot paths: it remembers the periods it has found.
// It serves one goroutine.
type Finder struct {
	Calendar
	last   Span
	byHour [1024]Span // six weeks of shuffled times fit without a collision
}

// Start returns the start of the period that holds t.
func (f *Finder) Start(t int64) int64 {
	if !f.last.Contains(t) {
		known := &f.byHour[uint64(t)/hourSeconds%uint64(len(f.byHour))]
		if !known.Contains(t) {
			*known = f.At(t)
		}
		f.last = *known
	}
	return f.last.Start
}
