// Package idset holds exact sets of any kind of id, for exact streams, lists and campaigns. Its [Dictionary] also
// serves seen filters and decks.
//
// Each id has a number, its ordinal. A set of ordinals is stored in chunks of 2^20, each a
// Roaring bitmap or a list of gaps, and is worked on one chunk at a time. So memory
// does not depend on a set's size, and a lookup or a page reads only what it needs.
package idset

import (
	"iter"
	"math/bits"
	"sync"
)

const (
	// ChunkBits is how many low bits of an ordinal are its offset in its chunk.
	ChunkBits  = 20
	offsetMask = 1<<ChunkBits - 1

	// A chunk has as many parts as a Roaring bitmap of it has containers.
	partCount = 1 << (ChunkBits - 16)
	partWords = 1 << 16 / 64
)

// Offset returns an ordinal's place in its chunk.
func Offset(ordinal uint64) uint32 { return uint32(ordinal & offsetMask) }

type part = [partWords]uint64

// Chunk is the members of one chunk as plain bits, which is the quickest form to
// unite many sets in. Only the parts that were used cost time.
type Chunk struct {
	parts [partCount]part
	used  uint16 // a bit for each part that may not be empty
}

var chunks = sync.Pool{New: func() any { return new(Chunk) }}

// NewChunk returns an empty chunk. Release it when done.
func NewChunk() *Chunk { return chunks.Get().(*Chunk) }

// Release lets the chunk's memory be used again.
func (c *Chunk) Release() {
	c.Clear()
	chunks.Put(c)
}

func eachPart(used uint16) iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; used != 0 && yield(bits.TrailingZeros16(used)%partCount); used &= used - 1 {
		}
	}
}

// Clear removes all members.
func (c *Chunk) Clear() {
	for i := range eachPart(c.used) {
		c.parts[i] = part{}
	}
	c.used = 0
}

// Add adds an offset below 2^20.
func (c *Chunk) Add(offset uint32) {
	c.parts[offset>>16%partCount][offset/64%partWords] |= 1 << (offset % 64)
	c.used |= 1 << (offset >> 16 % partCount)
}

// Has reports whether an offset is a member.
func (c *Chunk) Has(offset uint32) bool {
	return c.parts[offset>>16%partCount][offset/64%partWords]>>(offset%64)&1 != 0
}

// Count returns the number of members.
func (c *Chunk) Count() (n int64) {
	for i := range eachPart(c.used) {
		for words := c.parts[i][:]; len(words) >= 4; words = words[4:] {
			n += int64(bits.OnesCount64(words[0]) + bits.OnesCount64(words[1]) + bits.OnesCount64(words[2]) + bits.OnesCount64(words[3]))
		}
	}
	return n
}

// From yields the members from an offset on, in order.
func (c *Chunk) From(first uint32) iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for i := range eachPart(c.used >> (first >> 16) << (first >> 16)) {
			for w, word := range &c.parts[i] {
				for ; word != 0; word &= word - 1 {
					if offset := uint32(i<<16 + w*64 + bits.TrailingZeros64(word)); offset >= first && !yield(offset) {
						return
					}
				}
			}
		}
	}
}

func (c *Chunk) or(other *Chunk) {
	for i := range eachPart(other.used) {
		for ours, theirs := c.parts[i][:], other.parts[i][:]; len(ours) >= 4 && len(theirs) >= 4; ours, theirs = ours[4:], theirs[4:] {
			ours[0] |= theirs[0]
			ours[1] |= theirs[1]
			ours[2] |= theirs[2]
			ours[3] |= theirs[3]
		}
	}
	c.used |= other.used
}

// Remove takes out the members of other, and returns how many there were.
func (c *Chunk) Remove(other *Chunk) (removed int64) {
	for i := range eachPart(c.used & other.used) {
		ours := &c.parts[i]
		for w, word := range &other.parts[i] {
			removed += int64(bits.OnesCount64(ours[w] & word))
			ours[w] &^= word
		}
	}
	return removed
}

// RemoveAll takes out ordinals of this chunk.
func (c *Chunk) RemoveAll(ordinals []uint64) {
	for _, ordinal := range ordinals {
		c.remove(Offset(ordinal))
	}
}

func (c *Chunk) remove(offset uint32) {
	c.parts[offset>>16%partCount][offset/64%partWords] &^= 1 << (offset % 64)
}

// and keeps the members that are in other, or with negate those that are not.
func (c *Chunk) and(other *Chunk, negate bool) {
	var flip uint64
	if negate {
		flip = ^flip
	}
	for i := range eachPart(c.used) {
		for ours, theirs := c.parts[i][:], other.parts[i][:]; len(ours) >= 4 && len(theirs) >= 4; ours, theirs = ours[4:], theirs[4:] {
			ours[0] &= theirs[0] ^ flip
			ours[1] &= theirs[1] ^ flip
			ours[2] &= theirs[2] ^ flip
			ours[3] &= theirs[3] ^ flip
		}
	}
	if !negate {
		c.used &= other.used
	}
}
