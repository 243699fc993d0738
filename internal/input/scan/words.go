package scan

import (
	"encoding/binary"
	"math/bits"
)

// These search eight bytes at a time. Within a few dozen bytes that beats a call of bytes.IndexByte.

const Ones, Tops = 0x0101010101010101, 0x8080808080808080

// FirstZero has its lowest set bit in the first zero byte of word.
func FirstZero(word uint64) uint64 { return (word - Ones) &^ word & Tops }

// IndexNear returns the offset of the first c, or -1.
func IndexNear(text []byte, c byte) int {
	at := 0
	for ; at+8 <= len(text); at += 8 {
		if found := FirstZero(binary.LittleEndian.Uint64(text[at:]) ^ uint64(c)*Ones); found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	if at < len(text) && at+8 <= cap(text) { // the bytes past the end are ours, if not wanted
		if at += bits.TrailingZeros64(FirstZero(binary.LittleEndian.Uint64(text[at:at+8])^uint64(c)*Ones)) / 8; at < len(text) {
			return at
		}
		return -1
	}
	for ; at < len(text); at++ {
		if text[at] == c {
			return at
		}
	}
	return -1
}

// ScanQuoted returns the offset of the first quote or backslash, or the length, and whether it is a backslash.
func ScanQuoted(text []byte) (at int, escaped bool) {
	for ; at+8 <= len(text); at += 8 {
		word := binary.LittleEndian.Uint64(text[at:])
		if found := FirstZero(word^'"'*Ones) | FirstZero(word^'\\'*Ones); found != 0 {
			at += bits.TrailingZeros64(found) / 8
			return at, text[at] == '\\'
		}
	}
	for at < len(text) && text[at] != '"' && text[at] != '\\' {
		at++
	}
	return at, at < len(text) && text[at] == '\\'
}

// Literal is text that is looked for over and over.
type Literal struct {
	Text         string
	words, masks [2]uint64 // of its first 16 bytes
}

func NewLiteral(text []byte) Literal {
	l := Literal{Text: string(text)}
	for i, c := range text[:min(len(text), 16)] {
		l.words[i/8] |= uint64(c) << (i % 8 * 8)
		l.masks[i/8] |= 0xff << (i % 8 * 8)
	}
	return l
}

// Starts reports whether data, which is at least as long, starts with the literal.
func (l *Literal) Starts(data []byte) bool {
	if len(l.Text) > 16 || cap(data) < 16 {
		return string(data[:len(l.Text)]) == l.Text
	}
	data = data[:16]
	return binary.LittleEndian.Uint64(data)&l.masks[0] == l.words[0] && binary.LittleEndian.Uint64(data[8:])&l.masks[1] == l.words[1]
}
