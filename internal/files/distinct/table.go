package distinct

import (
	"math/bits"

	"github.com/uniques-dev/uniques/internal/memory"
)

const minSlots, maxSlots = 16, 1 << 30

// lineWords is the size of a cache line.
const lineWords = 8

// table is a hash table of keys of one or two words, with linear probing. It doubles at three quarters full.
//
// A search starts at the first slot of a cache line, so nearly every search loads just that
// line, and one vector instruction can compare all of it. The top bits of a 32-bit hash choose
// the line, so growing reads and writes memory in order. A key of one word is passed as that
// word twice, which lets one loop serve both widths.
type table struct {
	words  []uint64
	values []uint32 // one for each slot, if the table has them
	free   int      // inserts left before it must grow
	mask   uint32   // the number of slots, less one
	shift  uint8    // takes a hash down to the number of a line
	wide   uint8    // 1 for two words, else 0
}

// home returns the slot where the search for a hash starts.
func (t *table) home(hash uint32) uint32 { return hash >> (t.shift & 31) * lineWords >> (t.wide & 1) }

// find returns the slot that holds a key, or else the free one where it belongs. The table must have slots.
func (t *table) find(key words, hash uint32) (slot uint32, found bool) {
	for slot = t.home(hash); ; slot = (slot + 1) & t.mask {
		at := slot << (t.wide & 1)
		x, y := t.words[at], t.words[at+uint32(t.wide)]
		difference := (x ^ key.a) | (y ^ key.b)
		if min(difference, x|y) == 0 { // one branch for both ways to end
			return slot, difference == 0
		}
	}
}

func (t *table) put(slot uint32, key words) {
	at := slot << (t.wide & 1)
	t.words[at], t.words[at+uint32(t.wide)] = key.a, key.b
}

// grow doubles the table, and reports whether the budget had room. With no seed, a key's hash is its top half.
func (t *table) grow(budget *memory.Budget, withValues bool, s *seed) bool {
	slots := max(minSlots, 2*len(t.words)>>t.wide)
	// While a table is a small part of the budget, moving its keys half as often is worth more than the room.
	if bytes := int64(slots) * 16 << t.wide; bytes <= min(budget.Limit()/512, 1<<20) {
		slots *= 2
	}
	if slots > maxSlots {
		return false
	}
	lines := slots << t.wide / lineWords
	bigger := table{
		words: memory.Alloc[uint64](budget, lines*lineWords),
		free:  slots / 4 * 3, mask: uint32(slots - 1), shift: uint8(32 - bits.TrailingZeros(uint(lines))), wide: t.wide,
	}
	if withValues && bigger.words != nil {
		bigger.values = memory.Alloc[uint32](budget, slots)
	}
	if bigger.words == nil || withValues && bigger.values == nil {
		bigger.release(budget)
		return false
	}
	memory.Populate(bigger.words)
	memory.Populate(bigger.values)
	t.moveTo(&bigger, s)
	t.release(budget)
	*t = bigger
	return true
}

// moveTo copies the keys to an empty table. They all differ, so it counts the slots that are taken in each line rather than search.
func (t *table) moveTo(to *table, s *seed) {
	wide, shift := uint32(t.wide&1), to.shift&31
	lineSlots, taken := uint8(lineWords>>wide), make([]uint8, len(to.words)/lineWords)
	moved := 0
	for start := 0; start < len(t.words); start += lineWords {
		line := (*[lineWords]uint64)(t.words[start:])
		for at := uint32(0); at < lineWords; at += 1 + wide {
			key := words{line[at%lineWords], line[(at+wide)%lineWords]}
			if key.a|key.b == 0 {
				break
			}
			hash := key.a
			if s != nil {
				hash = s.packed(key)
			}
			home := uint32(hash>>32) >> shift
			for taken[home] == lineSlots {
				home = (home + 1) & uint32(len(taken)-1)
			}
			slot := home*uint32(lineSlots) + uint32(taken[home])
			taken[home]++
			to.put(slot, key)
			if t.values != nil {
				to.values[slot] = t.values[(start+int(at))>>wide]
			}
			moved++
		}
	}
	to.free -= moved
}

func (t *table) release(budget *memory.Budget) {
	memory.Free(budget, t.words)
	memory.Free(budget, t.values)
	*t = table{wide: t.wide}
}
