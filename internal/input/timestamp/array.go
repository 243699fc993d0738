package timestamp

import "bytes"

// IsArray reports whether text is a date as Java's Jackson writes it in JSON: [2026,7,1],
// or with hours, minutes, seconds and nanoseconds, [2026,7,1,10,5,0,250000000].
func IsArray(text []byte) bool {
	var r reading
	return r.readArray(text) && r.valid()
}

func (r *reading) readArray(text []byte) bool {
	const maxBytes = 256 // with room for a line and its indent for each number
	if len(text) < len("[2026,7,1]") || len(text) > maxBytes || text[0] != '[' || text[len(text)-1] != ']' {
		return false
	}
	var numbers [7]int
	count := 0
	for part := range bytes.SplitSeq(text[1:len(text)-1], []byte(",")) {
		part = bytes.TrimSpace(part)
		if count == len(numbers) || len(part) == 0 || len(part) > 9 || digitRun(part) < len(part) || count == 0 && len(part) != 4 {
			return false
		}
		numbers[count] = digits(part)
		count++
	}
	if count < 3 || count == 4 {
		return false
	}
	r.year, r.month, r.day, r.hour, r.minute, r.second = numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], numbers[5]
	return true
}
