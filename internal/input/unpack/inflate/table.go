package inflate

import (
	"math/bits"
	"sync"
)

// A table is indexed by the next bits of input. A code that is shorter than the
// index fills every slot that starts with it. A longer code is rare: its slot
// links to a subtable, which is indexed by the rest of the longest possible code.
const (
	maxCodeBits = 15

	// With these widths, the slots take 18 KiB of a core's first cache.
	symbolBits   = 12
	distanceBits = 9

	symbolCount   = 288
	distanceCount = 32

	// A subtable holds at least two codes.
	symbolSlots   = 1<<symbolBits + symbolCount/2<<(maxCodeBits-symbolBits)
	distanceSlots = 1<<distanceBits + distanceCount/2<<(maxCodeBits-distanceBits)
)

// codes holds the two tables of a coded block.
type codes struct {
	symbols   [symbolSlots]entry // literals, lengths of matches, and the end of the block
	distances [distanceSlots]entry
}

// An entry says what some bits of input mean. In the table of symbols, a literal
// shares its entry with the literal or length after it, if both codes fit in the
// index. That saves a look-up, and a branch that the processor cannot predict.
//
//	bits  0-5   how many bits to consume: the codes, and the extra bits that are added to a base
//	bit   6     noMatch
//	bit   7     unusual
//	bits  8-13  how many of those bits are codes
//	bits 14-15  how many literals there are
//	bits 16-23  the first literal       | or the base of a distance,
//	bits 24-31  the second literal, or  | or the start of a subtable
//	            the base of a length - 3
//
// Counts sit where amd64's shifts take them from, with no masking.
type entry uint32

const (
	noMatch    entry = 1 << 6
	unusual    entry = 1 << 7
	oneLiteral entry = 1 << 14

	// The unusual entries are a link, which is the only one with no bits, and these two.
	endOfBlock = unusual | noMatch
	invalid    = unusual
)

func (e entry) bits() uint      { return uint(e & 63) }
func (e entry) literals() int   { return int(e >> 14 & 3) }
func (e entry) value() uint16   { return uint16(e >> 16) }
func (e entry) length() int     { return int(e>>24) + 3 }
func (e entry) isMatch() bool   { return e&(noMatch|unusual) == 0 }
func (e entry) isLink() bool    { return e&0xff == unusual }
func (e entry) isEnd() bool     { return e&endOfBlock == endOfBlock }
func (e entry) isInvalid() bool { return e&endOfBlock == invalid }

// extra returns the value of the entry's extra bits, given the input from its start.
func (e entry) extra(input uint64) int { return int(input & (1<<e.bits() - 1) >> (e >> 8 & 63)) }

// follow returns the slot that a link leads to.
func (e entry) follow(input uint64, tableBits int) int {
	return int(e.value()) + int(input&(1<<maxCodeBits-1)>>tableBits)
}

// withCode adds a code's length to what a symbol means.
func (e entry) withCode(length int) entry { return e + entry(length<<8|length) }

// after joins the entry to the literal that comes before it.
func (e entry) after(literal entry) entry {
	if e&noMatch != 0 {
		e = e&0xffff | e>>16<<24
	}
	return e + literal&^noMatch
}

// What each symbol means, less the length of its code. See RFC 1951, 3.2.5.
var (
	symbolMeanings   = sync.OnceValue(listSymbols)
	distanceMeanings = sync.OnceValue(listDistances)
)

func listSymbols() []entry {
	meanings := make([]entry, symbolCount)
	for literal := range entry(256) {
		meanings[literal] = literal<<16 | oneLiteral | noMatch
	}
	meanings[256] = endOfBlock
	var base entry
	for i := range 28 {
		extraBits := entry(max(i/4-1, 0))
		meanings[257+i] = base<<24 | extraBits
		base += 1 << extraBits
	}
	meanings[285] = (258 - 3) << 24
	meanings[286], meanings[287] = invalid, invalid
	return meanings
}

func listDistances() []entry {
	meanings := make([]entry, distanceCount)
	base := entry(1)
	for i := range 30 {
		extraBits := entry(max(i/2-1, 0))
		meanings[i] = base<<16 | extraBits
		base += 1 << extraBits
	}
	meanings[30], meanings[31] = invalid, invalid
	return meanings
}

// code is a symbol's entry, with the bits that stand for it in the order of the input.
type code struct {
	bits  uint32
	entry entry
}

// codeSet is a Huffman code. Those of its codes that have length n are codes[starts[n]:starts[n+1]], by symbol.
type codeSet struct {
	codes  [symbolCount]code
	starts [maxCodeBits + 2]int
}

func (s *codeSet) ofLength(n int) []code { return s.codes[s.starts[n]:s.starts[n+1]] }

// assign gives out the codes, from the length of each symbol's. It reports
// whether they use up all patterns of bits. As in zlib, there may also be no
// code at all, or a single one of one bit.
func (s *codeSet) assign(lengths []uint8, meanings []entry) bool {
	var counts, next [maxCodeBits + 1]int
	for _, n := range lengths {
		counts[n]++
	}
	patterns := 0
	for n := 1; n <= maxCodeBits; n++ {
		next[n] = 2 * patterns
		patterns = next[n] + counts[n]
		s.starts[n+1] = s.starts[n] + counts[n]
	}
	used := len(lengths) - counts[0]
	if patterns != 1<<maxCodeBits && used != 0 && (used != 1 || counts[1] != 1) {
		return false
	}
	places := s.starts
	for symbol, n := range lengths {
		if n > 0 {
			reversed := bits.Reverse16(uint16(next[n])) >> (16 - n)
			s.codes[places[n]] = code{uint32(reversed), meanings[symbol].withCode(int(n))}
			places[n]++
			next[n]++
		}
	}
	return true
}

// build fills a table, and reports whether the lengths make a valid code.
func build(table []entry, tableBits int, lengths []uint8, meanings []entry) bool {
	var set codeSet
	if !set.assign(lengths, meanings) {
		return false
	}
	// The table for n bits is that for n-1 twice over, and then what takes just n bits.
	table[0] = invalid.withCode(1)
	for n := 1; n <= tableBits; n++ {
		copy(table[1<<(n-1):], table[:1<<(n-1)])
		for _, c := range set.ofLength(n) {
			table[c.bits] = c.entry
		}
		set.addPairs(table, n)
	}
	set.addLongCodes(table, tableBits)
	return true
}

// addPairs enters each literal and following symbol whose codes take n bits together.
func (s *codeSet) addPairs(table []entry, n int) {
	for firstBits := 1; firstBits < n; firstBits++ {
		for _, second := range s.ofLength(n - firstBits) {
			if second.entry&unusual != 0 {
				continue
			}
			for _, first := range s.ofLength(firstBits) {
				if first.entry&oneLiteral == 0 {
					break // the literals come first
				}
				table[first.bits|second.bits<<firstBits] = second.entry.after(first.entry)
			}
		}
	}
}

func (s *codeSet) addLongCodes(table []entry, tableBits int) {
	subtableSlots := 1 << (maxCodeBits - tableBits)
	free := 1 << tableBits
	for n := tableBits + 1; n <= maxCodeBits; n++ {
		for _, c := range s.ofLength(n) {
			link := &table[c.bits&(1<<tableBits-1)]
			if !link.isLink() {
				*link = entry(free)<<16 | unusual
				free += subtableSlots
			}
			subtable := table[link.value():][:subtableSlots]
			for i := int(c.bits >> tableBits); i < subtableSlots; i += 1 << (n - tableBits) {
				subtable[i] = c.entry
			}
		}
	}
}
