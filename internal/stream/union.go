package stream

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"

	"github.com/uniques-dev/uniques/hll"
	"github.com/uniques-dev/uniques/internal/store"
)

// An approx set is frames of two types:
//
//	TagHashes:    Redis's 64-bit hashes, little-endian, in any order and perhaps repeated
//	TagRegisters: a HyperLogLog, one byte for each register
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
	hashes hashSet
	own    hashSet // of the set that is being read
	lists  [][]byte
}

func (u *union) reset() {
	u.sketch = nil
	u.hashes.reset()
}

func (u *union) addHash(h uint64) {
	if u.sketch != nil {
		u.sketch.AddHash(h)
	} else {
		u.hashes.add(h)
	}
}

func (u *union) becomeEstimate() {
	if u.sketch == nil {
		u.sketch = new(hll.Sketch)
		for _, h := range u.hashes.list {
			u.sketch.AddHash(h)
		}
	}
}

func (u *union) addStored(key store.Key, value []byte, exactBelow int) error {
	u.lists = u.lists[:0]
	listed := 0
	err := store.EachFrame(key, value, func(tag store.Tag, payload []byte) error {
		if tag == store.TagRegisters {
			u.becomeEstimate()
			return u.sketch.MergeRegisters(payload)
		}
		if u.lists, listed = append(u.lists, payload), listed+len(payload)/8; tag != store.TagHashes || len(payload)%8 != 0 {
			return store.ErrPayload
		}
		return nil
	})
	if err != nil {
		return err
	}
	if u.sketch == nil && listed > exactBelow {
		u.own.reset()
		if u.eachListed(u.own.add); len(u.own.list) > exactBelow {
			u.becomeEstimate()
		}
	}
	u.eachListed(u.addHash)
	return nil
}

func (u *union) eachListed(visit func(uint64)) {
	for _, list := range u.lists {
		for ; len(list) >= 8; list = list[8:] {
			visit(binary.LittleEndian.Uint64(list))
		}
	}
}

func (u *union) count() (_ hll.Estimate, exact bool) {
	if u.sketch != nil {
		return u.sketch.Estimate(), false
	}
	n := int64(len(u.hashes.list))
	return hll.Estimate{Count: n, Low: n, High: n}, true
}

func foldApprox(exactBelow int) store.Fold {
	return func(key store.Key, value []byte) ([]byte, error) {
		var u union
		if err := u.addStored(key, value, exactBelow); err != nil {
			return nil, err
		}
		if u.sketch != nil {
			return store.AppendFrame(nil, store.TagRegisters, u.sketch.AppendRegisters(nil)), nil
		}
		return appendHashes(nil, u.hashes.list), nil
	}
}

// hashSet is several times quicker than a map here, since its members are hashes already. The zero value is ready.
type hashSet struct {
	list  []uint64
	slots []uint32 // 1 plus a place in list, or 0
}

// slotMultiplier keeps anyone from choosing ids that share a slot. Redis's hash has no secret.
var slotMultiplier = rand.Uint64() | 1

func (s *hashSet) reset() {
	s.list, s.slots = s.list[:0], s.slots[:0]
}

func (s *hashSet) add(h uint64) {
	if 2*len(s.list) >= len(s.slots) {
		s.slots = append(s.slots[:0], make([]uint32, max(256, 4*len(s.slots)))...)
		for i, held := range s.list {
			*s.slot(held) = uint32(i + 1)
		}
	}
	if slot := s.slot(h); *slot == 0 {
		s.list = append(s.list, h)
		*slot = uint32(len(s.list))
	}
}

func (s *hashSet) slot(h uint64) *uint32 {
	at, _ := bits.Mul64(h*slotMultiplier, uint64(len(s.slots)))
	for s.slots[at] != 0 && s.list[s.slots[at]-1] != h {
		at = (at + 1) & uint64(len(s.slots)-1)
	}
	return &s.slots[at]
}
