package idset

import (
	"context"
	"math/bits"
)

// Counters has a number for each offset of a chunk, such as the days on which that id came. They are bit-sliced:
// the first chunk has the lowest bit of every number, the second the next bit, and so on. So one operation on a
// word adds or compares the numbers of 64 ids.
//
//	offset    0 1 2 3
//	chunk 0   1 0 1 0
//	chunk 1   0 1 1 0
//	number    1 2 3 0
type Counters []*Chunk

// NewCounters returns zeros that count exactly up to most. A last bit stays set once a number has outgrown the others.
func NewCounters(most int) Counters { return newCounters(2 * most) }

// newCounters is for numbers that cannot pass most.
func newCounters(most int) Counters {
	c := make(Counters, bits.Len(uint(most)))
	for bit := range c {
		c[bit] = NewChunk()
	}
	return c
}

// Release lets the memory be used again.
func (c Counters) Release() {
	for _, slice := range c {
		slice.Release()
	}
}

// used returns the parts in which a number may be above 0.
func (c Counters) used() (used uint16) {
	for _, slice := range c {
		used |= slice.used
	}
	return used
}

// AddEach counts some offsets. One that is there twice counts twice.
func (c Counters) AddEach(offsets []uint32) {
	for _, offset := range offsets {
		bit := 0
		for ; bit < len(c)-1 && c[bit].Has(offset); bit++ {
			c[bit].remove(offset)
		}
		c[bit].Add(offset)
	}
}

// Take counts the members of a chunk, and leaves it empty.
func (c Counters) Take(members *Chunk) { c.addAt(0, members) }

// Absorb adds the numbers of counters of the same size, and leaves those at zero.
func (c Counters) Absorb(other Counters) {
	for bit, slice := range other {
		c.addAt(bit, slice)
	}
}

func (c Counters) addAt(first int, carry *Chunk) {
	if carry.used == 0 {
		return
	}
	zeros := NewChunk()
	defer zeros.Release()
	last := len(c) - 1
	for _, slice := range c[first:last] {
		slice.addTwo(zeros, carry)
	}
	c[last].or(carry)
	carry.Clear()
}

// countSets returns in how many of the sets each offset of a chunk is.
//
// To add a set and carry through every bit would cost a pass for each bit. Instead an addend waits at its bit for a
// second one, and a full adder takes both at once. Each bit then works half as often as the one below, which comes
// to one pass for each set in all.
func countSets(ctx context.Context, sets []Set, chunk uint64) (Counters, error) {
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

// AtLeast adds to a chunk the offsets whose number is n or more. n is from 1.
func (c Counters) AtLeast(n int, into *Chunk) {
	if n>>len(c) != 0 {
		return
	}
	enough := NewChunk()
	defer enough.Release()
	defer into.or(enough)
	// The comparison goes from the lowest bit up. Where n has a 1, a number needs it too. Where n has a 0, a 1 is enough.
	lowest := bits.TrailingZeros(uint(n))
	enough.or(c[lowest])
	for bit := lowest + 1; bit < len(c); bit++ {
		if n>>bit&1 == 1 {
			enough.and(c[bit], false)
		} else {
			enough.or(c[bit])
		}
	}
}

// tally adds to byNumber how many offsets have each number. The entry for 0 is of no use.
func (c Counters) tally(byNumber []int64) {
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
func (c Counters) extendRuns(members *Chunk) {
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
