package idrule

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Trim removes what is never part of a value: space of any kind and invisible marks around it.
func Trim(value []byte) []byte {
	if len(value) == 0 || int8(value[0]) <= ' ' || int8(value[len(value)-1]) <= ' ' {
		value = trimSlowly(value)
	}
	return value
}

func trimSlowly(value []byte) []byte {
	return bytes.TrimFunc(value, func(r rune) bool { return unicode.IsSpace(r) || IsInvisible(r) })
}

// IsInvisible reports whether a character only steers how text is laid out: a soft hyphen, a
// zero-width space or joiner, a mark of direction, or a byte-order mark. Unicode's other format
// characters can be seen, as the tags that make up a flag can.
func IsInvisible(r rune) bool {
	if r > 0x206f {
		return r == 0xfeff
	}
	return r == 0xad || r == 0x61c || r == 0x180e || r >= 0x200b && r <= 0x200f || r >= 0x202a && r <= 0x202e || r >= 0x2060
}

// IsASCII reports whether text has no byte past 127.
func IsASCII(text []byte) bool {
	var all byte
	for _, c := range text {
		all |= c
	}
	return all < utf8.RuneSelf
}

// Lower appends an id in lower case to scratch, and returns it. It keeps bytes that are
// not UTF-8, where bytes.ToLower would make them all alike.
func Lower(id []byte, scratch *[]byte) []byte {
	out, start := *scratch, len(*scratch)
	for len(id) > 0 {
		c, size := id[0], 1
		if c-'A' < 26 {
			out = append(out, c|0x20)
		} else if c < utf8.RuneSelf {
			out = append(out, c)
		} else if r, n := utf8.DecodeRune(id); n == 1 {
			out = append(out, c)
		} else {
			out, size = utf8.AppendRune(out, unicode.ToLower(r)), n
		}
		id = id[size:]
	}
	*scratch = out
	return out[start:]
}

// NFKC returns an id in Unicode's compatibility form, less its invisible marks.
// Full-width letters become ordinary ones, and a letter and its accent become one character.
func NFKC(id []byte, scratch *[]byte) []byte {
	if IsASCII(id) {
		return id
	}
	// The marks go first, since one may stand between a letter and its accent.
	if bytes.ContainsFunc(id, IsInvisible) {
		start := len(*scratch)
		for len(id) > 0 {
			r, n := utf8.DecodeRune(id)
			if !IsInvisible(r) {
				*scratch = append(*scratch, id[:n]...)
			}
			id = id[n:]
		}
		id = (*scratch)[start:]
	}
	if norm.NFKC.QuickSpan(id) < len(id) {
		id = norm.NFKC.Bytes(id)
	}
	return Trim(id)
}
