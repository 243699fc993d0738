package timestamp

import (
	"bytes"
	"strings"
	"time"
	"unicode/utf8"
)

// speller reads a time as a series of numbers and words in any usual order:
// "Wed, 1 Jul 2026 10:00:00 GMT", "7/1/26 3:04 PM", "2026年7月1日 10:00".
type speller struct {
	reading
	numbers    [3]struct{ value, length int } // of the date
	count      int
	hasClock   bool
	afterClock bool // a sign here starts an offset, and does not join a date
	halfDay    byte // morning, afternoon and so on
}

func (r *reading) readSpelling(text []byte) error {
	const maxBytes = 100
	if len(text) > maxBytes {
		return errSpelling
	}
	if bytes.Contains(text, []byte("：")) {
		text = bytes.ReplaceAll(text, []byte("："), []byte(":"))
	}
	var s speller
	for len(text) > 0 {
		n := s.token(text)
		if n == 0 {
			return errSpelling
		}
		text = text[n:]
	}
	if !s.finish() {
		return errSpelling
	}
	*r = s.reading
	return nil
}

// token reads what starts t and returns its length, or 0 if it has no place in a time.
func (s *speller) token(t []byte) int {
	switch c := t[0]; {
	case c-'0' <= 9:
		return s.number(t)
	case isLetter(c):
		return s.word(t)
	case s.afterClock && (c == '+' || c == '-'):
		s.afterClock = false
		return s.readOffset(t)
	case s.hasOffset && (c == '(' || c == '['):
		return len(t) // the zone's name, as JavaScript and Java add it
	}
	if n := s.eastAsianWord(t); n > 0 {
		return n
	}
	if c, size := utf8.DecodeRune(t); strings.ContainsRune(" ,./-_:[]\u00a0\u202f年月日号號년월일", c) {
		return size
	}
	return 0
}

func (s *speller) number(t []byte) int {
	n := digitRun(t)
	hasDate := s.count == 3 || s.count == 2 && s.month != 0
	switch {
	case !s.hasClock && n <= 2 && len(t) > n && (t[n] == ':' || hasDate && (t[n] == '.' || t[n] == '-')):
		return s.clock(t, n)
	case !s.hasClock && n <= 2 && unitLength(t[n:], hourUnits) > 0:
		return s.clockInUnits(t, n)
	case !s.hasClock && hasDate && (n == 4 || n == 6):
		s.readCompactClock(t[:n])
		s.hasClock, s.afterClock = true, true
		return n + fractionLength(t[n:])
	case !s.hasClock && hasDate && n <= 2:
		s.hour, s.hasClock, s.afterClock = digits(t[:n]), true, true
		return n
	case s.count == 0 && n == 8:
		s.addNumber(t[:4])
		s.addNumber(t[4:6])
		s.addNumber(t[6:8])
		return n
	case hasDate || n > 4:
		return 0
	}
	s.addNumber(t[:n])
	return n
}

func (s *speller) addNumber(t []byte) {
	s.numbers[s.count].value, s.numbers[s.count].length = digits(t), len(t)
	s.count++
	s.afterClock = false
}

// clock reads 9:30, 09:30:00 or 09.30.00,123, whose hour has n digits.
func (s *speller) clock(t []byte, n int) int {
	separator := t[n]
	s.hour, s.hasClock, s.afterClock = digits(t[:n]), true, true
	if digitRun(t[n+1:]) != 2 {
		return 0
	}
	s.minute, n = digits(t[n+1:n+3]), n+3
	if len(t) > n && t[n] == separator && digitRun(t[n+1:]) == 2 {
		s.second, n = digits(t[n+1:n+3]), n+3
		n += fractionLength(t[n:])
	}
	return n
}

func fractionLength(t []byte) int {
	if len(t) > 1 && (t[0] == '.' || t[0] == ',' || t[0] == ':') && digitRun(t[1:]) > 0 {
		return 1 + digitRun(t[1:])
	}
	return 0
}

func (s *speller) word(t []byte) int {
	var buffer [len("september")]byte
	word := buffer[:0]
	for len(word) < len(t) && isLetter(t[len(word)]) {
		if len(word) == len(buffer) {
			return 0
		}
		word = append(word, t[len(word)]|0x20)
	}
	switch string(word) {
	case "t", "at", "of", "st", "nd", "rd", "th":
	case "am", "pm":
		s.halfDay = word[0]
	case "a", "p":
		if len(t) < 3 || !bytes.EqualFold(t[1:3], []byte(".m")) {
			return 0
		}
		s.halfDay = word[0]
		return len("a.m")
	case "z", "ut", "utc", "gmt":
		s.hasOffset = true
	default:
		if !s.name(word) {
			return 0
		}
	}
	return len(word)
}

// name reads a month, a weekday or a zone's abbreviation.
func (s *speller) name(word []byte) bool {
	if len(word) < 3 {
		return false
	}
	starts := func(full string) bool {
		return len(word) <= len(full) && bytes.EqualFold(word, []byte(full[:len(word)]))
	}
	if month := monthNumber(word); month != 0 && s.month == 0 && s.count < 3 && starts(time.Month(month).String()) {
		s.month = month
		return true
	}
	for day := range time.Weekday(7) {
		if starts(day.String()) {
			return true
		}
	}
	if s.hasClock && len(word) <= 4 && s.zoneName == "" {
		s.zoneName = strings.ToUpper(string(word))
		return true
	}
	return false
}

// finish gives the date's numbers their roles.
func (s *speller) finish() bool {
	first, second, third := s.numbers[0], s.numbers[1], s.numbers[2]
	year := first
	switch {
	case s.month != 0 && s.count == 2 && first.length == 4:
		s.day = second.value
	case s.month != 0 && s.count == 2:
		s.day, year = first.value, second
	case s.count != 3:
		return false
	case first.length == 4:
		s.month, s.day = second.value, third.value
	default:
		s.day, s.month, year, s.swappable = first.value, second.value, third, true
	}
	switch {
	case year.length == 4:
		s.year = year.value
	case year.length != 2:
		return false
	case year.value < 69: // the pivot that POSIX gives %y
		s.year = 2000 + year.value
	default:
		s.year = 1900 + year.value
	}
	switch {
	case s.halfDay == evening && s.hour%12 == 0:
		return false
	case s.halfDay == morning && s.hour == 12:
		s.hour = 0
	case (s.halfDay == afternoon || s.halfDay == evening) && s.hour < 12, s.halfDay == midday && s.hour < 10:
		s.hour += 12
	}
	return true
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
