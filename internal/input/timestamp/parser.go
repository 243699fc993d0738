// Package timestamp reads the ordinary spellings of a moment.
package timestamp

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"

	"github.com/uniques-dev/uniques/internal/period"
)

// Order says how to read a date such as 03/04/2026.
type Order uint8

// The orders. With Unsettled, such a date is an error.
const (
	Unsettled Order = iota
	DayFirst
	MonthFirst
)

// ErrOrder is the error for a date whose day and month could swap.
var ErrOrder = errors.New("day and month could swap")

var (
	errSpelling = errors.New("not a known spelling")
	errRange    = errors.New("no such date or time")
)

// Moments from year 1 to year 9999, so that every period has a label.
const minUnix, maxUnix = -62135596800 + 86400, 253402300800 - 86400

// Parser turns text into Unix seconds, dropping any fraction. It remembers its
// last answer, and serves one goroutine.
type Parser struct {
	Zone   *time.Location // of times that carry none
	Layout string         // a strftime layout, or empty for any known spelling
	Order  Order

	lastText    []byte
	lastMoment  int64
	minute      logMinute
	minuteStart int64
	steady      period.Span // wall times that are all offset from UTC
	offset      int64
}

// Parse reads one time.
func (p *Parser) Parse(text []byte) (int64, error) {
	// A log's next time is mostly in the same minute.
	if len(text) == logFormBytes && minuteOf((*[logFormBytes]byte)(text)) == p.minute && p.minute.date != 0 && text[18]-'0' < 6 && text[19]-'0' < 10 {
		return p.minuteStart + int64(10*(text[18]-'0')+text[19]-'0'), nil
	}
	if len(text) > 0 && bytes.Equal(text, p.lastText) {
		return p.lastMoment, nil
	}
	moment, err := p.parse(text)
	if err == nil && (moment < minUnix || moment > maxUnix) {
		err = errRange
	}
	if err != nil {
		return 0, fmt.Errorf("cannot read the time %.40q: %w", text, err)
	}
	p.lastText, p.lastMoment = append(p.lastText[:0], text...), moment
	return moment, nil
}

// logMinute is the words of a time such as 10/Feb/2012:16:42:07 -0500, without its seconds.
type logMinute struct{ date, clock, zone uint64 }

func minuteOf(text *[logFormBytes]byte) logMinute {
	le := binary.LittleEndian
	return logMinute{le.Uint64(text[:]), le.Uint64(text[8:]), le.Uint64(text[18:])&^0xffff | uint64(le.Uint16(text[16:]))}
}

func (p *Parser) parse(text []byte) (int64, error) {
	var r reading
	switch {
	case p.Layout != "":
		return p.parseLayout(string(text))
	case r.readLogForm(text):
		moment, err := p.moment(&r)
		if err == nil && r.year > 1 && r.year < 9999 {
			p.minute, p.minuteStart = minuteOf((*[logFormBytes]byte)(text)), moment-int64(min(r.second, 59))
		}
		return moment, err
	case r.readISO(text), r.readArray(text):
	case IsNumber(text):
		if !r.readCompact(text) {
			return parseUnix(text)
		}
	default:
		if err := r.readSpelling(text); err != nil {
			return 0, err
		}
	}
	if r.swappable {
		switch {
		case p.Order == MonthFirst || p.Order == Unsettled && r.day <= 12 && r.month > 12:
			r.day, r.month = r.month, r.day
		case p.Order == Unsettled && r.day <= 12 && r.day != r.month:
			return 0, ErrOrder
		}
	}
	return p.moment(&r)
}

func (p *Parser) moment(r *reading) (int64, error) {
	if !r.valid() {
		return 0, errRange
	}
	// A leap second stays in its own minute, and so in its own day.
	wall := time.Date(r.year, time.Month(r.month), r.day, r.hour, r.minute, min(r.second, 59), 0, time.UTC).Unix()
	switch {
	case r.hasOffset:
		return wall - int64(r.offset), nil
	case r.zoneName != "":
		return p.inNamedZone(wall, r.zoneName)
	}
	return p.inZone(wall), nil
}

func (p *Parser) inZone(wall int64) int64 {
	if !p.steady.Contains(wall) {
		const span = 3600
		moment := period.Instant(p.Zone, wall)
		if period.Instant(p.Zone, wall+span)-moment != span || moment-period.Instant(p.Zone, wall-span) != span {
			return moment
		}
		p.steady, p.offset = period.Span{Start: wall - span, End: wall + span}, wall-moment
	}
	return wall - p.offset
}

// zoneHours has the abbreviations with one meaning in practice. CST, IST and BST have several.
var zoneHours = map[string]int64{
	"UTC": 0, "GMT": 0, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7,
	"WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3,
	"HKT": 8, "SGT": 8, "JST": 9, "KST": 9, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13,
}

func (p *Parser) inNamedZone(wall int64, name string) (int64, error) {
	for _, near := range []int64{wall - 86400, wall + 86400} {
		if own, offset := time.Unix(near, 0).In(p.Zone).Zone(); own == name {
			return wall - int64(offset), nil
		}
	}
	if hours, ok := zoneHours[name]; ok {
		return wall - hours*3600, nil
	}
	return 0, fmt.Errorf("%s is not one certain zone; name it with --tz", name)
}

// HourLayout is the layout of 2026070110, which also reads as Unix seconds.
const HourLayout = "%Y%m%d%H"

func (p *Parser) parseLayout(text string) (int64, error) {
	t, err := timefmt.Parse(text, p.Layout)
	if err != nil {
		return 0, fmt.Errorf("it does not fit %s", p.Layout)
	}
	if strings.Contains(p.Layout, "%s") {
		return t.Unix(), nil
	}
	// The library rolls 31 February over into March.
	if t.Day() <= 3 && rolledOver(text, t, p.Layout) {
		return 0, errRange
	}
	name, offset := t.Zone()
	switch {
	case strings.Contains(p.Layout, "%z") || strings.Contains(p.Layout, "%:z"):
		return t.Unix(), nil
	case strings.Contains(p.Layout, "%Z"):
		return p.inNamedZone(t.Unix()+int64(offset), cmp.Or(name, "UTC"))
	}
	return p.inZone(t.Unix()), nil
}

// rolledOver reports whether t's day is missing from the text while the day that would overflow into it is there.
func rolledOver(text string, t time.Time, layout string) bool {
	overflow := fmt.Sprint(t.AddDate(0, 0, -t.Day()).Day() + t.Day())
	return strings.Count(text, overflow) > strings.Count(timefmt.Format(t, layout), overflow)
}

// CheckLayout refuses a layout that cannot give a date.
func CheckLayout(layout string) error {
	probe := time.Date(2026, 7, 25, 0, 0, 0, 0, time.UTC)
	if t, err := timefmt.Parse(timefmt.Format(probe, layout), layout); err != nil || t.Year() != probe.Year() {
		return fmt.Errorf("cannot use the layout %q: want strftime codes with a year, such as '%%d/%%m/%%Y %%H:%%M'", layout)
	}
	return nil
}

// Evidence returns the order that one value proves, if any, and whether it needs one to be read.
func Evidence(text []byte) (proves Order, needsOrder bool) {
	var r reading
	if r.readSpelling(text) != nil || !r.swappable {
		return Unsettled, false
	}
	asDayFirst := r.valid()
	r.day, r.month = r.month, r.day
	switch asMonthFirst := r.valid(); {
	case asDayFirst && asMonthFirst:
		return Unsettled, r.day != r.month
	case asDayFirst:
		return DayFirst, false
	case asMonthFirst:
		return MonthFirst, false
	}
	return Unsettled, false
}

// HasClock reports whether a time may have a time of day in it, and not just a date.
func HasClock(text []byte) bool {
	for i := 1; i < len(text); i++ {
		if text[i] == ':' || text[i-1]-'0' <= 9 && unitLength(text[i:], hourUnits+"：") > 0 {
			return true
		}
	}
	return IsArray(text) && bytes.Count(text, []byte(",")) > 2
}

// IsClock reports whether text is a time of day with no date.
func IsClock(text []byte) bool {
	var r reading
	return HasClock(text) && r.readSpelling(append([]byte("2000-01-01 "), text...)) == nil && r.valid()
}
