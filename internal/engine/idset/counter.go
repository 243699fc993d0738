package idset

import "math/bits"

// Counter counts how many sets each offset of a chunk is in. The counts are binary numbers, with a chunk for each
// digit, so one word's work adds 64 of them. A last chunk has the offsets whose counts outgrew the digits.
type Counter struct{ digits []*Chunk }

// NewCounter returns a counter that is exact up to a count. Release it when done.
func NewCounter(most int) *Counter {
	c := &Counter{digits: make([]*Chunk, bits.Len(uint(most))+1)}
	for i := range c.digits {
		c.digits[i] = NewChunk()
	}
	return c
}

// Release lets the counter's memory be used again.
func (c *Counter) Release() {
	for _, digit := range c.digits {
		digit.Release()
	}
}

// AddOne counts one offset.
func (c *Counter) AddOne(offset uint32) {
	at := 0
	for ; at < len(c.digits)-1 && c.digits[at].Has(offset); at++ {
		c.digits[at].RemoveAll([]uint64{uint64(offset)})
	}
	c.digits[at].Add(offset)
}

// Take counts the members of a chunk, and leaves it empty.
func (c *Counter) Take(members *Chunk) { c.addAt(0, members) }

// Absorb adds the counts of a counter of the same size, and leaves it empty.
func (c *Counter) Absorb(other *Counter) {
	for at, digit := range other.digits {
		c.addAt(at, digit)
	}
}

func (c *Counter) addAt(first int, carry *Chunk) {
	last := len(c.digits) - 1
	for _, digit := range c.digits[first:last] {
		digit.used |= carry.used
		for i := range eachPart(carry.used) {
			var carried uint64
			ours, theirs := &digit.parts[i], &carry.parts[i]
			for w := range ours {
				ours[w], theirs[w] = ours[w]^theirs[w], ours[w]&theirs[w]
				carried |= theirs[w]
			}
			if carried == 0 {
				carry.used &^= 1 << i
			}
		}
	}
	c.digits[last].or(carry)
	carry.Clear()
}

// AtLeast adds to a chunk the offsets that were counted n times or more, where n is from 1 to the counter's most.
func (c *Counter) AtLeast(n int, into *Chunk) {
	// From n's lowest 1 upwards, a count keeps up with n if it has each 1 of n's, or any 1 where n has a 0.
	enough, lowest := NewChunk(), bits.TrailingZeros(uint(n))
	defer enough.Release()
	for at := lowest; at < len(c.digits); at++ {
		if at > lowest && n>>at&1 == 1 {
			enough.and(c.digits[at], false)
		} else {
			enough.or(c.digits[at])
		}
	}
	into.or(enough)
}
