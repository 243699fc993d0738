package json

import "github.com/uniques-dev/uniques/internal/input/scan"

// walker is the scanner's fast path. It accepts the same JSON and notes the same values, but
// never reads the inside of a string: it jumps to the next of the window's closing quotes.
// What it cannot read, the scanner reads again to say why.
type walker struct {
	scanner
	stringMarks
	flowing bool // a line ending is space

	window scan.Window
	data   []byte   // all that is left of the chunk where the window starts
	text   []byte   // the window, as far as its strings are sound
	faulty bool     // text stops short of the window's end
	ends   []uint16 // the offsets of the closing quotes, and then len(text)
	next   int      // the first of ends that has not been passed
	done   int      // the offset up to which text has been read
}

// forget is for when the marked bytes may have changed.
func (w *walker) forget() { w.data = nil }

// read validates the object or array that starts data, and returns its length, or less than 1.
// The marks of one call serve the next, if that is given the rest of the same data.
func (w *walker) read(data []byte, root *pathNode) int {
	at := len(w.data) - len(data)
	if at < w.done || at >= len(w.text) || &w.data[at] != &data[0] {
		if w.faulty {
			w.window.Shrink()
		}
		at = 0
		w.markWindow(data)
	}
	for {
		for int(w.ends[w.next]) < at {
			w.next++
		}
		w.reset()
		end, next := w.value(at, w.next, root, 0)
		if end > 0 {
			w.done, w.next = end, next
			return end - at
		}
		if end != scanCut || w.faulty || at == 0 && !w.window.CanGrow(data) {
			w.done = at + 1
			return end
		}
		at = 0
		w.markWindow(data)
	}
}

func (w *walker) markWindow(data []byte) {
	window := w.window.Next(data)
	sound := w.mark(window)
	// An escape that the window's end cuts in two is no fault.
	w.data, w.text, w.faulty = data, window[:sound], sound < len(window)-len(`\u000`)
	w.ends = append(scan.Positions(w.ends[:0], scan.Before(w.closers, sound)), uint16(sound))
	w.next, w.done = 0, 0
}

// peek returns the byte at an offset, or 0 past the end.
func peek(text []byte, at int) byte {
	if uint(at) < uint(len(text)) {
		return text[at]
	}
	return 0
}

// token returns the first byte at or after an offset that is not space, and where it is.
func token(text []byte, at int, flowing bool) (int, byte) {
	for ; uint(at) < uint(len(text)); at++ {
		if c := text[at]; c > ' ' || c != ' ' && c != '\t' && c != '\r' && (c != '\n' || !flowing) {
			return at, c
		}
	}
	return at, 0
}

// value and the methods below take an offset and the index of the next closing
// quote, and return both as they stand after the value. A negative offset is a failure.
func (w *walker) value(at, next int, path *pathNode, depth int) (int, int) {
	switch peek(w.text, at) {
	case '"':
		return int(w.ends[next]) + 1, next + 1
	case '{':
		return w.object(at, next, path, depth+1)
	case '[':
		return w.array(at, next, path, depth+1)
	}
	return scanScalar(w.text, at), next
}

func (w *walker) object(at, next int, path *pathNode, depth int) (int, int) {
	if depth > MaxDepth {
		return scanTooDeep, 0
	}
	text, ends := w.text, w.ends
	var lengths uint64 // of the keys that are worth a look
	if path != nil && len(w.escaped) > 0 {
		lengths = ^uint64(0)
	} else if path != nil {
		lengths = path.keyLengths
	}
	at, c := token(text, at+1, w.flowing)
	if c == '}' {
		return at + 1, next
	}
	for c == '"' {
		keyStart, keyEnd := at+1, int(ends[next])
		next++
		at = keyEnd + 1
		if peek(text, at) != ':' {
			at, c = token(text, at, w.flowing)
			if c != ':' {
				break
			}
		}
		at, c = token(text, at+1, w.flowing)
		switch {
		case lengths>>((keyEnd-keyStart)&63)&1 != 0 && w.mayWant(path, keyStart, keyEnd):
			at, next = w.member(at, next, path, depth, keyStart, keyEnd)
		case c == '"':
			at = int(ends[next]) + 1
			next++
		case c == '{':
			at, next = w.object(at, next, nil, depth+1)
		case c == '[':
			at, next = w.array(at, next, nil, depth+1)
		default:
			at = scanScalar(text, at)
		}
		if peek(text, at) != ',' {
			if at < 0 {
				return at, 0
			}
			at, c = token(text, at, w.flowing)
			if c == '}' {
				return at + 1, next
			} else if c != ',' {
				break
			}
		}
		at, c = token(text, at+1, w.flowing)
	}
	return scanFailure(text, at), 0
}

func (w *walker) mayWant(path *pathNode, keyStart, keyEnd int) bool {
	return path.keyStarts>>(w.text[keyStart]&31)&1 != 0 || w.isEscaped(keyEnd)
}

// member reads the value of a key that may be wanted.
func (w *walker) member(at, next int, path *pathNode, depth, keyStart, keyEnd int) (int, int) {
	child, exact := w.child(path, w.text[keyStart:keyEnd], w.isEscaped(keyEnd))
	return w.noteValue(at, next, child, exact, depth)
}

func (w *walker) noteValue(at, next int, path *pathNode, exact bool, depth int) (int, int) {
	end, next := w.value(at, next, path, depth)
	if path != nil && end > 0 && end <= len(w.text) {
		w.note(path, exact, w.text[at:end])
	}
	return end, next
}

func (w *walker) array(at, next int, path *pathNode, depth int) (int, int) {
	if depth > MaxDepth {
		return scanTooDeep, 0
	}
	text := w.text
	at, c := token(text, at+1, w.flowing)
	if c == ']' {
		return at + 1, next
	}
	for index := 0; ; index++ {
		switch {
		case path != nil:
			at, next = w.noteValue(at, next, path.element(index), true, depth)
		case c == '"':
			at = int(w.ends[next]) + 1
			next++
		default:
			at, next = w.value(at, next, nil, depth)
		}
		if at < 0 {
			return at, 0
		}
		at, c = token(text, at, w.flowing)
		if c == ']' {
			return at + 1, next
		} else if c != ',' {
			return scanFailure(text, at), 0
		}
		at, c = token(text, at+1, w.flowing)
	}
}
