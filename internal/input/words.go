package input

import (
	"encoding/binary"
	"math/bits"
)

// These search eight bytes at a time. Within a few dozen bytes that beats a call of bytes.IndexByte.

const ones, tops = 0x0101010101010101, 0x8080808080808080

// firstZero has its lowest set bit in the first zero byte of word.
func firstZero(word uint64) uint64 { return (word - ones) &^ word & tops }

// indexNear returns the offset of the first c, or -1.
func indexNear(text []byte, c byte) int {
	at := 0
	for ; at+8 <= len(text); at += 8 {
		if found := firstZero(binary.LittleEndian.Uint64(text[at:]) ^ uint64(c)*ones); found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	if at < len(text) && at+8 <= cap(text) { // the bytes past the end are ours, if not wanted
		if at += bits.TrailingZeros64(firstZero(binary.LittleEndian.Uint64(text[at:at+8])^uint64(c)*ones)) / 8; at < len(text) {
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

// scanQuoted returns the offset of the first quote or backslash, or the length, and whether it is a backslash.
func scanQuoted(text []byte) (at int, escaped bool) {
	for ; at+8 <= len(text); at += 8 {
		word := binary.LittleEndian.Uint64(text[at:])
		if found := firstZero(word^'"'*ones) | firstZero(word^'\\'*ones); found != 0 {
			at += bits.TrailingZeros64(found) / 8
			return at, text[at] == '\\'
		}
	}
	for at < len(text) && text[at] != '"' && text[at] != '\\' {
		at++
	}
	return at, at < len(text) && text[at] == '\\'
}

// literal is text that is looked for over and over.
type literal struct {
	text         string
	words, masks [2]uint64 // of its first 16 bytes
}

func newLiteral(text []byte) literal {
	l := literal{text: string(text)}
	for i, c := range text[:min(len(text), 16)] {
		l.words[i/8] |= uint64(c) << (i % 8 * 8)
		l.masks[i/8] |= 0xff << (i % 8 * 8)
	}
	return l
}

// starts reports whether data, which is at least as long, starts with the literal.
func (l *literal) starts(data []byte) bool {
	if len(l.text) > 16 || cap(data) < 16 {
		return string(data[:len(l.text)]) == l.text
	}
	data = data[:16]
	return binary.LittleEndian.Uint64(data)&l.masks[0] == l.words[0] && binary.LittleEndian.Uint64(data[8:])&l.masks[1] == l.words[1]
}
