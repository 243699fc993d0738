// Package hll estimates distinct counts in at most 16 KiB of memory.
//
// A [Sketch] is Redis's HyperLogLog, register for register: the same ids give
// the same registers and the same estimate as PFADD and PFCOUNT, and the binary
// form can be moved to and from Redis with GET and SET. Repeats and arrival
// order never affect the result. Callers sharing a Sketch must lock it.
package hll

import (
	"math/bits"
	"slices"
)

const (
	indexBits = 14
	// Registers is the number of registers in a sketch.
	Registers = 1 << indexBits
	// maxRank is the rank of a hash whose 50 remaining bits are all zero.
	maxRank = 64 - indexBits + 1

	// The sparse table is at most half full, so with 2,048 slots it takes half
	// the memory of the dense array. One more doubling would save nothing.
	minSparseSlots = 4
	maxSparseSlots = 2048
)

// Sketch is a HyperLogLog. The zero value is an empty sketch.
// Copy one with [Sketch.Clone], not by assignment.
type Sketch struct {
	dense *[Registers]uint8
	// sparse is an open-addressed table of index<<8 | rank, used while dense
	// is nil. Zero marks a free slot, since a rank is at least 1.
	sparse []uint32
	used   int
}

// Add records an id.
func (s *Sketch) Add(id []byte) { s.AddHash(Hash(id)) }

// AddString records an id.
func (s *Sketch) AddString(id string) { s.AddHash(Hash([]byte(id))) }

// AddHash records the id whose [Hash] is h.
func (s *Sketch) AddHash(h uint64) {
	// "user:0" hashes to 0x72acd4e5acf77455: its low 14 bits are register 13397,
	// and the next bit is set, so its rank is 1. The guard bit caps the rank at 51.
	index := uint32(h % Registers)
	rank := uint8(bits.TrailingZeros64(h>>indexBits|1<<(maxRank-1)) + 1)
	if s.dense == nil {
		s.raise(index, rank)
	} else if rank > s.dense[index] {
		s.dense[index] = rank
	}
}

// Merge makes s the sketch of the union of s and other.
func (s *Sketch) Merge(other *Sketch) {
	if other.dense == nil {
		s.raiseAll(other.sparse)
		return
	}
	s.makeDense()
	raiseTo(s.dense, other.dense)
}

// Clone returns an independent copy of s.
func (s *Sketch) Clone() *Sketch {
	c := &Sketch{sparse: slices.Clone(s.sparse), used: s.used}
	if s.dense != nil {
		c.dense = new(*s.dense)
	}
	return c
}

// Equal reports whether two sketches have the same registers.
func (s *Sketch) Equal(other *Sketch) bool { return *s.registers() == *other.registers() }

// MemoryBytes returns the memory that the registers take now.
func (s *Sketch) MemoryBytes() int {
	if s.dense != nil {
		return Registers
	}
	return 4 * len(s.sparse)
}

// raise lifts one register to at least rank.
func (s *Sketch) raise(index uint32, rank uint8) {
	if s.dense != nil {
		s.dense[index] = max(s.dense[index], rank)
		return
	}
	entry := index<<8 | uint32(rank)
	if len(s.sparse) > 0 {
		mask := uint32(len(s.sparse) - 1)
		slot := index & mask
		for ; s.sparse[slot] != 0; slot = (slot + 1) & mask {
			if s.sparse[slot]>>8 == index {
				s.sparse[slot] = max(s.sparse[slot], entry)
				return
			}
		}
		if 2*s.used < len(s.sparse) {
			s.sparse[slot] = entry
			s.used++
			return
		}
	}
	s.grow()
	s.raise(index, rank)
}

func (s *Sketch) raiseAll(entries []uint32) {
	for _, entry := range entries {
		if entry != 0 {
			s.raise(entry>>8, uint8(entry))
		}
	}
}

func (s *Sketch) grow() {
	old := s.sparse
	if len(old) == maxSparseSlots {
		s.makeDense()
		return
	}
	s.sparse, s.used = make([]uint32, max(minSparseSlots, 2*len(old))), 0
	s.raiseAll(old)
}

func (s *Sketch) makeDense() { *s = Sketch{dense: s.registers()} }

// registers returns the dense array itself, or a new one made from the sparse table.
func (s *Sketch) registers() *[Registers]uint8 {
	if s.dense != nil {
		return s.dense
	}
	expanded := Sketch{dense: new([Registers]uint8)}
	expanded.raiseAll(s.sparse)
	return expanded.dense
}
