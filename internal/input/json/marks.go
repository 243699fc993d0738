package json

import (
	"bytes"
	"math/bits"

	"github.com/uniques-dev/uniques/internal/input/scan"
)

var (
	controlBytes = scan.Class{Bits: 0xe0, Value: 0}
	openingBytes = scan.Class{Bits: 0xdf, Value: '['} // and {
	closingBytes = scan.Class{Bits: 0xdf, Value: ']'} // and }
)

// stringMarks finds and checks the strings of a window of JSON with vector instructions.
type stringMarks struct {
	inside  []uint64 // from each opening quote up to its closing one
	closers []uint64 // the closing quotes
	// escaped has the closing quotes of the strings that hold a backslash. It is empty if none does.
	escaped []uint64

	controls, backslashes []uint64
}

// mark marks a window that starts outside any string. It returns the offset of the first
// bad escape, or of a control character in a string, or else the window's length.
func (m *stringMarks) mark(window []byte) (sound int) {
	sound = len(window)
	m.closers = scan.Mark(m.closers, window, scan.Byte('"'))
	m.controls = scan.Mark(m.controls, window, controlBytes)
	m.escaped = m.escaped[:0]
	hasEscapes := bytes.IndexByte(window, '\\') >= 0
	if hasEscapes {
		sound = m.dropEscapedQuotes(window)
	}
	m.inside = scan.Between(m.inside, m.closers)
	closers, controls := m.closers[:len(m.inside)], m.controls[:len(m.inside)]
	for i, inside := range m.inside {
		closers[i] &^= inside
		if bad := controls[i] & inside; bad != 0 {
			sound = min(sound, scan.First(i, bad))
		}
	}
	if hasEscapes {
		var sum, carry uint64
		for i, inside := range m.inside {
			// Adding a bit to a run of ones carries to the bit after the run.
			sum, carry = bits.Add64(inside, m.backslashes[i]&inside, carry)
			m.escaped = append(m.escaped, sum&closers[i])
			if bad := m.backslashes[i] &^ inside; bad != 0 {
				sound = min(sound, scan.First(i, bad))
			}
		}
	}
	return sound
}

// dropEscapedQuotes takes each \" out of the quotes. It returns the offset of the first bad escape, or the window's length.
func (m *stringMarks) dropEscapedQuotes(window []byte) int {
	m.backslashes = scan.Mark(m.backslashes, window, scan.Byte('\\'))
	var carry uint64 // 1 if the mask before ended with an escape's backslash
	for i, left := range m.backslashes {
		escaped := carry
		carry = 0
		for left &^= escaped; left != 0; {
			if at := scan.First(i, left); scanEscape(window, at) < 0 {
				m.closers[i] &^= escaped
				return at
			}
			lowest := left & -left
			escaped, carry = escaped|lowest<<1, lowest>>63
			left &^= lowest | lowest<<1
		}
		m.closers[i] &^= escaped
	}
	return len(window)
}

// isEscaped reports whether the string that closes at an offset holds a backslash.
func (m *stringMarks) isEscaped(closer int) bool {
	return closer>>6 < len(m.escaped) && m.escaped[closer>>6]>>(closer&63)&1 != 0
}
