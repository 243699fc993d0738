package distinct

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"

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
func (s *seed) packed(key words) uint64 { return mix(mix(key[0]^s[0], key[1]^s[1]), s[2]) }

// Texts of these lengths are read as four pieces of 16 bytes, which may overlap.
// So no branch depends on the length, which the processor could not predict.
const minPiecedBytes, maxPiecedBytes = 16, 64

// text hashes a key that is kept as bytes.
func (s *seed) text(text []byte) uint64 {
	n := len(text)
	if n < minPiecedBytes || n > maxPiecedBytes {
		return xxh3.HashSeed(text, s[0])
	}
	last := n - 16
	return hashPiece(text, s[0], s[1]) + hashPiece(text[min(16, last):], s[2], s[3]) +
		hashPiece(text[min(32, last):], s[4], s[5]) + hashPiece(text[last:], s[6], s[7]) + uint64(n)*s[2]
}

func hashPiece(text []byte, a, b uint64) uint64 {
	return mix(binary.LittleEndian.Uint64(text[8:16])^b, binary.LittleEndian.Uint64(text)^a)
}

// sameText is bytes.Equal, by pieces where it can.
func sameText(a, b []byte) bool {
	n := len(a)
	if n != len(b) || n < minPiecedBytes || n > maxPiecedBytes {
		return string(a) == string(b)
	}
	last := n - 16
	second, third := min(16, last), min(32, last)
	return [16]byte(a) == [16]byte(b) && [16]byte(a[second:]) == [16]byte(b[second:]) &&
		[16]byte(a[third:]) == [16]byte(b[third:]) && [16]byte(a[last:]) == [16]byte(b[last:])
}
