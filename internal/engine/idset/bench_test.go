package idset

import (
	"math/rand/v2"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
)

// BenchmarkSparseChunks reads both forms of a chunk in which 1 offset in 100 is a member.
func BenchmarkSparseChunks(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	var offsets []uint32
	for offset := range uint32(1 << ChunkBits) {
		if random.IntN(100) == 0 {
			offsets = append(offsets, offset)
		}
	}
	c, gaps := new(Chunk), appendGaps(nil, offsets)
	bitmap, _ := roaring.BitmapOf(offsets...).ToBytes()
	for name, read := range map[string]func() error{"gaps": func() error { return c.addGaps(gaps) }, "roaring": func() error { return c.addRoaring(bitmap) }} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if err := read(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
