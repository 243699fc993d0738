package idset

import (
	"encoding/binary"
	"math/bits"
)

// Each of these adds one Roaring container, and returns its length, or 0 if it is not valid.

func addArray(p *part, data []byte, members int) int {
	if len(data) < 2*members {
		return 0
	}
	done := 0
	if members > 8 {
		done = (members - 1) &^ 7
		if !addRising(p, data[:2*done+2]) {
			return 0
		}
	}
	if !addRisingPortably(p, data[2*done:2*members]) {
		return 0
	}
	return 2 * members
}

// addRisingPortably adds 16-bit members, and reports whether each is below the next.
func addRisingPortably(p *part, data []byte) bool {
	last, falls := -1, 0
	for ; len(data) >= 2; data = data[2:] {
		member := binary.LittleEndian.Uint16(data)
		p[member/64] |= 1 << (member % 64)
		falls, last = falls|(int(member)-last-1), int(member)
	}
	return falls >= 0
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
