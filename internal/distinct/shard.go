package distinct

import (
	"encoding/binary"

	"github.com/uniques-dev/uniques/internal/spill"
	"github.com/uniques-dev/uniques/internal/turn"
)

// What a sieve with lists knows of a key that it holds.
const (
	markSeen uint8 = 1 << iota
	markBlocked
	markAllowed
)

// shard is the keys of one range of hashes. Once a key does not fit, it takes no
// new key at all. So everything about a key happens either in memory or, in the
// same order, in the overflow.
type shard struct {
	gate turn.Gate

	wide [wideKinds]slots[[2]uint64]
	ints slots[uint64]
	text textTable

	overflow *spill.Queue
	answers  verdictQueue // for the overflow, once it is resolved
	passed   int64
	sink     uint64
	noMark   uint8 // stands in where the tables have no marks
}

// sift judges the keys of one batch that belong to this shard.
func (h *shard) sift(s *Sieve, keys []key, batch *Keys) error {
	h.touch(keys, len(batch.texts) > 0)
	for i := range keys {
		k := &keys[i]
		adds := k.action() != actionSift || s.Remember && !s.OnlyAllowed
		var mark *uint8
		var found bool
		switch kind := k.kind(); kind {
		case kindInt:
			mark, found = place(h, s, &h.ints, k.a, k.hash, adds, hashNarrow)
		case kindText:
			mark, found = h.placeText(s, batch.texts[k.a], k.hash, adds)
		default:
			mark, found = place(h, s, &h.wide[kind], [2]uint64{k.a, k.b}, k.hash, adds, hashWide)
		}
		verdict := Pass
		switch {
		case mark == nil && (adds || h.overflow != nil):
			h.spill(s, k, batch)
			verdict = deferred + Verdict(k.shard)
		case s.HasLists:
			verdict = s.judge(mark, k.action())
		case found:
			verdict = Repeat
		}
		if batch.Verdicts[k.index] = verdict; verdict == Pass {
			h.passed++
		}
	}
	if h.overflow != nil {
		return h.overflow.Err()
	}
	return nil
}

// touch loads each key's slot before any is needed. The loads do not depend on
// each other, so their cache misses overlap; in the probe loop they would queue.
func (h *shard) touch(keys []key, hasText bool) {
	var sink uint64
	for i := range keys {
		switch k := &keys[i]; k.kind() {
		case kindInt:
			if t := &h.ints; len(t.keys) > 0 {
				sink += t.keys[k.hash>>(t.shift&31)]
			}
		case kindText:
			sink += h.text.touch(k.hash)
		default:
			if t := &h.wide[k.kind()]; len(t.keys) > 0 {
				sink += t.keys[k.hash>>(t.shift&31)][0]
			}
		}
	}
	for i := 0; hasText && i < len(keys); i++ {
		sink += h.text.touchEntry(keys[i].hash)
	}
	h.sink = sink
}

// place finds a key, or adds it if it may. The mark is nil if the key is not held.
func place[K uint64 | [2]uint64](h *shard, s *Sieve, t *slots[K], k K, hash uint32, adds bool, rehash func(*seed, K) uint32) (mark *uint8, found bool) {
	slot, found := t.find(k, hash)
	if !found {
		if !adds || h.overflow != nil {
			return nil, false
		}
		if t.free == 0 {
			if !t.grow(s.Budget, s.HasLists, &s.seed, rehash) {
				return nil, false
			}
			slot, _ = t.find(k, hash)
		}
		t.keys[slot] = k
		t.free--
	}
	if t.marks == nil {
		return &h.noMark, found
	}
	return &t.marks[slot], found
}

// The hashes that Keys gives packed keys.
func hashNarrow(s *seed, k uint64) uint32  { return uint32(s.words(k, 0) >> 32) }
func hashWide(s *seed, k [2]uint64) uint32 { return uint32(s.words(k[0], k[1]) >> 32) }

func (h *shard) placeText(s *Sieve, text []byte, hash uint32, adds bool) (mark *uint8, found bool) {
	if value := h.text.lookup(text, hash); value != nil {
		return &value[0], true
	}
	if !adds || h.overflow != nil {
		return nil, false
	}
	ref := h.text.insert(s.Budget, text, hash)
	if ref == 0 {
		return nil, false
	}
	return &h.text.entries.at(ref)[0], false
}

func (h *shard) spill(s *Sieve, k *key, batch *Keys) {
	if h.overflow == nil {
		h.overflow = s.Temp.NewQueue()
	}
	var words [16]byte
	binary.LittleEndian.PutUint64(words[:], k.a)
	binary.LittleEndian.PutUint64(words[8:], k.b)
	switch k.kind() {
	case kindText:
		h.overflow.Push(k.tag, batch.texts[k.a])
	case kindInt:
		h.overflow.Push(k.tag, words[:8])
	default:
		h.overflow.Push(k.tag, words[:])
	}
}

func (h *shard) release(s *Sieve) {
	for i := range h.wide {
		h.wide[i].release(s.Budget)
	}
	h.ints.release(s.Budget)
	h.text.release(s.Budget)
}
