// Package accuracy measures how far package hll's estimates are from the truth, over seeded
// trials with known numbers of ids. It is the work behind the accuracy command.
package accuracy

import (
	"context"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/uniques-dev/uniques/hll"
)

// defaultSizes are closest where the estimator changes from counting empty registers to weighing ranks.
func defaultSizes(sequential bool) []int64 {
	sizes := []int64{10, 100, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000}
	if sequential { // with no short cut, more would take long
		return sizes
	}
	return append(sizes, 1_000_000, 10_000_000, 100_000_000)
}

// hashBytes is what an id takes in the smallest exact set that can hold any ids: a list of their 64-bit hashes.
const hashBytes = 8

// Study is what to measure. Its result does not depend on the number of cores.
type Study struct {
	Sizes  []int64 // each from 1; with none, from 10 to 100 million
	Trials int
	Seed   uint64
	// Union, if above 1, spreads the ids over so many overlapping sketches, which are then merged.
	Union int
	// HashAll forbids the short cut for large sizes.
	HashAll bool
	// Sequential takes ids that count up, in place of random ones. Those are always hashed.
	Sequential bool
	// TrialDone, if set, is called after each trial, from several goroutines.
	TrialDone func()
}

// Result is a row for each size, from the smallest.
type Result struct {
	Trials     int    `json:"trials"`
	Seed       uint64 `json:"seed"`
	Union      int    `json:"union"`
	Sequential bool   `json:"sequential"`
	Rows       []Row  `json:"rows"`
}

// Row is the errors at one size, as fractions of it.
type Row struct {
	Size             int64   `json:"size"`
	Bias             float64 `json:"bias"`
	RMSError         float64 `json:"rms_error"`
	ExpectedRMSError float64 `json:"expected_rms_error"` // by the theory that the intervals come from
	Held             float64 `json:"held"`               // the share of trials whose 95% interval held the size
	SketchBytes      int64   `json:"sketch_bytes"`       // the mean, as Redis stores it
	ExactBytes       int64   `json:"exact_bytes"`
	Hashed           bool    `json:"hashed"` // every id was hashed, with no short cut
}

// outcome is one trial at one size.
type outcome struct {
	hll.Estimate
	bytes  int
	hashed bool
}

// Run does the trials. Each grows one set of ids through all the sizes.
func Run(ctx context.Context, s Study) (Result, error) {
	if len(s.Sizes) == 0 {
		s.Sizes = defaultSizes(s.Sequential)
	}
	s.Sizes, s.Union = slices.Compact(slices.Sorted(slices.Values(s.Sizes))), max(s.Union, 1)
	outcomes, err := runTrials(ctx, &s, func(number uint64) []outcome { return s.trial(ctx, number) })
	if err != nil {
		return Result{}, err
	}
	result, trials := Result{Trials: s.Trials, Seed: s.Seed, Union: s.Union, Sequential: s.Sequential}, float64(s.Trials)
	for i, size := range s.Sizes {
		var errors, squares, held, bytes float64
		for _, trial := range outcomes {
			miss := float64(trial[i].Count-size) / float64(size)
			errors, squares, bytes = errors+miss, squares+miss*miss, bytes+float64(trial[i].bytes)
			if holds(trial[i].Estimate, size) {
				held++
			}
		}
		result.Rows = append(result.Rows, Row{
			Size: size, Bias: errors / trials, RMSError: math.Sqrt(squares / trials), ExpectedRMSError: hll.StandardError(float64(size)),
			Held: held / trials, SketchBytes: int64(math.Round(bytes / trials)), ExactBytes: hashBytes * size, Hashed: outcomes[0][i].hashed,
		})
	}
	return result, nil
}

// runTrials runs a study's trials on all cores. It fails only if ctx ends.
func runTrials[Outcome any](ctx context.Context, s *Study, trial func(number uint64) []Outcome) ([][]Outcome, error) {
	outcomes := make([][]Outcome, s.Trials)
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < s.Trials && ctx.Err() == nil; i++ {
		workers.Go(func() error {
			outcomes[i] = trial(uint64(i))
			if s.TrialDone != nil {
				s.TrialDone()
			}
			return nil
		})
	}
	_ = workers.Wait() // a trial cannot fail
	return outcomes, ctx.Err()
}

// sketchOf returns a sketch of n new ids, and whether each of them was hashed.
func (s *Study) sketchOf(ctx context.Context, from *source, n int64) (sketch *hll.Sketch, hashed bool) {
	if n > drawAbove && !s.HashAll && !s.Sequential {
		return from.draw(n), false
	}
	return from.hash(ctx, n), true
}

func holds(e hll.Estimate, truth int64) bool { return e.Low <= truth && truth <= e.High }

func encodedBytes(sketch *hll.Sketch) int {
	encoded, _ := sketch.MarshalBinary() // the error is always nil
	return len(encoded)
}

func (s *Study) trial(ctx context.Context, number uint64) []outcome {
	source, parts := newSource(s.Seed, number, s.Sequential), make([]hll.Sketch, s.Union)
	var outcomes []outcome
	added, hashed := int64(0), true
	for _, size := range s.Sizes {
		// The new ids come in as many shares as there are parts, and neighbours have a share in common.
		for i := range parts {
			n := (size - added) / int64(len(parts)-i)
			share, isHashed := s.sketchOf(ctx, source, n)
			added, hashed = added+n, hashed && isHashed
			parts[i].Merge(share)
			parts[(i+1)%len(parts)].Merge(share)
		}
		var union hll.Sketch
		for i := range parts {
			union.Merge(&parts[i])
		}
		outcomes = append(outcomes, outcome{union.Estimate(), encodedBytes(&union), hashed})
	}
	return outcomes
}

// Comparison is the estimate of some real ids, beside their exact count.
type Comparison struct {
	Uniques     int64   `json:"uniques"`
	Estimate    int64   `json:"estimate"`
	Low         int64   `json:"low"`
	High        int64   `json:"high"`
	Error       float64 `json:"error"` // as a fraction of Uniques
	Held        bool    `json:"held"`
	SketchBytes int64   `json:"sketch_bytes"`
	ExactBytes  int64   `json:"exact_bytes"`
}

// Compare takes the sketch and the exact count of the same events. Like any count, it clamps the estimate to their number.
func Compare(sketch *hll.Sketch, uniques, events int64) Comparison {
	e := sketch.Estimate().AtMost(events)
	return Comparison{
		Uniques: uniques, Estimate: e.Count, Low: e.Low, High: e.High, Error: float64(e.Count-uniques) / float64(max(uniques, 1)),
		Held: holds(e, uniques), SketchBytes: int64(encodedBytes(sketch)), ExactBytes: hashBytes * uniques,
	}
}
