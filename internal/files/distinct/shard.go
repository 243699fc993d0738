package distinct

import (
	"encoding/binary"
	"math/bits"
	"sync"

	"github.com/uniques-dev/uniques/internal/input/inorder"
	"github.com/uniques-dev/uniques/internal/memory/spill"
)

// What a set with lists knows of a key that it holds.
const (
	markSeen uint32 = 1 << iota
	markBlocked
	markAllowed
)

// shard is the keys of one range of hashes, in a table for each kind. Once a key does not fit, it takes
// no new key at all. So everything about a key happens either in memory or, in the same order, in the overflow.
type shard struct {
	gate   inorder.Gate
	mu     sync.Mutex // keeps out the workers that grow other shards' tables
	number uint8

	tables [kindCount]table
	text   textTable // over tables[kindText]
	isFull bool

	overflow *spill.Queue
	answers  verdictQueue // for the overflow, once it is resolved
	longest  int          // of the overflow's keys
	passed   int64
}

func (h *shard) init(number int) {
	for kind := range wideKinds {
		h.tables[kind].wide = 1
	}
	h.number, h.text.table = uint8(number), &h.tables[kindText]
}

// check judges the keys of one batch that belong to this shard.
func (h *shard) check(s *Set, k *Keys) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	all := k.ofShard(int(h.number))
	adds := k.action != actionCheck || s.Remember && !s.OnlyAllowed
	h.isFull = h.isFull || s.frozen.Load()
	for present := k.present; present != 0; present &= present - 1 {
		kind := kind(bits.TrailingZeros8(present))
		if kind == kindText {
			h.checkTexts(s, k, k.only(kind, all), adds)
		} else {
			h.checkPacked(s, k, kind, k.only(kind, all), adds)
		}
	}
	if !h.isFull || s.Temp == nil {
		return nil
	}
	for _, i := range all {
		if k.Verdicts[i].IsDeferred() {
			h.spill(s, k, i)
		}
	}
	if h.overflow == nil {
		return nil
	}
	return h.overflow.Err()
}

// makeRoom reports whether a table can take one more key.
func (h *shard) makeRoom(s *Set, kind kind) bool {
	if !h.isFull && h.tables[kind].free == 0 {
		h.isFull = !s.grow(h, kind)
	}
	return !h.isFull
}

func (h *shard) checkPacked(s *Set, k *Keys, kind kind, indexes []uint16, adds bool) {
	t := &h.tables[kind]
	for len(indexes) > 0 {
		adding := adds && h.makeRoom(s, kind)
		if len(t.words) == 0 {
			for _, i := range indexes {
				h.judgeMissing(s, k, i, adds)
			}
			return
		}
		free := t.free
		done := indexes[:t.probe(k, indexes, adding)]
		indexes = indexes[len(done):]
		if adding && t.values == nil {
			h.passed += int64(free - t.free) // the probe's verdicts stand
			continue
		}
		if adding && s.Numbered {
			h.numberAll(t, k, done, t.free < free)
			continue
		}
		for j, i := range done {
			found := k.Verdicts[i] == Repeat
			switch {
			case !found && !adding:
				h.judgeMissing(s, k, i, adds)
			case t.values != nil:
				h.judgeHeld(s, k, i, &t.values[k.slots[j]], found)
			}
		}
	}
}

// numberAll sets the numbers of keys that the probe has found or added.
// The new ones are listed first, since a branch on each verdict would often be guessed wrong.
func (h *shard) numberAll(t *table, k *Keys, indexes []uint16, hasNew bool) {
	slots, values, numbers := k.slots[:len(indexes)], t.values, k.Numbers
	if hasNew {
		fresh, n := k.retries, 0
		for j, i := range indexes {
			fresh[n] = uint16(j)
			n += int(Repeat - k.Verdicts[i]) // 1 for Pass
		}
		for _, j := range fresh[:n] {
			values[slots[j]] = h.numberOf(h.passed)
			h.passed++
		}
	}
	for j, i := range indexes {
		numbers[i] = values[slots[j]]
	}
}

// numberOf returns the number of the key that passes after so many others of this shard.
func (h *shard) numberOf(earlier int64) uint32 {
	return uint32(min(earlier*shardCount+int64(h.number), int64(NoNumber)))
}

// checkTexts makes two passes, since a text takes two trips to memory: to its slot, and then to its entry.
func (h *shard) checkTexts(s *Set, k *Keys, indexes []uint16, adds bool) {
	const passKeys = 256 // their lines stay in the cache from one pass to the next
	t, isPlain := &h.text, !s.HasLists && !s.Numbered
	for len(indexes) > 0 {
		pass := indexes[:min(passKeys, len(indexes))]
		if len(t.entries.blocks) == 0 {
			h.checkText(s, k, pass[0], adds)
			indexes = indexes[1:]
			continue
		}
		indexes = indexes[len(pass):]
		t.findRefs(k, pass)
		others := k.retries[:t.confirmRefs(k, pass)]
		if isPlain {
			for _, j := range others {
				h.checkText(s, k, pass[j], adds)
			}
			continue
		}
		for j, i := range pass {
			if k.Verdicts[i] == Repeat {
				value, _ := t.entry(k.slots[j])
				h.judgeHeld(s, k, i, value, true)
			} else {
				h.checkText(s, k, i, adds)
			}
		}
	}
}

// checkText is for a text that is new, unless it has come earlier in this pass or shares its hash with another.
func (h *shard) checkText(s *Set, k *Keys, i uint16, adds bool) {
	adding := adds && h.makeRoom(s, kindText)
	var value *uint32
	var slot uint32
	if len(h.text.words) > 0 {
		value, slot = h.text.lookup(k.texts[i], k.hashes[i])
	}
	found := value != nil
	if !found && adding {
		value = h.text.insert(s.Budget, k.texts[i], k.hashes[i], slot)
		h.isFull = value == nil
	}
	if value == nil {
		h.judgeMissing(s, k, i, adds)
	} else {
		h.judgeHeld(s, k, i, value, found)
	}
}

// judgeHeld sets the verdict and the number of a key that was found, or has just been added.
func (h *shard) judgeHeld(s *Set, k *Keys, i uint16, value *uint32, found bool) {
	verdict := Pass
	if s.HasLists {
		verdict = s.judge(value, k.action)
	} else if found {
		verdict = Repeat
	}
	k.Verdicts[i] = verdict
	if verdict == Pass {
		h.passed++
	}
	if s.Numbered {
		if !found {
			*value = h.numberOf(h.passed - 1)
		}
		k.Numbers[i] = *value
	}
}

// judgeMissing sets the verdict of a key that is not in memory, and has not been added.
func (h *shard) judgeMissing(s *Set, k *Keys, i uint16, adds bool) {
	k.Numbers[i], k.Verdicts[i] = NoNumber, deferred+Verdict(h.number)
	if adds || h.overflow != nil {
		return
	}
	k.Verdicts[i] = s.judge(nil, k.action)
	if k.Verdicts[i] == Pass {
		h.passed++
	}
}

// spill writes a key to the overflow, under the tag action<<4 | kind.
func (h *shard) spill(s *Set, k *Keys, i uint16) {
	if h.overflow == nil {
		h.overflow = s.Temp.NewQueue()
	}
	kind := k.kinds[i]
	tag := byte(k.action)<<4 | byte(kind)
	if kind == kindText {
		h.longest = max(h.longest, len(k.texts[i]))
		h.overflow.Push(tag, k.texts[i])
		return
	}
	var key [16]byte
	binary.LittleEndian.PutUint64(key[:], k.packed[i].a)
	binary.LittleEndian.PutUint64(key[8:], k.packed[i].b)
	h.overflow.Push(tag, key[:8<<h.tables[kind].wide])
}

func (h *shard) release(s *Set) {
	h.text.release(s.Budget)
	for i := range h.tables {
		h.tables[i].release(s.Budget)
	}
}
