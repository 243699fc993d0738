// These tests are arithmetic on millions of ids, which the race detector makes twenty times slower.

//go:build !race

package accuracy

import (
	"math"
	"testing"

	"github.com/uniques-dev/uniques/hll"
)

func TestIntervalsHoldTheTruth(t *testing.T) {
	for _, s := range []Study{
		{Sizes: []int64{2000, 10_000, 40_000}, Trials: 1000, Seed: 1},
		{Sizes: []int64{2000, 10_000}, Trials: 1000, Seed: 2, Union: 3},
	} {
		for _, row := range run(t, s) {
			if row.Held < 0.93 || row.Held > 0.97 || math.Abs(row.Bias) > 0.001 || math.Abs(row.RMSError/row.ExpectedRMSError-1) > 0.07 || !row.Hashed {
				t.Errorf("union of %d: %+v", s.Union, row)
			}
		}
	}
}

// The short cut must give each rank as often as hashing does, whether or not some registers stay empty.
func TestDrawingEqualsHashing(t *testing.T) {
	for _, size := range []int64{20_000, 1_000_000} {
		var counts [2][64]float64
		for trial := range uint64(10) {
			s := newSource(1, trial, false)
			for i, sketch := range []*hll.Sketch{s.hash(t.Context(), size), s.draw(size)} {
				for _, rank := range sketch.AppendRegisters(nil) {
					counts[i][rank]++
				}
			}
		}
		var chiSquare, ranks float64
		for rank, hashed := range counts[0] {
			if drawn := counts[1][rank]; hashed+drawn >= 10 {
				chiSquare, ranks = chiSquare+(hashed-drawn)*(hashed-drawn)/(hashed+drawn), ranks+1
			}
		}
		if limit := ranks + 4*math.Sqrt(2*ranks); chiSquare > limit || ranks < 10 {
			t.Errorf("%d ids: chi-square is %.1f over %v ranks, want at most %.1f", size, chiSquare, ranks, limit)
		}
	}
}

// It must also vary as much from trial to trial. Drawing each register apart would nearly treble the error at this size.
func TestDrawingVariesAsHashingDoes(t *testing.T) {
	const size, trials = 5000, 1000
	var squares [2]float64
	for trial := range uint64(trials) {
		s := newSource(1, trial, false)
		for i, sketch := range []*hll.Sketch{s.hash(t.Context(), size), s.draw(size)} {
			squares[i] += math.Pow(float64(sketch.Estimate().Count-size), 2)
		}
	}
	if ratio := math.Sqrt(squares[1] / squares[0]); math.Abs(ratio-1) > 0.1 {
		t.Errorf("the drawn error is %.2f times the hashed one", ratio)
	}
}

func TestLargeSizes(t *testing.T) {
	row := run(t, Study{Sizes: []int64{100_000_000}, Trials: 100, Seed: 1})[0]
	// Each bound is three standard errors for 100 trials.
	if row.Hashed || row.Held < 0.885 || math.Abs(row.Bias) > 0.0025 || math.Abs(row.RMSError/0.0081-1) > 0.21 || row.SketchBytes != 12_304 {
		t.Errorf("%+v", row)
	}
	if !run(t, Study{Sizes: []int64{drawAbove + 1}, Trials: 1, HashAll: true})[0].Hashed {
		t.Error("it took the short cut")
	}
}
