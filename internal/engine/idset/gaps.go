package idset

import "errors"

// Gaps are a byte for each member: how many offsets were passed over since the one before.
// The byte longGap passes over that many, and is no member. So 3, 4 and 300 are 3, 0, 255, 40.
//
// Where 1 offset in 100 is a member they take 1.08 bytes each, against 2 in Roaring.
const longGap = 255

// maxGapMembers is where Roaring turns to plain bits, which are several times quicker to read.
const maxGapMembers = partCount * maxArrayMembers

// appendGaps takes offsets that rise.
func appendGaps(dst []byte, offsets []uint32) []byte {
	next := uint32(0)
	for _, offset := range offsets {
		for ; offset-next >= longGap; next += longGap {
			dst = append(dst, longGap)
		}
		dst, next = append(dst, byte(offset-next)), offset+1
	}
	return dst
}

// appendOffsetsOfGaps undoes appendGaps.
func appendOffsetsOfGaps(dst []uint32, gaps []byte) []uint32 {
	next := uint32(0)
	for _, gap := range gaps {
		next += uint32(gap)
		if gap != longGap {
			dst, next = append(dst, next), next+1
		}
	}
	return dst
}

var errGaps = errors.New("its gaps lead past the end of a chunk")

func (c *Chunk) addGaps(gaps []byte) error {
	if len(gaps) > 1<<ChunkBits {
		return errGaps
	}
	left, next := addFirstGaps(&c.parts, gaps)
	for _, gap := range gaps[len(gaps)-left:] {
		// Long gaps cannot be predicted, so this takes no branch on them.
		at, isMember := next+uint(gap), (uint(gap)+1)>>8^1
		c.parts[at>>16%partCount][at/64%partWords] |= uint64(isMember) << (at % 64)
		next += uint(gap) + isMember
	}
	c.used |= 1<<min((next+1<<16-1)>>16, partCount) - 1
	if next > 1<<ChunkBits {
		return errGaps
	}
	return nil
}
