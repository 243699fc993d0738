// Package rediskey reads what applications put in Redis when they count by hand. A [Pattern] says which period
// and values a key's name stands for, and a [Serializer] how a client library wrapped each id. Imports, exports
// and feeds all use it, so a key means the same to each. It does not talk to Redis.
package rediskey

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/uniques-dev/uniques/internal/period"
)

// The placeholders that are not a dimension's fields.
const date, hour, month, anything = "date", "hour", "month", "*"

func isTime(name string) bool { return name == date || name == hour || name == month }

// A spelling is the regular expressions that times are read with.
type spelling struct{ date, hour, month string }

var (
	// padded has dates of a fixed width, so another placeholder may follow with nothing between.
	padded = spelling{`\d{4}-\d\d-\d\d|\d{8}`, `\d\d?`, `\d{4}-?\d\d`}
	// loose has those with no leading zeros or with other separators, such as 2026-7-1 and 2026/07/01.
	loose = spelling{`(?:19|20)\d\d[-/_.:]\d\d?[-/_.:]\d\d?`, `\d\d?`, `(?:19|20)\d\d[-/_.:]\d\d?`}
)

// Pattern is how keys are named, as in uv:{page}:{date}. It is safe for concurrent use.
type Pattern struct {
	Fields []string     // of the dimension
	Per    period.Grain // empty if the keys name no period

	texts, names []string // in turn, with a text first and last
	readers      []reader // tried in order
	near         *regexp.Regexp
}

// A reader cuts keys with one spelling. A key that its two expressions read differently can be cut in more than one way.
type reader struct{ greedy, lazy *regexp.Regexp }

// ErrNoPeriod is for callers that need a period in each key.
var ErrNoPeriod = errors.New("want {date}, {date} and {hour}, or {month}, as in 'uv:{page}:{date}'")

// ParsePattern reads a pattern. A * is any text, and a backslash takes the meaning from what follows it.
func ParsePattern(text string) (*Pattern, error) {
	p := &Pattern{texts: []string{""}}
	if err := p.split(text); err != nil {
		return nil, err
	}
	switch [3]bool{p.has(date), p.has(hour), p.has(month)} {
	case [3]bool{true, true, false}:
		p.Per = period.Hour
	case [3]bool{true, false, false}:
		p.Per = period.Day
	case [3]bool{false, false, true}:
		p.Per = period.Month
	case [3]bool{}:
	default:
		return nil, ErrNoPeriod
	}
	var err error
	p.near, err = regexp.Compile(`(?si)` + p.join(regexp.QuoteMeta, func(string) string { return ".*" }))
	if err != nil {
		return nil, err
	}
	for _, s := range []spelling{padded, loose} {
		p.readers = append(p.readers, reader{p.compile(s, ""), p.compile(s, "?")})
	}
	return p, nil
}

func (p *Pattern) split(text string) error {
	done := 0
	for _, at := range regexp.MustCompile(`(?s)\\.|\*|\{[^{}\\]*\}`).FindAllStringIndex(text, -1) {
		p.texts[len(p.names)] += text[done:at[0]]
		found := text[at[0]:at[1]]
		done = at[1]
		if found[0] == '\\' {
			p.texts[len(p.names)] += found[1:]
			continue
		}
		name := strings.TrimSpace(strings.Trim(found, "{}"))
		if isTime(strings.ToLower(name)) {
			name = strings.ToLower(name)
		} else if name != anything {
			p.Fields = append(p.Fields, name)
		}
		isRepeat := name != anything && slices.ContainsFunc(p.names, func(known string) bool { return strings.EqualFold(known, name) })
		if name == "" || strings.Contains(name, ",") || isRepeat {
			return fmt.Errorf("%s is empty, has a comma or is a repeat", found)
		}
		p.names, p.texts = append(p.names, name), append(p.texts, "")
	}
	p.texts[len(p.names)] += text[done:]
	return nil
}

// Escape returns the pattern that matches just this text.
func Escape(text string) string {
	return strings.NewReplacer(`\`, `\\`, `{`, `\{`, `}`, `\}`, `*`, `\*`).Replace(text)
}

func (p *Pattern) has(name string) bool { return slices.Contains(p.names, name) }

// HasWildcard reports whether the pattern has a *.
func (p *Pattern) HasWildcard() bool { return p.has(anything) }

func (p *Pattern) join(text, placeholder func(string) string) string {
	joined := text(p.texts[0])
	for i, name := range p.names {
		joined += placeholder(name) + text(p.texts[i+1])
	}
	return joined
}

// compile takes "?" to make every repetition lazy. The texts have compiled once already.
func (p *Pattern) compile(s spelling, laziness string) *regexp.Regexp {
	return regexp.MustCompile(`(?s)^` + p.join(regexp.QuoteMeta, func(name string) string {
		if !isTime(name) {
			return "(.*" + laziness + ")"
		}
		shape := map[string]string{date: s.date, hour: s.hour, month: s.month}[name]
		if s == loose {
			shape = strings.ReplaceAll(shape, `\d?`, `\d?`+laziness)
		}
		return "(" + shape + ")"
	}) + `$`)
}

// Glob is for SCAN. It matches the keys that fit the pattern, serialized or not, and those that come near.
func (p *Pattern) Glob() string {
	text := func(text string) string {
		var glob strings.Builder
		for _, r := range text {
			switch {
			case r > unicode.MaxASCII || r == '/' || r == '"' || r == '\\':
				glob.WriteByte('*') // a serializer may spell it otherwise
			case unicode.IsLetter(r):
				fmt.Fprintf(&glob, "[%c%c]", unicode.ToLower(r), unicode.ToUpper(r))
			case strings.ContainsRune(`*?[]`, r):
				glob.WriteString(`\` + string(r))
			default:
				glob.WriteRune(r)
			}
		}
		return glob.String()
	}
	return "*" + p.join(text, func(string) string { return "*" }) + "*"
}

// IsNear reports whether a key has all the pattern's own text, in any letter case.
func (p *Pattern) IsNear(key string) bool {
	name, _ := Name(key)
	return p.near.MatchString(name)
}

// ErrNoMatch is for a key that is none of the pattern's. Match's other errors are for keys that are, but cannot be read.
var ErrNoMatch = errors.New("it does not fit the pattern")

// Match returns a key's period, as a stream reads it, and its value for each field. The period is empty if the pattern
// has none. A key that went through a serializer is unwrapped first.
func (p *Pattern) Match(key string) (label string, values [][]byte, err error) {
	name, serializer := Name(key)
	label, values, err = p.match(name)
	if serializer != "" && errors.Is(err, ErrNoMatch) {
		return p.match(key) // the pattern may have the wrapping in it
	}
	return label, values, err
}

func (p *Pattern) match(key string) (label string, values [][]byte, err error) {
	var found, other []string
	for _, r := range p.readers {
		found = r.greedy.FindStringSubmatch(key)
		if found != nil {
			other = r.lazy.FindStringSubmatch(key)
			break
		}
	}
	if found == nil {
		return "", nil, ErrNoMatch
	}
	var day, clock string
	for i, name := range p.names {
		switch part := found[i+1]; {
		case name == anything:
		case part != other[i+1]:
			return "", nil, fmt.Errorf("{%s} could be %q or %q", name, other[i+1], part)
		case name == hour:
			clock = part
		case isTime(name):
			day = part
		default:
			values = append(values, []byte(part))
		}
	}
	label, err = p.label(day, clock)
	return label, values, err
}

// label spells a date or month and an hour, which have matched, as a stream reads them.
func (p *Pattern) label(day, clock string) (string, error) {
	if p.Per == "" {
		return "", nil
	}
	parts := strings.FieldsFunc(day, func(r rune) bool { return !unicode.IsDigit(r) })
	if len(parts) == 1 {
		parts = []string{day[:4], day[4:6], day[6:]}
	}
	numbers := make([]int, 4)
	for i, part := range parts {
		numbers[i], _ = strconv.Atoi(part) // digits, or empty
	}
	numbers[3], _ = strconv.Atoi(clock)
	layout := map[period.Grain]string{period.Hour: "2006-01-02T15", period.Day: time.DateOnly, period.Month: "2006-01"}[p.Per]
	label := fmt.Sprintf("%04d-%02d-%02dT%02d", numbers[0], numbers[1], numbers[2], numbers[3])[:len(layout)]
	if _, err := time.Parse(layout, label); err != nil {
		return "", fmt.Errorf("there is no such %s", p.Per)
	}
	return label, nil
}

// Key names a cell, given its period as a stream prints it. It fails if the name could be another cell's too.
// The pattern must have no wildcard.
func (p *Pattern) Key(label string, values [][]byte, dashes bool) (string, error) {
	key := p.join(func(text string) string { return text }, func(name string) string {
		day, clock, _ := strings.Cut(label, "T")
		switch {
		case !isTime(name):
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
