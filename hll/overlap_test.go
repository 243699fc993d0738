package hll

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func randomSketch(random *rand.Rand, n int) *Sketch {
	s := new(Sketch)
	for range n {
		s.AddHash(random.Uint64())
	}
	return s
}

func TestOverlapStaysInItsBounds(t *testing.T) {
	random, full := rand.New(rand.NewPCG(1, 1)), new(Sketch)
	if err := full.MergeRegisters(bytes.Repeat([]byte{maxRank}, Registers)); err != nil {
		t.Fatal(err)
	}
	sketches := []*Sketch{full}
	for _, n := range []int{0, 1, 2, 30, 5000, 300_000} {
		sketches = append(sketches, randomSketch(random, n))
	}
	for i, a := range sketches {
		for j, b := range sketches {
			inA, inB := a.Estimate().Count, b.Estimate().Count
			for most, e := range map[int64]Estimate{min(inA, inB): Overlap(a, b), inA: Difference(a, b)} {
				if e.Low < 0 || e.Low > e.Count || e.Count > e.High || e.Count > most {
					t.Errorf("sketches %d and %d: %+v, with at most %d", i, j, e, most)
				}
			}
		}
	}
}

func TestDifferenceIntervalsHold(t *testing.T) {
	random, held := rand.New(rand.NewPCG(1, 2)), 0
	const trials = 400
	for i := range trials {
		alone := []int{500, 5000, 20_000}[i%3]
		a := randomSketch(random, []int{0, 300, 3000, 20_000}[i%4])
		b := randomSketch(random, 20_000)
		b.Merge(a)
		a.Merge(randomSketch(random, alone))
		if e := Difference(a, b); e.Low <= int64(alone) && int64(alone) <= e.High {
			held++
		}
	}
	if held < 0.92*trials || held > 0.98*trials {
		t.Errorf("the interval held in %d of %d trials", held, trials)
	}
}

func BenchmarkOverlap(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 3))
	x, y, shared := randomSketch(random, 500_000), randomSketch(random, 200_000), randomSketch(random, 100_000)
	x.Merge(shared)
	y.Merge(shared)
	for b.Loop() {
		Overlap(x, y)
	}
}
