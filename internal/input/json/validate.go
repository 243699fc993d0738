package json

import (
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/uniques-dev/uniques/internal/input/scan"
)

// padded is a walker's text, read with no check of the bounds. No token
// goes on past a zero byte, so nothing is read beyond the padding.
type padded struct{ start unsafe.Pointer }

func (p padded) at(i int) byte { return *(*byte)(unsafe.Add(p.start, i)) }

func (p padded) word(i int) uint64 {
	return binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(p.start, i))[:])
}

func (p padded) pair(i int) uint16 {
	return binary.LittleEndian.Uint16((*[2]byte)(unsafe.Add(p.start, i))[:])
}

// closingQuote reads a walker's ends likewise. The last of them leads to the padding, so none after it is read.
func closingQuote(ends unsafe.Pointer, i int) int { return int(*(*uint16)(unsafe.Add(ends, 2*i))) }

// token returns the first byte at or after i that is not among the spaces, and where it is.
func (p padded) token(i int, spaces *uint64) (int, byte) {
	c := p.at(i)
	for c <= ' ' && *spaces>>(c&63)&1 != 0 {
		i++
		c = p.at(i)
	}
	return i, c
}

// digits returns how many of the eight bytes of a word are digits, from its start. Adding
// sets the top bit of a byte past '9', and subtracting that of one before '0'.
func digits(word uint64) int {
	return bits.TrailingZeros64(((word+(0x7f-'9')*scan.Ones)|(word-'0'*scan.Ones)|word)&scan.Tops) / 8
}

// Some text, as little-endian words.
const (
	colonQuote = ':' | '"'<<8
	commaQuote = ',' | '"'<<8
	wordTrue   = 't' | 'r'<<8 | 'u'<<16 | 'e'<<24
	wordNull   = 'n' | 'u'<<8 | 'l'<<16 | 'l'<<24
	wordFalse  = 'f' | 'a'<<8 | 'l'<<16 | 's'<<24 | 'e'<<32
)

// validate checks the grammar of the object or array at an offset, and lists in w.members the keys that
// pass the filter. It returns where the value ends, or where it went wrong. This is most of
// the time that JSON takes, so it is one loop that makes no calls, with a label for each state.
func (w *walker) validate(at int) (end int, valid bool) {
	text, ends, next, filter := padded{unsafe.Pointer(&w.text[0])}, unsafe.Pointer(&w.ends[0]), w.next, w.filter
	spaces := uint64(1<<' ' | 1<<'\t' | 1<<'\r')
	if w.flowing {
		spaces |= 1 << '\n'
	}
	var closer byte // the innermost container's
	depth, c := 0, text.at(at)
	var keyEnd int
	w.members = w.members[:0]

value:
	switch {
	case c == '"':
		at = closingQuote(ends, next) + 1
		next++
	case c|0x20 == '{':
		depth++
		if depth > MaxDepth {
			return at, false
		}
		closer = c + 2 // both brackets stand two before their partners
		w.open[depth&127] = container{uint16(at), closer}
		at, c = text.token(at+1, &spaces)
		if c == closer {
			goto closed
		}
		goto item
	case c > '9':
		word := text.word(at)
		if word<<24 == wordFalse<<24 {
			at++
		} else if uint32(word) != wordTrue && uint32(word) != wordNull {
			return at, false
		}
		at += 4
	default:
		if end := at + digits(text.word(at)); c > '0' && (text.at(end) == ',' || text.at(end) == closer) {
			at = end // a short whole number
			break
		}
		if c == '-' {
			at++
		}
		start := at
		for n := 8; n == 8; at += n {
			n = digits(text.word(at))
		}
		if at == start || text.at(start) == '0' && at > start+1 {
			return at, false
		}
		if text.at(at) == '.' {
			at++
			start = at
			for n := 8; n == 8; at += n {
				n = digits(text.word(at))
			}
		}
		if text.at(at)|0x20 == 'e' && at > start {
			at++
			if text.at(at) == '+' || text.at(at) == '-' {
				at++
			}
			start = at
			for text.at(at)-'0' <= 9 {
				at++
			}
		}
		if at == start {
			return at, false
		}
	}

afterValue:
	c = text.at(at)
	if c == closer {
		goto closed
	}
	if c != ',' {
		at, c = text.token(at, &spaces)
		if c == closer {
			goto closed
		} else if c != ',' {
			return at, false
		}
	}
	at, c = text.token(at+1, &spaces)

item:
	if closer == ']' {
		goto value
	}
	if c != '"' {
		return at, false
	}

key:
	keyEnd = closingQuote(ends, next)
	if filter.mayHave(keyEnd-at-1, text.at(at+1)) {
		w.members = w.members[:len(w.members)+1]
		w.members[len(w.members)-1] = member{w.open[depth&127].start, uint16(at + 1), uint16(next)}
	}
	if text.pair(keyEnd+1) == colonQuote { // the usual member, with no spaces
		at = closingQuote(ends, next+1) + 1
		next += 2
		if text.pair(at) == commaQuote {
			at++
			goto key
		}
		goto afterValue
	}
	next++
	at, c = text.token(keyEnd+1, &spaces)
	if c != ':' {
		return at, false
	}
	at, c = text.token(at+1, &spaces)
	goto value

closed:
	at++
	depth--
	if depth == 0 {
		w.next = next
		return at, true
	}
	closer = w.open[depth&127].closer
	goto afterValue
}
