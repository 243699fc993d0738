package distinct

import "unsafe"

// blockKeys is how many keys are prefetched at once, while the block before is probed.
const blockKeys = 12

// siftUniform is the fast path of a sieve with no lists, for packed keys of one
// kind. It stops where the table may have to grow, and returns how many keys it has judged.
func (h *shard) siftUniform(keys []key, batch *Keys) int {
	t := &h.tables[keys[0].kind()]
	keys = keys[:min(len(keys), t.free)]
	if len(keys) == 0 {
		return 0
	}
	t.prefetchAll(keys[:min(blockKeys, len(keys))])
	for rest := keys; len(rest) > 0; {
		block := rest[:min(blockKeys, len(rest))]
		rest = rest[len(block):]
		t.prefetchAll(rest[:min(blockKeys, len(rest))])
		var slots [blockKeys]uint32
		var added int
		if t.wide == 0 {
			added = addNarrow(t.words, t.shift, block, batch.Verdicts, &slots)
		} else {
			added = addWide(t.words, t.shift, block, batch.Verdicts, &slots)
		}
		if t.free -= added; t.values == nil {
			h.passed += int64(added)
			continue
		}
		for i := range block {
			k := &block[i]
			found := batch.Verdicts[k.index] == Repeat
			if !found {
				h.passed++
			}
			batch.Numbers[k.index] = h.number(&t.values[slots[i]], found, k)
		}
	}
	return len(keys)
}

func (t *table) prefetchAll(keys []key) {
	prefetchSlots(unsafe.Pointer(&t.words[0]), keys, uint64(t.shift), 8<<t.wide)
	if t.values != nil {
		prefetchSlots(unsafe.Pointer(&t.values[0]), keys, uint64(t.shift), 4)
	}
}

// addNarrow and addWide go on probing while a slot is neither free nor the key's,
// which min makes one branch. They write only new keys, so cores can share the lines of old ones.
func addNarrow(words []uint64, shift uint8, keys []key, verdicts []Verdict, slots *[blockKeys]uint32) (added int) {
	mask := uint32(len(words) - 1)
	for i := range keys[:min(len(keys), blockKeys)] {
		k := &keys[i]
		slot := k.hash >> (shift & 31)
		held := words[slot]
		for min(held, held^k.a) != 0 {
			slot = (slot + 1) & mask
			held = words[slot]
		}
		if slots[i], verdicts[k.index] = slot, Repeat; held == 0 {
			words[slot], verdicts[k.index] = k.a, Pass
			added++
		}
	}
	return added
}

func addWide(words []uint64, shift uint8, keys []key, verdicts []Verdict, slots *[blockKeys]uint32) (added int) {
	pairs := unsafe.Slice((*[2]uint64)(unsafe.Pointer(&words[0])), len(words)/2)
	mask := uint32(len(pairs) - 1)
	for i := range keys[:min(len(keys), blockKeys)] {
		k := &keys[i]
		slot := k.hash >> (shift & 31)
		held := &pairs[slot]
		for min(held[0]|held[1], (held[0]^k.a)|(held[1]^k.b)) != 0 {
			slot = (slot + 1) & mask
			held = &pairs[slot]
		}
		if slots[i], verdicts[k.index] = slot, Repeat; held[0]|held[1] == 0 {
			held[0], held[1], verdicts[k.index] = k.a, k.b, Pass
			added++
		}
	}
	return added
}
