package timestamp

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// The units of a time of day in Chinese, Japanese and Korean, and as in 10h05m00s.
const hourUnits, minuteUnits, secondUnits = "时時点點시h", "分분m", "秒초s"

// unitLength returns the length of the unit that starts t, with a space after it, or 0.
func unitLength(t []byte, units string) int {
	unit, n := utf8.DecodeRune(t)
	if !strings.ContainsRune(units, unit) || len(t) > n && isLetter(t[n]) && n == 1 {
		return 0
	}
	if len(t) > n && t[n] == ' ' {
		n++
	}
	return n
}

// clockInUnits reads 10时05分00秒, whose hour has n digits. The last unit may be left out, as in 10h05.
func (s *speller) clockInUnits(t []byte, n int) int {
	s.hour, s.hasClock, s.afterClock = digits(t[:n]), true, true
	n += unitLength(t[n:], hourUnits)
	for _, part := range [...]struct {
		value *int
		units string
	}{{&s.minute, minuteUnits}, {&s.second, secondUnits}} {
		length := digitRun(t[n:])
		if length == 0 || length > 2 {
			break
		}
		*part.value = digits(t[n : n+length])
		n += length
		if part.value == &s.second {
			n += fractionLength(t[n:])
		}
		n += unitLength(t[n:], part.units)
	}
	return n
}

// The parts of a day, by which its hours are counted from 1 to 12.
const (
	morning   = 'a'
	afternoon = 'p'
	midday    = 'm' // from 11 to 1
	evening   = 'e' // whose 12 could be either midnight
)

// eastAsianWord reads a part of the day or a weekday, and returns its length, or 0.
func (s *speller) eastAsianWord(t []byte) int {
	if t[0] < utf8.RuneSelf && t[0] != '(' {
		return 0
	}
	for _, part := range [...]struct {
		words string
		half  byte
	}{{"上午 早上 凌晨 午前 오전", morning}, {"下午 午後 오후", afternoon}, {"中午", midday}, {"晚上", evening}} {
		for word := range strings.SplitSeq(part.words, " ") {
			if bytes.HasPrefix(t, []byte(word)) {
				s.halfDay = part.half
				return len(word)
			}
		}
	}
	const chinese, japanese, korean = "一二三四五六日天", "月火水木金土日", "월화수목금토일"
	for _, form := range [...]struct{ before, days, after string }{
		{"星期", chinese, ""}, {"周", chinese, ""}, {"週", chinese, ""}, {"", japanese, "曜日"}, {"", korean, "요일"},
		{"(", japanese + korean, ")"}, {"（", japanese, "）"},
	} {
		rest, found := bytes.CutPrefix(t, []byte(form.before))
		day, n := utf8.DecodeRune(rest)
		if found && strings.ContainsRune(form.days, day) && bytes.HasPrefix(rest[n:], []byte(form.after)) {
			return len(form.before) + n + len(form.after)
		}
	}
	return 0
}
