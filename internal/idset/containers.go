package idset

import (
	"encoding/binary"
	"math/bits"
	"unsafe"
)

// Each of these adds one Roaring container, and returns its length, or 0 if it is not valid.

// bitOf spares a shift by a variable count, which is slow on amd64.
var bitOf = [8]uint8{1, 2, 4, 8, 16, 32, 64, 128}

// byteOrder is what to flip in a bit's byte offset to find it in a word of this machine.
var byteOrder = uint16(binary.NativeEndian.Uint16([]byte{0, 1})&1) * 7

func addArray(p *part, data []byte, members int) int {
	if len(data) < 2*members {
		return 0
	}
	// Setting bits by the byte makes neighbours wait for each other less often than by the word.
	bytes, flip := (*[8 * partWords]uint8)(unsafe.Pointer(p)), byteOrder
	rest, last, falls := data[:2*members], -1, 0
	for ; len(rest) >= 8; rest = rest[8:] {
		a, b := binary.LittleEndian.Uint16(rest), binary.LittleEndian.Uint16(rest[2:])
		c, d := binary.LittleEndian.Uint16(rest[4:]), binary.LittleEndian.Uint16(rest[6:])
		bytes[(a/8^flip)%8192] |= bitOf[a%8]
		bytes[(b/8^flip)%8192] |= bitOf[b%8]
		bytes[(c/8^flip)%8192] |= bitOf[c%8]
		bytes[(d/8^flip)%8192] |= bitOf[d%8]
		// Each difference is negative if the members rise.
		falls |= ^((last - int(a)) & (int(a) - int(b)) & (int(b) - int(c)) & (int(c) - int(d)))
		last = int(d)
	}
	for ; len(rest) >= 2; rest = rest[2:] {
		a := binary.LittleEndian.Uint16(rest)
		p[a/64] |= 1 << (a % 64)
		falls, last = falls|^(last-int(a)), int(a)
	}
	if falls < 0 {
		return 0
	}
	return 2 * members
}

func addBits(p *part, data []byte, members int) int {
	if len(data) < 8*partWords {
		return 0
	}
	source := (*[8 * partWords]byte)(data)
	for w := range p {
		word := binary.LittleEndian.Uint64(source[8*w:])
		p[w] |= word
		members -= bits.OnesCount64(word)
	}
	if members != 0 {
		return 0
	}
	return 8 * partWords
}

func addRuns(p *part, data []byte, members int) int {
	if len(data) < 2 {
		return 0
	}
	size, end := 2+4*int(binary.LittleEndian.Uint16(data)), 0
	if len(data) < size {
		return 0
	}
	for runs := data[2:size]; len(runs) > 0; runs = runs[4:] {
		start, length := int(binary.LittleEndian.Uint16(runs)), int(binary.LittleEndian.Uint16(runs[2:]))+1
		if start < end || start+length > 1<<16 {
			return 0
		}
		for end, members = start+length, members-length; start < end; {
			n := min(64-start%64, end-start)
			p[start/64] |= ^uint64(0) >> (64 - n) << (start % 64)
			start += n
		}
	}
	if members != 0 {
		return 0
	}
	return size
}
