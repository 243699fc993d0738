package json

import "github.com/uniques-dev/uniques/internal/input/scan"

// flow finds the values of flowing JSON by their brackets alone. Parsers validate them.
type flow struct{ InArray bool }

func (f flow) section() string {
	if f.InArray {
		return "["
	}
	return ""
}

// next returns where the next value lies, and whether its end was seen.
func (f *flow) next(data []byte) (start, end int, whole bool) {
	for ; ; start++ {
		start = skipSpace(data, start)
		if start == len(data) {
			return start, start, false
		}
		if c := data[start]; c == '[' && !f.InArray || c == ']' && f.InArray {
			f.InArray = !f.InArray
		} else if c != ',' {
			break
		}
	}
	depth := 0
	for at := start; at < len(data); at++ {
		switch data[at] {
		case '"':
			// A string ends with its line at the latest, so a lost quote costs little.
			for at++; at < len(data) && data[at] != '"' && data[at] != '\n'; at++ {
				if data[at] == '\\' {
					at++
				}
			}
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth == 0 || at == start {
				return start, at + 1, true
			} else if depth < 0 {
				return start, at, true
			}
		case ',', '\n':
			if depth == 0 {
				return start, at, true
			}
		}
	}
	return start, len(data), false
}

// cutter is the fast path of flow. It counts the brackets that are outside strings.
type cutter struct {
	stringMarks
	window           scan.Window
	opening, closing []uint64
	brackets         []uint16
}

// skipContainers returns the length of some whole objects and arrays at the start of data.
// It also returns how many values flow could find there at the most, which is at most limit.
func (c *cutter) skipContainers(data []byte, inArray bool, limit int) (done, values int) {
	c.window.Shrink()
	for {
		rest := data[done:]
		window := c.window.Next(rest)
		depth, end := 0, 0
		for _, at := range c.findBrackets(window) {
			bracket := window[at]
			if depth == 0 {
				// Bare values of two bytes each could stand between two containers.
				more := 1 + (int(at)-end)/2
				if bracket != '{' && (bracket != '[' || !inArray) || values+more > limit {
					return done + end, values
				}
				values += more
			}
			depth += int(bracket&2) - 1 // that bit is set in the opening ones
			if depth == 0 {
				end = int(at) + 1
			}
		}
		done += end
		if end == 0 && !c.window.CanGrow(rest) {
			return done, values
		}
	}
}

func (c *cutter) findBrackets(window []byte) []uint16 {
	sound := c.mark(window)
	c.opening, c.closing = scan.Mark(c.opening, window, openingBytes), scan.Mark(c.closing, window, closingBytes)
	for i, inside := range c.inside {
		c.opening[i] = (c.opening[i] | c.closing[i]) &^ inside
	}
	c.brackets = scan.Positions(c.brackets[:0], scan.Before(c.opening, sound))
	return c.brackets
}
