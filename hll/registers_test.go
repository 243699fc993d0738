package hll

import (
	"math/rand/v2"
	"testing"
)

func TestRegisterKernels(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var a, b, want [Registers]uint8
	for i := range a {
		a[i], b[i] = uint8(random.IntN(maxRank+1)), uint8(random.IntN(maxRank+1))
		want[i] = max(a[i], b[i])
	}
	var s Sketch
	if s.MergeRegisters(a[:]) != nil || s.MergeRegisters(b[:]) != nil || s.MergeRegisters(b[1:]) == nil || string(s.AppendRegisters(nil)) != string(want[:]) {
		t.Error("the merge differs")
	}
	if raiseToPortably(&a, &b); a != want || !withinRanksPortably(&a) {
		t.Error("the portable merge differs")
	}
	for rank := maxRank + 1; rank < 256; rank++ {
		bad := want
		if bad[random.IntN(Registers)] = uint8(rank); withinRanks(&bad) || withinRanksPortably(&bad) {
			t.Errorf("accepted rank %d", rank)
		}
	}
}
