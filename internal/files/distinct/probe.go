package distinct

import (
	"bytes"
	"unsafe"
)

// A large table is far bigger than the cache, so each search waits for memory. The loops here ask for
// the line of a later key while they compare the present one, and so have many such waits overlap.
// They are the plain twins of the kernels in probe_amd64.s.

// lookahead is how many keys ahead a line is asked for. It covers a miss in both cache and TLB.
// Lines are asked into the second cache, which can wait for more at once than the first.
const lookahead = 48

// probeInGo searches for the packed keys with the given indexes. It gives each the verdict Repeat if it is there
// and Pass if not, and lists their slots in k.slots. If it adds the missing ones, it stops when the
// table has no more free. It returns how many keys it has searched for.
func (t *table) probeInGo(k *Keys, indexes []uint16, adds bool) int {
	for j := -lookahead; j < len(indexes); j++ {
		if j+lookahead < len(indexes) {
			t.prefetch(k.hashes[indexes[j+lookahead]])
		}
		if j < 0 {
			continue
		}
		k.slots[j] = t.probeOne(k, indexes[j], adds)
		if adds && t.free == 0 {
			return j + 1
		}
	}
	return len(indexes)
}

func (t *table) probeOne(k *Keys, i uint16, adds bool) (slot uint32) {
	slot, found := t.find(k.packed[i], k.hashes[i])
	if found {
		k.Verdicts[i] = Repeat
		return slot
	}
	k.Verdicts[i] = Pass
	if adds {
		t.put(slot, k.packed[i])
		t.free--
	}
	return slot
}

func (t *table) prefetch(hash uint32) {
	slot := t.home(hash)
	prefetch(unsafe.Pointer(&t.words[slot<<(t.wide&1)]), 0)
	if t.values != nil {
		prefetch(unsafe.Pointer(&t.values[slot]), 0)
	}
}

// findRefsInGo lists in k.slots, for each text with the given indexes, the ref of the first
// entry that has its hash, or 0. It starts to load those entries. The arena must have a block.
func (t *textTable) findRefsInGo(k *Keys, indexes []uint16) {
	for j := -lookahead; j < len(indexes); j++ {
		if j+lookahead < len(indexes) {
			t.prefetch(k.hashes[indexes[j+lookahead]])
		}
		if j >= 0 {
			k.slots[j] = t.findRef(k, indexes[j])
		}
	}
}

// confirmRefsInGo compares each text with the entry that findRefs gave for it. Where they are
// equal the verdict is Repeat. It lists the positions of the others in k.retries, and returns how many those are.
func (t *textTable) confirmRefsInGo(k *Keys, indexes []uint16) (others int) {
	for j, i := range indexes {
		k.Verdicts[i] = Pass
		if k.slots[j] != 0 {
			if _, held := t.entry(k.slots[j]); bytes.Equal(held, k.texts[i]) {
				k.Verdicts[i] = Repeat
				continue
			}
		}
		k.retries[others] = uint16(j)
		others++
	}
	return others
}

func (t *textTable) findRef(k *Keys, i uint16) (ref uint32) {
	slot := t.home(k.hashes[i])
	for t.words[slot] != 0 && uint32(t.words[slot]>>32) != k.hashes[i] {
		slot = (slot + 1) & t.mask
	}
	ref = uint32(t.words[slot])
	if ref != 0 {
		prefetch(unsafe.Pointer(&t.entries.at(ref)[0]), uintptr(valueBytes+len(k.texts[i])))
	}
	return ref
}
