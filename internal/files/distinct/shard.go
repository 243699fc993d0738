package distinct

import (
	"encoding/binary"

	"github.com/uniques-dev/uniques/internal/input/inorder"
	"github.com/uniques-dev/uniques/internal/memory/spill"
)

// What a sieve with lists knows of a key that it holds.
const (
	markSeen uint32 = 1 << iota
	markBlocked
	markAllowed
)

// shard is the keys of one range of hashes. Once a key does not fit, it takes no
// new key at all. So everything about a key happens either in memory or, in the
// same order, in the overflow.
type shard struct {
	gate inorder.Gate

	tables [kindCount]table
	text   textTable // over tables[kindText]

	overflow *spill.Queue
	answers  verdictQueue // for the overflow, once it is resolved
	passed   int64
	noValue  uint32 // stands in where a table has no values
}

func (h *shard) init() {
	for kind := range wideKinds {
		h.tables[kind].wide = 1
	}
	h.text.table = &h.tables[kindText]
}

// sift judges the keys of one batch that belong to this shard.
func (h *shard) sift(s *Sieve, keys []key, batch *Keys) error {
	if s.Remember && !s.HasLists && batch.isUniform() {
		for len(keys) > 0 && h.overflow == nil {
			if keys = keys[h.siftUniform(keys, batch):]; len(keys) > 0 {
				h.siftOne(s, &keys[0], batch) // which may grow the table
				keys = keys[1:]
			}
		}
	}
	for i := range min(lookahead, len(keys)) {
		h.tables[keys[i].kind()].prefetch(keys[i].hash)
	}
	for i := range keys {
		if i+lookahead < len(keys) {
			ahead := &keys[i+lookahead]
			h.tables[ahead.kind()].prefetch(ahead.hash)
		}
		if len(batch.texts) > 0 && i+lookahead/2 < len(keys) {
			h.text.prefetchEntry(keys[i+lookahead/2].hash)
		}
		h.siftOne(s, &keys[i], batch)
	}
	if h.overflow != nil {
		return h.overflow.Err()
	}
	return nil
}

func (h *shard) siftOne(s *Sieve, k *key, batch *Keys) {
	adds := k.action() != actionSift || s.Remember && !s.OnlyAllowed
	var value *uint32
	var found bool
	if k.kind() == kindText {
		value, found = h.placeText(s, batch.texts[k.a], k.hash, adds)
	} else {
		value, found = h.place(s, k, adds)
	}
	verdict := Pass
	switch {
	case value == nil && (adds || h.overflow != nil):
		h.spill(s, k, batch)
		verdict = deferred + Verdict(k.shard)
	case s.HasLists:
		verdict = s.judge(value, k.action())
	case found:
		verdict = Repeat
	}
	if batch.Verdicts[k.index] = verdict; verdict == Pass {
		h.passed++
	}
	if s.Numbered {
		if batch.Numbers[k.index] = NoNumber; value != nil {
			batch.Numbers[k.index] = h.number(value, found, k)
		}
	}
}

// number gives a key that has just passed the next of this shard's numbers.
func (h *shard) number(value *uint32, found bool, k *key) uint32 {
	if !found {
		*value = uint32(min(h.passed*shardCount+int64(k.shard), int64(NoNumber)))
	}
	return *value
}

// place finds a key, or adds it if it may. The value is nil if the key is not held.
func (h *shard) place(s *Sieve, k *key, adds bool) (value *uint32, found bool) {
	t := &h.tables[k.kind()]
	var slot uint32
	if len(t.words) > 0 {
		slot, found = t.find(k.a, k.b, k.hash)
	}
	if !found {
		if !adds || h.overflow != nil {
			return nil, false
		}
		if t.free == 0 {
			if !t.grow(s.Budget, s.HasLists || s.Numbered, &s.seed) {
				return nil, false
			}
			slot, _ = t.find(k.a, k.b, k.hash)
		}
		t.put(slot, k.a, k.b)
	}
	if t.values == nil {
		return &h.noValue, found
	}
	return &t.values[slot], found
}

func (h *shard) placeText(s *Sieve, text []byte, hash uint32, adds bool) (value *uint32, found bool) {
	if value := h.text.lookup(text, hash); value != nil {
		return value, true
	}
	if !adds || h.overflow != nil {
		return nil, false
	}
	if ref := h.text.insert(s.Budget, text, hash); ref != 0 {
		value, _ = h.text.entry(ref)
	}
	return value, false
}

func (h *shard) spill(s *Sieve, k *key, batch *Keys) {
	if h.overflow == nil {
		h.overflow = s.Temp.NewQueue()
	}
	if k.kind() == kindText {
		h.overflow.Push(k.tag, batch.texts[k.a])
		return
	}
	var words [16]byte
	binary.LittleEndian.PutUint64(words[:], k.a)
	binary.LittleEndian.PutUint64(words[8:], k.b)
	h.overflow.Push(k.tag, words[:8<<h.tables[k.kind()].wide])
}

func (h *shard) release(s *Sieve) {
	h.text.release(s.Budget)
	for i := range h.tables {
		h.tables[i].release(s.Budget)
	}
}
