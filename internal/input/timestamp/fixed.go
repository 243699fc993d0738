package timestamp

import (
	"bytes"
	"errors"
	"strconv"
	"time"
)

// reading is a time taken apart.
type reading struct {
	year, month, day     int
	hour, minute, second int
	offset               int // seconds east of UTC
	hasOffset            bool
	zoneName             string
	swappable            bool // day and month were bare numbers, and are held day first
}

func (r *reading) valid() bool {
	endOfDay := r.hour == 24 && r.minute == 0 && r.second == 0
	if r.year < 1 || r.month < 1 || r.month > 12 || r.day < 1 || min(r.hour, r.minute, r.second) < 0 ||
		r.hour > 23 && !endOfDay || r.minute > 59 || r.second > 60 {
		return false
	}
	return r.day <= 28 || time.Date(r.year, time.Month(r.month), r.day, 0, 0, 0, 0, time.UTC).Day() == r.day
}

const logFormBytes = 26

// readLogForm is the fast path for 10/Feb/2012:16:42:07 -0500.
func (r *reading) readLogForm(t []byte) bool {
	if len(t) != logFormBytes || t[2] != '/' || t[6] != '/' || t[11] != ':' || t[14] != ':' || t[17] != ':' || t[20] != ' ' {
		return false
	}
	*r = reading{
		day: digits(t[0:2]), month: monthNumber(t[3:6]), year: digits(t[7:11]),
		hour: digits(t[12:14]), minute: digits(t[15:17]), second: digits(t[18:20]),
	}
	return r.readOffset(t[21:]) == 5
}

// readISO is the fast path for RFC 3339 and SQL times.
func (r *reading) readISO(t []byte) bool {
	if len(t) < 19 || t[4] != '-' || t[7] != '-' || t[10] != 'T' && t[10] != ' ' || t[13] != ':' || t[16] != ':' {
		return false
	}
	*r = reading{
		year: digits(t[0:4]), month: digits(t[5:7]), day: digits(t[8:10]),
		hour: digits(t[11:13]), minute: digits(t[14:16]), second: digits(t[17:19]),
	}
	rest := t[19:]
	if len(rest) > 1 && rest[0] == '.' {
		rest = rest[1+digitRun(rest[1:]):]
	}
	r.hasOffset = string(rest) == "Z"
	return r.hasOffset || r.readOffset(rest) == len(rest)
}

// readOffset reads +08:00, +0800, +08 or +8, and returns its length, or 0.
func (r *reading) readOffset(t []byte) int {
	if len(t) < 2 || t[0] != '+' && t[0] != '-' {
		return 0
	}
	end := 1 + digitRun(t[1:])
	var hours, minutes int
	switch {
	case end == 5:
		hours, minutes = digits(t[1:3]), digits(t[3:5])
	case end != 2 && end != 3:
		return 0
	case len(t) >= end+3 && t[end] == ':':
		hours, minutes = digits(t[1:end]), digits(t[end+1:end+3])
		end += 3
	default:
		hours = digits(t[1:end])
	}
	if hours > 23 || minutes < 0 || minutes > 59 {
		return 0
	}
	r.offset, r.hasOffset = hours*3600+minutes*60, true
	if t[0] == '-' {
		r.offset = -r.offset
	}
	return end
}

// readCompact reads 20260701, 202607011030, 20260701103000 and 20260701103000123.
// As Unix times these would lie decades or centuries from now.
func (r *reading) readCompact(t []byte) bool {
	t = t[:digitRun(t)]
	if len(t) != 8 && len(t) != 12 && len(t) != 14 && len(t) != 17 {
		return false
	}
	*r = reading{year: digits(t[0:4]), month: digits(t[4:6]), day: digits(t[6:8])}
	if len(t) >= 12 {
		r.readCompactClock(t[8:min(len(t), 14)])
	}
	return r.year >= 1900 && r.year < 2100
}

func (r *reading) readCompactClock(t []byte) {
	r.hour, r.minute, r.second = digits(t[0:2]), digits(t[2:4]), digits(t[4:])
}

// parseUnix tells seconds, milliseconds, microseconds and nanoseconds apart by
// the number of digits, which works from 1973 to 2286.
func parseUnix(t []byte) (int64, error) {
	whole := t[:digitRun(t)]
	if bytes.ContainsAny(t, "eE") {
		f, err := strconv.ParseFloat(string(t), 64)
		if err != nil {
			return 0, errRange
		}
		whole = strconv.AppendFloat(nil, f, 'f', 0, 64)
	}
	if len(whole) == 5 {
		return 0, errors.New("it looks like a spreadsheet's day number; format the column as dates, or give the workbook itself")
	}
	if len(whole) < 9 || len(whole) > 19 || len(whole)%3 == 2 {
		return 0, errors.New("as a Unix time it is not between 1973 and 2286; --time-format %s reads it as seconds")
	}
	return int64(digits(whole[:9+len(whole)%3])), nil
}

// IsNumber reports whether text is an unsigned decimal number, such as a Unix time.
func IsNumber(text []byte) bool {
	n := digitRun(text)
	if n == 0 {
		return false
	}
	rest := text[n:]
	if len(rest) > 0 && (rest[0] == '.' || rest[0] == ',') {
		rest = rest[1+digitRun(rest[1:]):]
	}
	if len(rest) > 1 && rest[0]|0x20 == 'e' {
		rest = bytes.TrimPrefix(rest[1:], []byte("+"))
		rest = rest[digitRun(rest):]
	}
	return len(rest) == 0
}

// digits returns the value of a short run of digits, or -1 if t holds anything else.
func digits(t []byte) int {
	n := 0
	for _, c := range t {
		if c-'0' > 9 {
			return -1
		}
		n = n*10 + int(c-'0')
	}
	return n
}

func digitRun(t []byte) int {
	n := 0
	for n < len(t) && t[n]-'0' <= 9 {
		n++
	}
	return n
}

// monthNumber returns the month with this three-letter name in any case, or 0.
func monthNumber(name []byte) int {
	const names = "janfebmaraprmayjunjulaugsepoctnovdec"
	a, b, c := name[0]|0x20, name[1]|0x20, name[2]|0x20
	for i := 0; i < len(names); i += 3 {
		if names[i] == a && names[i+1] == b && names[i+2] == c {
			return i/3 + 1
		}
	}
	return 0
}
