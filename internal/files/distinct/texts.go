package distinct

import (
	"bytes"
	"encoding/binary"
	"unsafe"

	"github.com/uniques-dev/uniques/internal/memory"
)

// textTable holds keys of any length, each with a value. A slot of its table is
// hash<<32 | ref, where ref is the place in the arena of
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

// lookup returns the value of a key, or else nil and the free slot where it belongs. The table must have slots.
func (t *textTable) lookup(text []byte, hash uint32) (value *uint32, slot uint32) {
	for slot = t.home(hash); t.words[slot] != 0; slot = (slot + 1) & t.mask {
		if held := t.words[slot]; uint32(held>>32) == hash {
			value, heldText := t.entry(uint32(held))
			if bytes.Equal(heldText, text) {
				return value, slot
			}
		}
	}
	return nil, slot
}

// insert puts a key in the slot that lookup gave, and returns its value, which is 0. It returns nil if the budget has no room.
func (t *textTable) insert(budget *memory.Budget, text []byte, hash, slot uint32) *uint32 {
	var buffer [binary.MaxVarintLen32]byte
	length := binary.AppendUvarint(buffer[:0], uint64(len(text)))
	entry, ref := t.entries.take(budget, valueBytes+len(length)+len(text))
	if ref == 0 {
		return nil
	}
	for i, c := range length {
		entry[valueBytes+i] = c
	}
	copy(entry[valueBytes+len(length):], text)
	t.words[slot] = uint64(hash)<<32 | uint64(ref)
	t.free--
	return (*uint32)(unsafe.Pointer(&entry[0]))
}

func (t *textTable) release(budget *memory.Budget) {
	t.table.release(budget)
	t.entries.release(budget)
}
