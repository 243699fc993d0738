package json

import (
	"math/bits"

	"github.com/uniques-dev/uniques/internal/input/scan"
)

// walker is the scanner's fast path. It accepts the same JSON and notes the same values, but
// never reads the inside of a string: it jumps to the next of the window's closing quotes.
// What it cannot read, the scanner reads again to say why.
type walker struct {
	scanner
	stringMarks
	flowing bool // a line ending is space

	window scan.Window
	data   []byte   // all that is left of the chunk where the window starts
	text   []byte   // a copy of the window as far as its strings are sound, and then padding
	faulty bool     // text stops short of the window's end
	ends   []uint16 // the offsets of the closing quotes, and then that of the padding
	next   int      // the first of ends that has not been passed
	done   int      // the offset up to which text has been read

	open    [128]container // by depth, up to MaxDepth
	filter  *keyFilter
	members []member // of the last record: those that passed the filter
}

// member is a key that may be a wanted one.
type member struct {
	parent   uint16 // the offset of its object
	keyStart uint16
	keyEnd   uint16 // as an index of ends
}

// container is an object or an array that has not been closed yet.
type container struct {
	start  uint16
	closer byte
}

// padding ends every token, and is long enough for a read of one word.
var padding [16]byte

// forget is for when the marked bytes may have changed.
func (w *walker) forget() { w.data = nil }

// read validates the object or array that starts data, and returns its length, or less than 1.
// The marks of one call serve the next, if that is given the rest of the same data.
func (w *walker) read(data []byte, root *pathNode) int {
	at := len(w.data) - len(data)
	if at < w.done || at >= len(w.text)-len(padding) || &w.data[at] != &data[0] {
		if w.faulty {
			w.window.Shrink()
		}
		at = 0
		w.markWindow(data, root)
	}
	for {
		for int(w.ends[w.next]) < at {
			w.next++
		}
		end, valid := w.validate(at)
		if valid {
			w.done = end
			w.noteMembers(at, root)
			return end - at
		}
		const longestToken = len("false")
		ranOut := end+longestToken >= len(w.text)-len(padding)
		if !ranOut || w.faulty || at == 0 && !w.window.CanGrow(data) {
			w.done = at + 1
			return 0
		}
		at = 0
		w.markWindow(data, root)
	}
}

func (w *walker) markWindow(data []byte, root *pathNode) {
	window := w.window.Next(data)
	sound := w.mark(window)
	// An escape that the window's end cuts in two is no fault.
	w.data, w.faulty = data, sound < len(window)-len(`\u000`)
	w.text = append(append(w.text[:0], window[:sound]...), padding[:]...)
	w.ends = append(scan.Positions(w.ends[:0], scan.Before(w.closers, sound)), uint16(sound))
	w.next, w.done, w.filter = 0, 0, root.filter
	if w.hasEscapedKey(sound) {
		w.filter = &anyKey
	}
	if cap(w.members) < len(w.ends) {
		w.members = make([]member, 0, 2*len(w.ends))
	}
}

// hasEscapedKey reports whether some key holds a backslash, and so could spell any name.
func (w *walker) hasEscapedKey(sound int) bool {
	for i, closers := range w.escaped {
		for ; closers != 0; closers &= closers - 1 {
			if _, c := token(w.text[:sound], 64*i+bits.TrailingZeros64(closers)+1, true); c == ':' {
				return true
			}
		}
	}
	return false
}

// noteMembers finds the wanted fields among the members of the record that starts at an offset.
func (w *walker) noteMembers(start int, root *pathNode) {
	type wantedObject struct {
		start uint16
		path  *pathNode
	}
	var buffer [4]wantedObject
	open := append(buffer[:0], wantedObject{uint16(start), root})
	w.reset()
	for _, m := range w.members {
		for open[len(open)-1].start > m.parent {
			open = open[:len(open)-1]
		}
		parent := open[len(open)-1]
		if parent.start != m.parent {
			continue
		}
		keyEnd := int(w.ends[m.keyEnd])
		path, exact := w.child(parent.path, w.text[m.keyStart:keyEnd], w.isEscaped(keyEnd))
		if path == nil {
			continue
		}
		colon, _ := token(w.text, keyEnd+1, true)
		value, c := token(w.text, colon+1, true)
		if c == '{' {
			open = append(open, wantedObject{uint16(value), path})
		}
		if len(path.slots) > 0 && c == '"' {
			w.note(path, exact, w.data[value:w.ends[m.keyEnd+1]+1])
		} else if len(path.slots) > 0 {
			w.note(path, exact, w.data[value:Skip(w.text, value)])
		}
	}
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
