package distinct

import (
	"math/bits"
	"math/rand/v2"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// seed makes a run's hashes unknown in advance, so no input can be made to collide.
type seed [8]uint64

func newSeed() (s seed) {
	for i := range s {
		s[i] = rand.Uint64() | 1
	}
	return s
}

// mix multiplies two words, and adds the halves of the product without carries.
func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b)
	return high ^ low
}

// packed hashes a packed key. The low bits choose its shard, and the top ones its place in a table.
func (s *seed) packed(key words) uint64 { return mix(mix(key.a^s[0], key.b^s[1]), s[2]) }

// Texts of these lengths are read as four pieces of 16 bytes, which may overlap.
// So no branch depends on the length, which the processor could not predict.
const minPiecedBytes, maxPiecedBytes = 16, 64

func isPieced(length int) bool { return uint(length-minPiecedBytes) <= maxPiecedBytes-minPiecedBytes }

// piece returns the 16 bytes at an offset. The callers' test of the length stands in for a check of the bounds.
func piece(text *byte, offset int) *words { return (*words)(unsafe.Add(unsafe.Pointer(text), offset)) }

// hashTexts hashes keys that are kept as bytes. After the first, it stops at an id that may be of another kind. It returns how many it has done.
func (s *seed) hashTexts(ids [][]byte, hashes []words) int {
	hashes = hashes[:len(ids)]
	for i, id := range ids {
		n := len(id)
		if i > 0 && mayPack(id) {
			return i
		}
		var hash uint64
		if isPieced(n) {
			text, last := unsafe.SliceData(id), n-16
			p, q, r, t := piece(text, 0), piece(text, min(16, last)), piece(text, min(32, last)), piece(text, last)
			hash = mix(p.a^s[0], p.b^s[1]) + mix(q.a^s[2], q.b^s[3]) + mix(r.a^s[4], r.b^s[5]) + mix(t.a^s[6], t.b^s[7]) + uint64(n)*s[2]
		} else {
			hash = xxh3.HashSeed(id, s[0])
		}
		hashes[i] = words{hash, hash}
	}
	return len(ids)
}
