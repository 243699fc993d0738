package stream

import (
	"math/rand/v2"
	"testing"
)

func TestCountDistinctEqualsAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, size := range []int{0, 1, 2, 3, 100, 30_000} {
		for _, among := range []uint64{1, 50, 200_000, 1 << 63} {
			u, want := newUnion(), map[uint64]bool{}
			for range size {
				h := random.Uint64N(among) * 0x9e3779b97f4a7c15
				u.hashes, want[h] = append(u.hashes, h), true
			}
			if got := u.countDistinct(); got != len(want) {
				t.Errorf("%d among %d: got %d, want %d", size, among, got, len(want))
			}
			u.release()
		}
	}
}
