package period

import (
	"slices"
	"strconv"
	"strings"
)

// Length is a whole number of a unit of time, as in 36h, 7d or 3mo.
type Length struct {
	Count int64
	Unit  string
}

// ParseLength reads digits and then one of the given units, which are among s, m, h, d, w and mo.
// Each caller has its own range and so words its own error.
func ParseLength(text string, units ...string) (length Length, ok bool) {
	unit := strings.TrimLeft(text, "0123456789")
	count, err := strconv.ParseUint(strings.TrimSuffix(text, unit), 10, 31)
	return Length{int64(count), unit}, err == nil && slices.Contains(units, unit)
}

// Seconds takes a day as 24 hours. It is 0 for months, which have no one length.
func (l Length) Seconds() int64 {
	return l.Count * map[string]int64{"s": 1, "m": 60, "h": 3600, "d": DaySeconds, "w": 7 * DaySeconds}[l.Unit]
}
