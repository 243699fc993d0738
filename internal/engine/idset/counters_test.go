package idset

import (
	"math/rand/v2"
	"testing"

	"github.com/uniques-dev/uniques/internal/store"
)

// Each set is one to three frames that overlap, of sizes and spreads that give every stored form.
func TestCountersOfStoredSetsAgreeWithAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 12 {
		most, want := 1+round%7, map[uint32]int{}
		inner, outer, members := NewCounters(most), NewCounters(most), NewChunk()
		var listed []uint32
		for range 20 {
			var value []byte
			set := map[uint64]bool{}
			for range 1 + random.IntN(3) {
				ordinals, spread := make([]uint64, []int{3, 300, 3000, 20_000}[random.IntN(4)]), []uint64{500, 30_000, 1 << ChunkBits}[random.IntN(3)]
				for i := range ordinals {
					ordinals[i] = random.Uint64N(spread)
					set[ordinals[i]] = true
				}
				value = AppendDelta(value, ordinals)
			}
			for ordinal := range set {
				want[uint32(ordinal)]++
			}
			if err := members.AddStored(store.Key{}, value); err != nil {
				t.Fatal(err)
			}
			listed = members.TakeFew(listed, value)
			[]Counters{inner, outer}[random.IntN(2)].Take(members)
		}
		inner.Absorb(outer)
		inner.AddEach(listed)
		inner.AtLeast(most, members)
		for offset := range uint32(1 << ChunkBits) {
			if members.Has(offset) != (want[offset] >= most) {
				t.Fatalf("round %d: offset %d is in %d sets, and the limit is %d", round, offset, want[offset], most)
			}
		}
	}
}
