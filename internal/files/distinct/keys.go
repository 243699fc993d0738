package distinct

import (
	"math/bits"
	"slices"
)

// MaxKeys is the most keys in one batch.
const MaxKeys = 1 << 16

// action is what to do with the keys of a batch.
type action uint8

const (
	actionCheck action = iota
	actionBlock
	actionAllow
)

// Keys is a batch of ids for one [Set]. It serves one goroutine, and refers to
// the ids' bytes until it is reset. Each of its slices has an element for each key.
type Keys struct {
	// Verdicts is set by [Set.Check].
	Verdicts []Verdict
	// Numbers is set too, if the set is numbered.
	Numbers []uint32

	seed    seed
	action  action
	packed  []words // for a text, its hash twice
	kinds   []kind
	texts   [][]byte // set for the keys of kindText
	hashes  []uint32
	present uint8 // a bit for each kind that the batch has

	// byShard has a row for each shard, which starts with the indexes of that shard's keys.
	byShard []uint16
	sizes   [shardCount]uint32

	// These serve one shard at a time. Before that, group borrows slots.
	ofKind  []uint16
	slots   []uint32
	retries []uint16
}

// Reset empties the batch.
func (k *Keys) Reset() {
	k.packed, k.kinds, k.present, k.action = k.packed[:0], k.kinds[:0], 0, actionCheck
}

// Len returns the number of keys.
func (k *Keys) Len() int { return len(k.packed) }

// AreUUIDs reports whether all the keys are UUIDs in lower case.
func (k *Keys) AreUUIDs() bool { return k.present == 1<<kindUUID }

// extend makes room for n more keys, and returns their part of packed and kinds.
func (k *Keys) extend(n int) ([]words, []kind) {
	start := len(k.packed)
	k.packed, k.kinds = slices.Grow(k.packed, n)[:start+n], slices.Grow(k.kinds, n)[:start+n]
	return k.packed[start:], k.kinds[start:]
}

// AddAll appends the ids that are not nil. Most files have ids of one kind, so
// once two in a row agree it hands the rest to a loop that knows only that kind.
func (k *Keys) AddAll(ids [][]byte) {
	start := len(k.packed)
	packed, kinds := k.extend(len(ids))
	added, previous := 0, kindCount
	for len(ids) > 0 {
		if ids[0] == nil {
			ids = ids[1:]
			continue
		}
		kind, a, b := pack(ids[0])
		packed[added] = words{a, b}
		run := 1
		switch kind {
		case kindText:
			run = k.hashTexts(ids, start+added)
		case previous:
			run += packRun(kind, ids[1:], packed[added+1:])
		}
		fill(kinds[added:added+run], kind)
		k.present |= 1 << kind
		ids, added, previous = ids[run:], added+run, kind
	}
	k.packed, k.kinds = k.packed[:start+added], k.kinds[:start+added]
}

// fill doubles what it has written, which for a long run is quicker than a loop.
func fill(kinds []kind, k kind) {
	kinds[0] = k
	for n := 1; n < len(kinds); n *= 2 {
		copy(kinds[n:], kinds[:n])
	}
}

// hashTexts makes keys from the given index on of the texts that start ids, and returns how many there are.
func (k *Keys) hashTexts(ids [][]byte, at int) int {
	if len(k.texts) < len(k.packed) {
		k.texts = append(k.texts, make([][]byte, len(k.packed)-len(k.texts))...)
	}
	n := k.seed.hashTexts(ids, k.packed[at:])
	return copy(k.texts[at:], ids[:n])
}

// AddInts appends numbers, each the same id as its decimal text.
func (k *Keys) AddInts(values []int64) {
	if len(values) == 0 {
		return
	}
	packed, kinds := k.extend(len(values))
	fill(kinds, kindInt)
	k.present |= 1 << kindInt
	for i, value := range values {
		packed[i] = words{uint64(value), uint64(value)}
		if value == 0 {
			kinds[i], packed[i].a, packed[i].b = pack([]byte("0"))
			k.present |= 1 << kinds[i]
		}
	}
}

// addPacked appends one key that is no text.
func (k *Keys) addPacked(kind kind, key words) {
	k.packed, k.kinds, k.present = append(k.packed, key), append(k.kinds, kind), k.present|1<<kind
}

// rowLength keeps the rows of byShard from starting at the same place of a page, where they would fight for the cache.
func (k *Keys) rowLength() int { return len(k.packed)&^63 + 96 }

// group hashes the keys, and lists each under its shard, in order.
func (k *Keys) group() {
	n, rowLength := len(k.packed), k.rowLength()
	if n > MaxKeys {
		panic("distinct: too many keys in one batch")
	}
	k.Verdicts, k.Numbers, k.retries = resize(k.Verdicts, n), resize(k.Numbers, n), resize(k.retries, n)
	k.hashes, k.slots, k.byShard = resize(k.hashes, n), resize(k.slots, n), resize(k.byShard, shardCount*rowLength)
	var next [shardCount]uint32
	for shard := range next {
		next[shard] = uint32(shard * rowLength)
	}
	// Three short loops are quicker than one in which each store's address waits for a hash.
	hashes, places, byShard, seed := k.hashes[:n], k.slots[:n], k.byShard, k.seed
	for i := range k.packed {
		hash := seed.packed(k.packed[i])
		hashes[i], places[i] = uint32(hash>>32), uint32(hash)
	}
	for i, hash := range places {
		places[i] = next[hash%shardCount]
		next[hash%shardCount]++
	}
	for i, at := range places {
		byShard[at] = uint16(i)
	}
	for shard, end := range next {
		k.sizes[shard] = end - uint32(shard*rowLength)
	}
}

func resize[T Verdict | uint16 | uint32](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// ofShard returns the indexes of a shard's keys.
func (k *Keys) ofShard(shard int) []uint16 { return k.byShard[shard*k.rowLength():][:k.sizes[shard]] }

// only returns those of the indexes whose keys are of one kind.
func (k *Keys) only(kind kind, indexes []uint16) []uint16 {
	if bits.OnesCount8(k.present) == 1 {
		return indexes
	}
	k.ofKind = resize(k.ofKind, len(indexes))
	picked, n := k.ofKind, 0
	for _, i := range indexes {
		picked[n] = i
		if k.kinds[i] == kind {
			n++
		}
	}
	return picked[:n]
}
