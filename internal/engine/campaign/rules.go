package campaign

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/stored"
	"github.com/uniques-dev/uniques/internal/period"
)

// The times of sends are Unix milliseconds, so that a rule of one second is not short by most of one.
const second, day = 1000, 1000 * period.DaySeconds

const (
	// MaxCapDays bounds a rule. Claims and past sends are kept for as long, so a rule can be made longer at any time.
	MaxCapDays  = 366
	maxCaps     = 10
	maxCapCount = 10_000
)

// calendar is a channel's days, which are numbered from 1970 in its zone.
type calendar struct{ zone *time.Location }

func (c calendar) dayOf(t int64) int64 {
	year, month, date := time.UnixMilli(t).In(c.zone).Date()
	return time.Date(year, month, date, 0, 0, 0, 0, time.UTC).Unix() / period.DaySeconds
}

// startOf returns a day's first moment, which is not midnight where the clocks skip that.
func (c calendar) startOf(number int64) int64 {
	noon := time.Date(1970, 1, 1+int(number), 12, 0, 0, 0, c.zone)
	return second * period.Calendar{Grain: period.Day, Zone: c.zone}.At(noon.Unix()).Start
}

// endOf returns a day's last moment, at which a send counts if its time of day is not known.
func (c calendar) endOf(number int64) int64 { return c.startOf(number+1) - 1 }

// rule lets a send through while fewer than count earlier ones still count.
type rule struct {
	count int
	// start returns the time of the earliest send that counts now, and end the time from which a send no longer does.
	start, end func(t int64) int64
	longest    int64 // the most that a send counts for
	words      string
}

// rules are all of a channel's, from its caps and its once_per.
type rules struct {
	calendar
	all []rule
}

func rulesOf(s stored.ChannelSettings) (r rules, err error) {
	if r.zone, err = period.LoadZone(s.TZ); err != nil {
		return r, api.InvalidSetting("tz", "%w", err)
	}
	if len(s.Caps) > maxCaps {
		return r, api.InvalidSetting("caps", "a channel has at most %d, not %d", maxCaps, len(s.Caps))
	}
	for _, c := range s.Caps {
		one, err := r.capRule(c)
		if err != nil {
			return r, api.InvalidSetting("caps", "in the rule %d/%.40s, %w", c.Count, c.Per, err)
		}
		r.all = append(r.all, one)
	}
	if s.OncePer == "" && len(s.Caps) > 0 {
		return r, nil
	}
	once, err := r.onceRule(s.OncePer)
	r.all = append(r.all, once)
	return r, err
}

func (c calendar) capRule(given stored.Cap) (rule, error) {
	if given.Count < 1 || given.Count > maxCapCount {
		return rule{}, fmt.Errorf("the count is not from 1 to %d", maxCapCount)
	}
	switch grain := period.Grain(given.Per); grain {
	case period.Day, period.Week, period.Month:
		return c.calendarRule(given.Count, grain), nil
	}
	length, ok := period.ParseLength(given.Per, "s", "m", "h", "d", "w")
	if !ok || length.Count == 0 {
		return rule{}, fmt.Errorf("cannot read per %.40q: want day, week, month, or such as 90s, 10m, 24h or 7d", given.Per)
	}
	span := length.Seconds() * second
	if span > MaxCapDays*day {
		return rule{}, fmt.Errorf("per is longer than the %d days for which sends are kept", MaxCapDays)
	}
	unit := map[string]string{"s": "second", "m": "minute", "h": "hour", "d": "day", "w": "week"}[length.Unit]
	if length.Count > 1 {
		unit = fmt.Sprintf("%d %ss", length.Count, unit)
	} else if length.Unit == "d" {
		unit = "24 hours"
	}
	return rule{
		count: given.Count, longest: span, words: fmt.Sprintf("%d in any %s", given.Count, unit),
		start: func(now int64) int64 { return now - span + 1 },
		end:   func(sent int64) int64 { return sent + span },
	}, nil
}

func (c calendar) calendarRule(count int, grain period.Grain) rule {
	periods := period.Calendar{Grain: grain, Zone: c.zone}
	return rule{
		count: count, longest: day * map[period.Grain]int64{period.Day: 1, period.Week: 7, period.Month: 31}[grain],
		words: fmt.Sprintf("%d a calendar %s", count, grain),
		start: func(now int64) int64 { return second * periods.At(now/second).Start },
		end:   func(sent int64) int64 { return second * periods.At(sent/second).End },
	}
}

// onceRule reads once_per, which blocks the day of a send and so many more.
func (c calendar) onceRule(text string) (rule, error) {
	length, ok := period.ParseLength(text, "d")
	switch {
	case text == string(period.Month):
		return c.calendarRule(1, period.Month), nil
	case !ok || length.Count > MaxCapDays:
		return rule{}, api.InvalidSetting("once_per", "cannot read %.40q: want month, or up to %d days such as 30d", text, MaxCapDays)
	case length.Count == 0:
		return c.calendarRule(1, period.Day), nil
	}
	return rule{
		count: 1, longest: (length.Count + 1) * day, words: fmt.Sprintf("1 in any %d calendar days", length.Count+1),
		start: func(now int64) int64 { return c.startOf(c.dayOf(now) - length.Count) },
		end:   func(sent int64) int64 { return c.startOf(c.dayOf(sent) + length.Count + 1) },
	}, nil
}

// String says the rules in words.
func (r rules) String() string {
	words := make([]string, len(r.all))
	for i, one := range r.all {
		words[i] = one.words
	}
	return "at most " + strings.Join(words, ", ")
}

// firstKept returns the time of the earliest send by allow that is kept. The day to spare covers a change of the
// clocks, and lets support see what a short rule did earlier today.
func (r rules) firstKept(now int64) int64 {
	var longest int64
	for _, one := range r.all {
		longest = max(longest, one.longest)
	}
	return now - longest - day
}

// window is a rule at one moment: an id is capped if it has count sends from a time on.
type window struct {
	*rule
	from int64
}

type windows []window

func (r rules) at(now int64) windows {
	all := make(windows, len(r.all))
	for i := range all {
		all[i] = window{&r.all[i], r.all[i].start(now)}
	}
	return all
}

// from returns the time of the earliest send that counts for any rule.
func (all windows) from() int64 {
	from := int64(math.MaxInt64)
	for _, w := range all {
		from = min(from, w.from)
	}
	return from
}

// judge takes an id's sends, oldest first. It returns the rule that holds the id back longest, if any does, and
// the first whole Unix second at which none will.
func (all windows) judge(sent []send) (holding *rule, retryAt int64) {
	var until int64
	for _, w := range all {
		if len(sent) < w.count || sent[len(sent)-w.count].time < w.from {
			continue
		}
		end := w.end(sent[len(sent)-w.count].time)
		if end > until {
			holding, until = w.rule, end
		}
	}
	return holding, (until + second - 1) / second
}
