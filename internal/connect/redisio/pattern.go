// Package redisio moves a stream's periods from and to the keys that people keep in Redis by
// hand, such as a HyperLogLog for each day. A [Pattern] says which period and values a key's name
// stands for. It has nothing to do with the store on Redis: the stream may be on any store.
package redisio

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/internal/period"
)

// The placeholders that are not a dimension's fields.
const date, hour, month, anything = "date", "hour", "month", "*"

var shapes = map[string]string{date: `\d{4}-\d\d-\d\d|\d{8}`, hour: `\d\d?`, month: `\d{4}-?\d\d`}

// Pattern is how keys are named, as in uv:{page}:{date}.
type Pattern struct {
	Fields []string // of the dimension
	Per    period.Grain

	texts, names []string // in turn, with a text first and last
	// A key that these two read differently can be cut in more than one way.
	greedy, lazy *regexp.Regexp
}

var token = regexp.MustCompile(`(?s)\\.|\*|\{[^{}\\]*\}`)

// ParsePattern reads a pattern. A * is any text, and a backslash takes the meaning from what follows it.
func ParsePattern(text string) (*Pattern, error) {
	p, done := &Pattern{texts: []string{""}}, 0
	for _, at := range token.FindAllStringIndex(text, -1) {
		p.texts[len(p.names)] += text[done:at[0]]
		found := text[at[0]:at[1]]
		done = at[1]
		if found[0] == '\\' {
			p.texts[len(p.names)] += found[1:]
			continue
		}
		name := strings.TrimSpace(strings.Trim(found, "{}"))
		if shapes[strings.ToLower(name)] != "" {
			name = strings.ToLower(name)
		} else if name != anything {
			p.Fields = append(p.Fields, name)
		}
		if name == "" || strings.Contains(name, ",") || name != anything && slices.ContainsFunc(p.names, func(known string) bool { return strings.EqualFold(known, name) }) {
			return nil, fmt.Errorf("%s is empty, has a comma or is a repeat", found)
		}
		p.names, p.texts = append(p.names, name), append(p.texts, "")
	}
	p.texts[len(p.names)] += text[done:]
	switch [3]bool{p.has(date), p.has(hour), p.has(month)} {
	case [3]bool{true, true, false}:
		p.Per = period.Hour
	case [3]bool{true, false, false}:
		p.Per = period.Day
	case [3]bool{false, false, true}:
		p.Per = period.Month
	default:
		return nil, errors.New("want {date}, {date} and {hour}, or {month}, as in 'uv:{page}:{date}'")
	}
	var err error
	if p.greedy, err = p.compile(".*"); err == nil {
		p.lazy, err = p.compile(".*?")
	}
	return p, err
}

func (p *Pattern) has(name string) bool { return slices.Contains(p.names, name) }

func (p *Pattern) join(text, placeholder func(string) string) string {
	joined := text(p.texts[0])
	for i, name := range p.names {
		joined += placeholder(name) + text(p.texts[i+1])
	}
	return joined
}

func (p *Pattern) compile(value string) (*regexp.Regexp, error) {
	return regexp.Compile(`(?s)^` + p.join(regexp.QuoteMeta, func(name string) string {
		if shape := shapes[name]; shape != "" {
			return "(" + shape + ")"
		}
		return "(" + value + ")"
	}) + `$`)
}

var globSpecial = regexp.MustCompile(`[*?[\]\\]`)

// glob is for SCAN. It matches all that the pattern does, and more.
func (p *Pattern) glob() string {
	return p.join(func(text string) string { return globSpecial.ReplaceAllString(text, `\$0`) }, func(string) string { return "*" })
}

var errNoMatch = errors.New("it does not fit the pattern")

// match returns a key's period, as a stream reads it, and its value for each field.
func (p *Pattern) match(key string) (label string, values [][]byte, err error) {
	found := p.greedy.FindStringSubmatch(key)
	if found == nil {
		return "", nil, errNoMatch
	}
	other, times := p.lazy.FindStringSubmatch(key), map[string]string{}
	for i, name := range p.names {
		switch part := found[i+1]; {
		case name == anything:
		case part != other[i+1]:
			return "", nil, fmt.Errorf("{%s} could be %q or %q", name, other[i+1], part)
		case shapes[name] != "":
			times[name] = strings.ReplaceAll(part, "-", "")
		default:
			values = append(values, []byte(part))
		}
	}
	layouts := map[period.Grain][2]string{period.Hour: {"2006010215", "2006-01-02T15"}, period.Day: {"20060102", time.DateOnly}, period.Month: {"200601", "2006-01"}}[p.Per]
	t, err := time.Parse(layouts[0], times[month]+times[date]+times[hour])
	if err != nil {
		return "", nil, fmt.Errorf("there is no such %s", p.Per)
	}
	return t.Format(layouts[1]), values, nil
}

// key names a cell, given its period as a stream prints it. It fails if the name could be another cell's too.
func (p *Pattern) key(label string, values [][]byte, dashes bool) (string, error) {
	key := p.join(func(text string) string { return text }, func(name string) string {
		day, clock, _ := strings.Cut(label, "T")
		switch {
		case shapes[name] == "":
			return string(values[slices.Index(p.Fields, name)])
		case name == hour:
			return clock[:min(2, len(clock))]
		case dashes:
			return day
		}
		return strings.ReplaceAll(day, "-", "")
	})
	_, _, err := p.match(key)
	return key, err
}
