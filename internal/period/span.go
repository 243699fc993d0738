package period

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// MaxCount bounds the periods that a range may be cut into, or counted back over.
const MaxCount = 100_000

// Span is the moments from Start up to, but not including, End.
type Span struct {
	Start int64 `json:"start"`
	End   int64 `json:"end"`
}

// Always is the span with neither end.
var Always = Span{math.MinInt64, math.MaxInt64}

// Never is an empty span, which any other replaces when it is joined to it.
var Never = Span{math.MaxInt64, math.MinInt64}

// IsEmpty reports whether the span has no moment.
func (s Span) IsEmpty() bool { return s.Start >= s.End }

// Join returns the shortest span that holds both.
func (s Span) Join(other Span) Span { return Span{min(s.Start, other.Start), max(s.End, other.End)} }

// Clip returns the part of s that is in other, which may be empty.
func (s Span) Clip(other Span) Span { return Span{max(s.Start, other.Start), min(s.End, other.End)} }

// Contains reports whether t is in the span.
func (s Span) Contains(t int64) bool { return s.Start <= t && t < s.End }

// Or returns s with each open end taken from other.
func (s Span) Or(other Span) Span {
	if s.Start == Always.Start {
		s.Start = other.Start
	}
	if s.End == Always.End {
		s.End = other.End
	}
	return s
}

// ParseRange reads a range given as from and to, which are both included, or as
// last. Any of them may be empty.
func ParseRange(from, to, last string, zone *time.Location, now time.Time) (Span, error) {
	if last != "" {
		if from != "" || to != "" {
			return Span{}, errors.New("give either last, or from and to")
		}
		return parseLast(last, zone, now)
	}
	span := Always
	if from != "" {
		first, err := parsePeriod(from, zone, now)
		if err != nil {
			return Span{}, err
		}
		span.Start = first.Start
	}
	if to != "" {
		final, err := parsePeriod(to, zone, now)
		if err != nil {
			return Span{}, err
		}
		span.End = final.End
	}
	if span.IsEmpty() {
		return Span{}, fmt.Errorf("from (%s) is after to (%s)", from, to)
	}
	return span, nil
}

func parseLast(text string, zone *time.Location, now time.Time) (Span, error) {
	length, ok := ParseLength(text, "h", "d", "w", "mo")
	if !ok || length.Count < 1 || length.Count > MaxCount {
		return Span{}, fmt.Errorf("cannot read last %q: want 1 to %d periods, such as 24h, 7d, 4w or 3mo", text, MaxCount)
	}
	calendar := Calendar{map[string]Grain{"h": Hour, "d": Day, "w": Week, "mo": Month}[length.Unit], zone}
	return Span{calendar.Back(now.Unix(), int(length.Count)-1), calendar.At(now.Unix()).End}, nil
}

var weekLabel = regexp.MustCompile(`^\d{4}-W\d\d$`)

// parsePeriod reads a period's label, "today" or "yesterday".
func parsePeriod(text string, zone *time.Location, now time.Time) (Span, error) {
	label := strings.ToUpper(text)
	days := Calendar{Day, zone}
	switch {
	case label == "TODAY":
		return days.At(now.Unix()), nil
	case label == "YESTERDAY":
		return days.At(days.Back(now.Unix(), 1)), nil
	case weekLabel.MatchString(label):
		year, _ := strconv.Atoi(label[:4])
		week, _ := strconv.Atoi(label[6:])
		// 4 January is always in week 1.
		date := monday(time.Date(year, 1, 4+7*(week-1), 0, 0, 0, 0, time.UTC))
		if isoYear, _ := date.ISOWeek(); isoYear != year {
			return Span{}, fmt.Errorf("%d has no week %d", year, week)
		}
		return Calendar{Week, zone}.At(Instant(zone, date.Unix())), nil
	}
	if t, err := time.Parse("2006-01-02T15:04Z07:00", label); err == nil {
		hour := Calendar{Hour, zone}.At(t.Unix())
		if hour.Start != t.Unix() {
			return Span{}, fmt.Errorf("%s is not the start of an hour in %s", text, zone)
		}
		return hour, nil
	}
	for layout, grain := range map[string]Grain{"2006-01": Month, time.DateOnly: Day, "2006-01-02T15": Hour, "2006-01-02T15:00": Hour} {
		if wall, err := time.Parse(layout, label); err == nil {
			return Calendar{grain, zone}.At(Instant(zone, wall.Unix())), nil
		}
	}
	return Span{}, fmt.Errorf("cannot read the period %q: want 2026-07-01, 2026-07, 2026-W27, 2026-07-01T10:00, today or yesterday", text)
}
