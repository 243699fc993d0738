package distinct

import (
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/zeebo/xxh3"
)

// MaxKeys is the most keys in one batch.
const MaxKeys = 1 << 16

// seed makes a run's hashes unknown in advance, so no input can be made to collide.
type seed [3]uint64

func newSeed() seed { return seed{rand.Uint64(), rand.Uint64(), rand.Uint64() | 1} }

func (s *seed) words(a, b uint64) uint64 {
	high, low := bits.Mul64(a^s[0], b^s[1])
	high, low = bits.Mul64(high^low, s[2])
	return high ^ low
}

func (s *seed) text(text []byte) uint64 { return xxh3.HashSeed(text, s[0]) }

// action is what to do with a key.
type action uint8

const (
	actionSift action = iota
	actionBlock
	actionAllow
)

type key struct {
	a, b  uint64 // for kindText, a is an index into Keys.texts
	hash  uint32
	index uint16 // in the batch
	tag   uint8  // action<<4 | kind
	shard uint8
}

func (k *key) kind() kind     { return kind(k.tag & 15) }
func (k *key) action() action { return action(k.tag >> 4) }

// Keys is a batch of ids for one [Sieve]. It serves one goroutine, and refers to
// the ids' bytes until it is reset.
type Keys struct {
	// Verdicts has one for each key, in order, after [Sieve.Sift].
	Verdicts []Verdict
	// Numbers is beside Verdicts, if the sieve is numbered.
	Numbers []uint32

	seed    seed
	keys    []key
	texts   [][]byte
	byShard []key
	kinds   uint8             // a bit for each that the batch has
	ends    [shardCount]int32 // of each shard's keys in byShard
}

// Reset empties the batch.
func (k *Keys) Reset() { k.keys, k.texts = k.keys[:0], k.texts[:0] }

// AddAll appends the ids that are not nil.
func (k *Keys) AddAll(ids [][]byte) {
	for _, id := range ids {
		if id == nil {
			continue
		}
		if kind, a, b := pack(id); kind != kindText {
			k.add(uint8(kind), a, b, k.seed.words(a, b))
		} else {
			k.addText(uint8(kindText), id)
		}
	}
}

// AddInts appends numbers, each the same id as its decimal text.
func (k *Keys) AddInts(values []int64) {
	for _, value := range values {
		if word := uint64(value); word != 0 {
			k.add(uint8(kindInt), word, word, k.seed.words(word, word))
		} else {
			k.AddAll([][]byte{[]byte("0")})
		}
	}
}

func (k *Keys) addText(tag uint8, text []byte) {
	k.add(tag, uint64(len(k.texts)), 0, k.seed.text(text))
	k.texts = append(k.texts, text)
}

// add sets the fields in place. Copying a key that was just built would stall on its narrow stores.
func (k *Keys) add(tag uint8, a, b, hash uint64) {
	index := len(k.keys)
	k.keys = append(k.keys, key{})
	added := &k.keys[index]
	added.a, added.b, added.hash, added.index, added.tag, added.shard = a, b, uint32(hash>>32), uint16(index), tag, uint8(hash%shardCount)
}

// group sorts the keys by shard, keeping their order within each.
func (k *Keys) group() {
	n := len(k.keys)
	if n > MaxKeys {
		panic("distinct: too many keys in one batch")
	}
	k.Verdicts, k.byShard = slices.Grow(k.Verdicts[:0], n)[:n], slices.Grow(k.byShard[:0], n)[:n]
	k.Numbers = slices.Grow(k.Numbers[:0], n)[:n]
	var next [shardCount]int32
	keys, byShard := k.keys, k.byShard
	var kinds uint8
	for i := range keys {
		next[keys[i].shard%shardCount]++
		kinds |= 1 << (keys[i].kind() & 7)
	}
	var total int32
	for shard, count := range next {
		next[shard], total = total, total+count
	}
	for i := range keys {
		shard := keys[i].shard % shardCount
		byShard[next[shard]] = keys[i]
		next[shard]++
	}
	k.ends, k.kinds = next, kinds
}

// isUniform reports whether the keys are all packed, and of one kind.
func (k *Keys) isUniform() bool { return len(k.texts) == 0 && bits.OnesCount8(k.kinds) == 1 }
