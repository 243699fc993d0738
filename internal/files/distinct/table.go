package distinct

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unsafe"

	"github.com/uniques-dev/uniques/internal/memory"
)

const minSlots, maxSlots = 16, 1 << 30

// lookahead is how many keys ahead a slot is prefetched. It covers a miss in both cache and TLB.
const lookahead = 16

// table holds keys of one or two words, by open addressing with linear probing,
// and doubles at three quarters full. A slot is chosen by the top bits of a
// 32-bit hash, so growing reads and writes memory in order. A key of one word
// is passed as that word twice, which lets one loop serve both widths.
type table struct {
	words  []uint64
	values []uint32 // one for each slot, if the table has them
	free   int      // inserts left before it must grow
	mask   uint32
	shift  uint8
	wide   uint8 // 1 for two words, else 0
}

func (t *table) home(hash uint32) uint32 { return hash >> (t.shift & 31) }

func (t *table) prefetch(hash uint32) {
	if len(t.words) > 0 {
		prefetch(unsafe.Pointer(&t.words[t.home(hash)<<(t.wide&1)]))
	}
	if len(t.values) > 0 {
		prefetch(unsafe.Pointer(&t.values[t.home(hash)]))
	}
}

// find returns the slot that holds a key, or else the free one where it belongs. The table must have slots.
func (t *table) find(a, b uint64, hash uint32) (slot uint32, found bool) {
	for slot = t.home(hash); ; slot = (slot + 1) & t.mask {
		at := slot << (t.wide & 1)
		x, y := t.words[at], t.words[at+uint32(t.wide)]
		if found = (x^a)|(y^b) == 0; found || x|y == 0 {
			return slot, found
		}
	}
}

func (t *table) put(slot uint32, a, b uint64) {
	at := slot << (t.wide & 1)
	t.words[at], t.words[at+uint32(t.wide)] = a, b
	t.free--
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
	bigger := table{
		words: memory.Alloc[uint64](budget, slots<<t.wide),
		free:  slots / 4 * 3, mask: uint32(slots - 1), shift: uint8(32 - bits.TrailingZeros(uint(slots))), wide: t.wide,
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
	for at := 0; at < len(t.words); at += 1 << t.wide {
		a, b := t.words[at], t.words[at+int(t.wide)]
		if a|b == 0 {
			continue
		}
		hash := a
		if s != nil {
			hash = s.words(a, b)
		}
		slot, _ := bigger.find(a, b, uint32(hash>>32))
		if bigger.put(slot, a, b); withValues {
			bigger.values[slot] = t.values[at>>t.wide]
		}
	}
	t.release(budget)
	*t = bigger
	return true
}

func (t *table) release(budget *memory.Budget) {
	memory.Free(budget, t.words)
	memory.Free(budget, t.values)
	*t = table{wide: t.wide}
}

// textTable holds keys of any length, each with a value. A slot is hash<<32 | ref, and refers to
//
//	value (4) | length (uvarint) | key
type textTable struct {
	*table
	entries arena
}

const valueBytes = 4

// entry returns the value and the key that ref refers to.
func (t *textTable) entry(ref uint32) (value *uint32, text []byte) {
	entry := t.entries.at(ref)
	length, n := uint64(entry[valueBytes]), 1
	if length >= 0x80 {
		length, n = binary.Uvarint(entry[valueBytes:])
	}
	// Entries start at multiples of four.
	return (*uint32)(unsafe.Pointer(&entry[0])), entry[valueBytes+n:][:length]
}

// lookup returns the value of a key, or nil.
func (t *textTable) lookup(text []byte, hash uint32) *uint32 {
	if len(t.words) == 0 {
		return nil
	}
	for slot := t.home(hash); t.words[slot] != 0; slot = (slot + 1) & t.mask {
		if held := t.words[slot]; uint32(held>>32) == hash {
			if value, heldText := t.entry(uint32(held)); bytes.Equal(heldText, text) {
				return value
			}
		}
	}
	return nil
}

// insert adds a key that is not there, with the value 0. It returns a ref of 0 if the budget has no room.
func (t *textTable) insert(budget *memory.Budget, text []byte, hash uint32) (ref uint32) {
	if t.free == 0 && !t.grow(budget, false, nil) {
		return 0
	}
	var header [binary.MaxVarintLen32]byte
	n := binary.PutUvarint(header[:], uint64(len(text)))
	entry, ref := t.entries.take(budget, valueBytes+n+len(text))
	if ref == 0 {
		return 0
	}
	copy(entry[valueBytes:], header[:n])
	copy(entry[valueBytes+n:], text)
	held := uint64(hash)<<32 | uint64(ref)
	slot, _ := t.find(held, held, hash)
	t.put(slot, held, held)
	return ref
}

// prefetchEntry is for a hash whose slot has been prefetched a while before.
func (t *textTable) prefetchEntry(hash uint32) {
	if len(t.words) == 0 {
		return
	}
	for slot := t.home(hash); t.words[slot] != 0; slot = (slot + 1) & t.mask {
		if held := t.words[slot]; uint32(held>>32) == hash {
			prefetch(unsafe.Pointer(&t.entries.at(uint32(held))[0]))
			return
		}
	}
}

func (t *textTable) release(budget *memory.Budget) {
	t.table.release(budget)
	t.entries.release(budget)
}
