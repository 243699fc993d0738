package stream

import (
	"context"
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/uniques-dev/uniques/hll"
	"github.com/uniques-dev/uniques/internal/memory/inflight"
	"github.com/uniques-dev/uniques/internal/store"
)

// An approx set is frames of three types:
//
//	TagHashes:    Redis's 64-bit hashes, little-endian, in any order and perhaps repeated
//	TagRegisters: a HyperLogLog, one byte for each register
//	TagImported:  a HyperLogLog as Redis stores it, which is much shorter while it is sparse
//
// It is exact while it has only hashes, and no more different ones than exact_below.
// So whether it is exact does not depend on when it was folded.

func appendHashes(dst []byte, hashes []uint64) []byte {
	var buffer [256]byte
	payload := buffer[:0]
	for _, h := range hashes {
		payload = binary.LittleEndian.AppendUint64(payload, h)
	}
	return store.AppendFrame(dst, store.TagHashes, payload)
}

// union unites approx sets, exactly for as long as each of them is exact.
type union struct {
	sketch *hll.Sketch // set once the union is an estimate
	hashes []uint64    // until then; they may repeat
	unique int         // how many hashes were left when repeats were last dropped

	slots     []uint32 // scratch space of withoutRepeats: places in hashes, from 1
	sightings []uint64 // scratch space of countDistinct

	hasImported bool
	charged     int // hashes that a request has been charged for
}

var unions = sync.Pool{New: func() any { return new(union) }}

// newUnion returns an empty union. Release it when done.
func newUnion() *union { return unions.Get().(*union) }

func (u *union) release() {
	u.sketch, u.hashes, u.unique, u.hasImported, u.charged = nil, u.hashes[:0], 0, false, 0
	unions.Put(u)
}

// charge has a request pay for the hashes that the union has gained, unless they are few.
func (u *union) charge(ctx context.Context) error {
	const few = 1 << 15
	more := len(u.hashes) - u.charged
	if more < few {
		return nil
	}
	u.charged += more
	return inflight.Charge(ctx, more*hashBytes)
}

// shrink bounds the memory of hashes that have been appended, by adding them to the sketch or dropping repeats.
func (u *union) shrink() {
	const slack = 1 << 17
	if u.sketch != nil {
		addHashes(u.sketch, u.hashes)
		u.hashes = u.hashes[:0]
	} else if len(u.hashes) > 2*u.unique+slack {
		u.hashes = u.withoutRepeats(u.hashes)
		u.unique = len(u.hashes)
	}
}

// addHashes is AddHash for each. Until a sketch has many times as many ids as registers, whether
// a hash raises one cannot be predicted, so this takes no branch on it.
func addHashes(sketch *hll.Sketch, hashes []uint64) {
	const indexBits, worthAMerge = 14, 200
	if len(hashes) < worthAMerge {
		for _, h := range hashes {
			sketch.AddHash(h)
		}
		return
	}
	var registers [hll.Registers]byte
	for _, h := range hashes {
		rank := bits.TrailingZeros64(h>>indexBits|1<<(64-indexBits)) + 1
		registers[h%hll.Registers] = byte(max(int(registers[h%hll.Registers]), rank))
	}
	_ = sketch.MergeRegisters(registers[:]) // they are all in range
}

func (u *union) becomeEstimate() {
	if u.sketch == nil {
		u.sketch = new(hll.Sketch)
	}
}

func (u *union) addStored(key store.Key, value []byte, exactBelow int) error {
	start := len(u.hashes)
	err := store.EachFrame(key, value, func(tag store.Tag, payload []byte) error {
		if tag == store.TagRegisters {
			u.becomeEstimate()
			return u.sketch.MergeRegisters(payload)
		}
		if tag == store.TagImported {
			var sketch hll.Sketch
			err := sketch.UnmarshalBinary(payload)
			u.becomeEstimate()
			u.sketch.Merge(&sketch)
			u.hasImported = true
			return err
		}
		if tag != store.TagHashes || len(payload)%8 != 0 {
			return store.ErrPayload
		}
		hashes := slices.Grow(u.hashes, len(payload)/8)
		for ; len(payload) >= 8; payload = payload[8:] {
			hashes = append(hashes, binary.LittleEndian.Uint64(payload))
		}
		u.hashes = hashes
		return nil
	})
	if u.sketch == nil && len(u.hashes)-start > exactBelow {
		own := len(u.withoutRepeats(u.hashes[start:]))
		u.hashes = u.hashes[:start+own]
		if own > exactBelow {
			u.becomeEstimate()
		}
	}
	u.shrink()
	return err
}

// slotMultiplier keeps anyone from choosing ids that share a slot. Redis's hash has no secret.
var slotMultiplier = rand.Uint64() | 1

// withoutRepeats works in place. It is several times quicker than a map or a sort, since these are hashes already.
func (u *union) withoutRepeats(hashes []uint64) []uint64 {
	width := bits.Len(uint(len(hashes))*4 + 1)
	u.slots = append(u.slots[:0], make([]uint32, 1<<width)...)
	slots, kept := u.slots, hashes[:0]
	for _, h := range hashes {
		at := h * slotMultiplier >> ((64 - width) & 63)
		for slots[at] != 0 && kept[slots[at]-1] != h {
			at = (at + 1) & uint64(len(slots)-1)
		}
		if slots[at] == 0 {
			kept = append(kept, h)
			slots[at] = uint32(len(kept))
		}
	}
	return kept
}

// countDistinct counts the different hashes, and leaves them in no useful state. A hash table spends its time on
// branches that cannot be predicted, so this first sets aside, with no branches, the hashes that surely occur once:
// those that are alone in their bit of a bitmap. Only the others go through the table.
func (u *union) countDistinct() int {
	// There are 8 to 16 bits for each hash. A word has 32 of them in its low half, and in its high half which were hit twice.
	width := bits.Len(uint(len(u.hashes))/4 + 1)
	u.sightings = append(u.sightings[:0], make([]uint64, 1<<width)...)
	words, hashes, multiplier, shift := u.sightings, u.hashes, slotMultiplier, (64-width)&63
	for _, h := range hashes {
		word, bit := &words[h*multiplier>>shift], uint64(1)<<(h%32)
		*word |= *word&bit<<32 | bit
	}
	doubtful := 0
	for _, h := range hashes {
		hashes[doubtful] = h
		doubtful += int(words[h*multiplier>>shift] >> (32 + h%32) & 1)
	}
	return len(hashes) - doubtful + len(u.withoutRepeats(hashes[:doubtful]))
}

// count is the last use of a union.
func (u *union) count() (_ hll.Estimate, exact bool) {
	u.shrink()
	if u.sketch != nil {
		return u.sketch.Estimate(), false
	}
	n := int64(u.countDistinct())
	return hll.Estimate{Count: n, Low: n, High: n}, true
}

func foldApprox(exactBelow int) store.FoldFunc {
	return func(key store.Key, value []byte) ([]byte, error) {
		u := newUnion()
		defer u.release()
		if err := u.addStored(key, value, exactBelow); err != nil {
			return nil, err
		}
		if u.hasImported {
			if encoded, _ := u.sketch.MarshalBinary(); len(encoded) < hll.Registers/2 { // sparse
				return store.AppendFrame(nil, store.TagImported, encoded), nil
			}
		}
		if u.sketch != nil {
			return store.AppendFrame(nil, store.TagRegisters, u.sketch.AppendRegisters(nil)), nil
		}
		return appendHashes(nil, u.withoutRepeats(u.hashes)), nil
	}
}
