package distinct

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/uniques-dev/uniques/internal/memory"
)

// Tables use open addressing with linear probing, and double at three quarters
// full. A slot is chosen by the top bits of a 32-bit hash, so growing reads and
// writes memory in order.
const minSlots, maxSlots = 16, 1 << 30

type slots[K uint64 | [2]uint64] struct {
	keys  []K
	marks []uint8 // beside keys, if the table has them
	free  int     // inserts left before it must grow
	shift uint8
}

// find returns the slot that holds k, or else the free one where it belongs.
func (t *slots[K]) find(k K, hash uint32) (slot uint32, found bool) {
	var empty K
	keys := t.keys
	if len(keys) == 0 {
		return 0, false
	}
	for slot = hash >> (t.shift & 31); ; slot = (slot + 1) & uint32(len(keys)-1) {
		if held := keys[slot]; held == k || held == empty {
			return slot, held == k
		}
	}
}

// grow doubles the table, and reports whether the budget had room.
func (t *slots[K]) grow(budget *memory.Budget, withMarks bool, s *seed, hash func(*seed, K) uint32) bool {
	size := max(minSlots, 2*len(t.keys))
	if size > maxSlots {
		return false
	}
	bigger := slots[K]{keys: memory.Alloc[K](budget, size), free: size * 3 / 4, shift: uint8(32 - bits.TrailingZeros(uint(size)))}
	if withMarks && bigger.keys != nil {
		bigger.marks = memory.Alloc[uint8](budget, size)
	}
	if bigger.keys == nil || withMarks && bigger.marks == nil {
		bigger.release(budget)
		return false
	}
	var empty K
	for i, k := range t.keys {
		if k != empty {
			slot, _ := bigger.find(k, hash(s, k))
			bigger.keys[slot] = k
			bigger.free--
			if withMarks {
				bigger.marks[slot] = t.marks[i]
			}
		}
	}
	t.release(budget)
	*t = bigger
	return true
}

func (t *slots[K]) release(budget *memory.Budget) {
	memory.Free(budget, t.keys)
	memory.Free(budget, t.marks)
	*t = slots[K]{}
}

// textTable holds keys of any length, each with a value. A slot is hash<<32 | ref, and refers to
//
//	value (4) | length (uvarint) | key
type textTable struct {
	slots[uint64]
	entries arena
}

const valueBytes = 4

// entry returns the value and the key that ref refers to.
func (t *textTable) entry(ref uint32) (value, text []byte) {
	entry := t.entries.at(ref)
	length, n := binary.Uvarint(entry[valueBytes:])
	return entry[:valueBytes], entry[valueBytes+n:][:length]
}

// lookup returns the value of a key, or nil.
func (t *textTable) lookup(text []byte, hash uint32) []byte {
	if len(t.keys) == 0 {
		return nil
	}
	for slot := hash >> (t.shift & 31); t.keys[slot] != 0; slot = (slot + 1) & uint32(len(t.keys)-1) {
		if held := t.keys[slot]; uint32(held>>32) == hash {
			if value, heldText := t.entry(uint32(held)); bytes.Equal(heldText, text) {
				return value
			}
		}
	}
	return nil
}

// insert adds a key that is not there, with a value of zeros. It returns 0 if the budget has no room.
func (t *textTable) insert(budget *memory.Budget, text []byte, hash uint32) (ref uint32) {
	var header [binary.MaxVarintLen32]byte
	n := binary.PutUvarint(header[:], uint64(len(text)))
	if t.free == 0 && !t.grow(budget, false, nil, func(_ *seed, held uint64) uint32 { return uint32(held >> 32) }) {
		return 0
	}
	entry, ref := t.entries.take(budget, valueBytes+n+len(text))
	if ref == 0 {
		return 0
	}
	copy(entry[valueBytes:], header[:n])
	copy(entry[valueBytes+n:], text)
	held := uint64(hash)<<32 | uint64(ref)
	slot, _ := t.find(held, hash)
	t.keys[slot] = held
	t.free--
	return ref
}

// touch loads what a lookup of hash will need first. See shard.touch.
func (t *textTable) touch(hash uint32) uint64 {
	if len(t.keys) == 0 {
		return 0
	}
	return t.keys[hash>>(t.shift&31)]
}

// touchEntry loads the entry in a hash's own slot, if that is likely the one wanted.
func (t *textTable) touchEntry(hash uint32) uint64 {
	if held := t.touch(hash); held != 0 && uint32(held>>32) == hash {
		return uint64(t.entries.at(uint32(held))[0])
	}
	return 0
}

func (t *textTable) release(budget *memory.Budget) {
	t.slots.release(budget)
	t.entries.release(budget)
}
