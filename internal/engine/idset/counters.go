package idset

import (
	"context"
	"math/bits"
)

// counters has a number for each offset of a chunk, such as the days on which that id came. They are bit-sliced:
// the first chunk has the lowest bit of every number, the second the next bit, and so on. So one operation on a
// word adds or compares the numbers of 64 ids.
//
//	offset    0 1 2 3
//	chunk 0   1 0 1 0
//	chunk 1   0 1 1 0
//	number    1 2 3 0
type counters []*Chunk

// newCounters returns zeros that can count up to most. Release them when done.
func newCounters(most int) counters {
	c := make(counters, bits.Len(uint(most)))
	for bit := range c {
		c[bit] = NewChunk()
	}
	return c
}

func (c counters) release() {
	for _, slice := range c {
		slice.Release()
	}
}

// used returns the parts in which a number may be above 0.
func (c counters) used() (used uint16) {
	for _, slice := range c {
		used |= slice.used
	}
	return used
}

// countSets returns in how many of the sets each offset of a chunk is.
//
// To add a set and carry through every bit would cost a pass for each bit. Instead an addend waits at its bit for a
// second one, and a full adder takes both at once. Each bit then works half as often as the one below, which comes
// to one pass for each set in all.
func countSets(ctx context.Context, sets []Set, chunk uint64) (counters, error) {
	c := newCounters(len(sets))
	waiting := make([]*Chunk, len(c))
	add := func(bit int, addend *Chunk) {
		for ; waiting[bit] != nil; bit++ {
			c[bit].addTwo(waiting[bit], addend)
			waiting[bit].Release()
			waiting[bit] = nil
		}
		waiting[bit] = addend
	}
	for _, set := range sets {
		members := NewChunk()
		if err := set.Load(ctx, chunk, members); err != nil {
			return nil, err
		}
		add(0, members)
	}
	carry := NewChunk()
	defer carry.Release()
	for bit, addend := range waiting {
		if addend == nil {
			addend = NewChunk()
		}
		c[bit].addTwo(addend, carry)
		addend.Release()
	}
	return c, nil
}

// addTwo is a full adder for each offset. It leaves the low bit of the sum in c, and the carry in b.
func (c *Chunk) addTwo(a, b *Chunk) {
	used := a.used | b.used
	c.used, b.used = c.used|used, 0
	for i := range eachPart(used) {
		sums, as, bs := &c.parts[i], &a.parts[i], &b.parts[i]
		var carried uint64
		for w := 0; w < partWords-1; w += 2 {
			sums[w], bs[w] = fullAdder(sums[w], as[w], bs[w])
			sums[w+1], bs[w+1] = fullAdder(sums[w+1], as[w+1], bs[w+1])
			carried |= bs[w] | bs[w+1]
		}
		if carried != 0 {
			b.used |= 1 << i
		}
	}
}

func fullAdder(a, b, c uint64) (sum, carry uint64) {
	odd := a ^ b
	return odd ^ c, a&b | odd&c
}

// atLeast puts the offsets whose number is n or more in an empty chunk. n is from 1.
func (c counters) atLeast(n int, into *Chunk) {
	if n>>len(c) != 0 {
		return
	}
	// The comparison goes from the lowest bit up. Where n has a 1, a number needs it too. Where n has a 0, a 1 is enough.
	lowest := bits.TrailingZeros(uint(n))
	into.or(c[lowest])
	for bit := lowest + 1; bit < len(c); bit++ {
		if n>>bit&1 == 1 {
			into.and(c[bit], false)
		} else {
			into.or(c[bit])
		}
	}
}

// tally adds to byNumber how many offsets have each number. The entry for 0 is of no use.
func (c counters) tally(byNumber []int64) {
	// The offsets of a part are split by their highest bit, each half by the next bit, and so on.
	halves := make([][2]part, len(c)+1)
	var split func(i, bit, number int, offsets *part, size int)
	split = func(i, bit, number int, offsets *part, size int) {
		switch {
		case size == 0:
		case bit < 0:
			byNumber[number] += int64(size)
		case c[bit].used>>i&1 == 0:
			split(i, bit-1, number, offsets, size)
		default:
			without, with, slice, n := &halves[bit][0], &halves[bit][1], &c[bit].parts[i], 0
			for w, word := range offsets {
				without[w], with[w] = word&^slice[w], word&slice[w]
				n += bits.OnesCount64(word & slice[w])
			}
			split(i, bit-1, number, without, size-n)
			split(i, bit-1, number|1<<bit, with, n)
		}
	}
	all := &halves[len(c)][0]
	for w := range all {
		all[w] = ^uint64(0)
	}
	for i := range eachPart(c.used()) {
		split(i, len(c)-1, 0, all, 64*partWords)
	}
}

// extendRuns adds 1 to the numbers of the members, and makes all others 0.
func (c counters) extendRuns(members *Chunk) {
	for i := range eachPart(c.used() | members.used) {
		present := &members.parts[i]
		carry := *present
		for _, slice := range c {
			words := &slice.parts[i]
			for w, word := range words {
				words[w] = (word ^ carry[w]) & present[w]
				carry[w] &= word
			}
		}
	}
	for _, slice := range c {
		slice.used = members.used
	}
}
