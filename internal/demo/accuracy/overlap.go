package accuracy

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/uniques-dev/uniques/hll"
)

// An overlap study tries each size with a set that is so many times as large, and with so much of it in that set.
var (
	overlapRatios = [...]int64{1, 10, 1000}
	overlapShares = [...]float64{0, 0.1, 0.5, 0.9, 1}
)

// OverlapResult is a row for each size, ratio and share.
type OverlapResult struct {
	Trials int          `json:"trials"`
	Seed   uint64       `json:"seed"`
	Held   float64      `json:"held"` // over all the rows
	Rows   []OverlapRow `json:"rows"`
}

// OverlapRow is the errors of one overlap, as fractions of the smaller set.
type OverlapRow struct {
	Smaller  int64   `json:"smaller"`
	Larger   int64   `json:"larger"`
	Overlap  int64   `json:"overlap"`
	Bias     float64 `json:"bias"`
	RMSError float64 `json:"rms_error"`
	// SubtractingRMSError is that of the two counts less the count of their union, kept from 0 to the smaller count.
	SubtractingRMSError float64 `json:"subtracting_rms_error"`
	Held                float64 `json:"held"`
}

// overlapOutcome is one trial of one row.
type overlapOutcome struct {
	hll.Estimate
	bySubtracting int64
}

// RunOverlaps does trials of [hll.Overlap]. The study's sizes are those of the smaller set. With none, the sets have 1,000 to 10 million ids.
func RunOverlaps(ctx context.Context, s Study) (OverlapResult, error) {
	result := OverlapResult{Trials: s.Trials, Seed: s.Seed, Rows: overlapRows(s.Sizes)}
	outcomes, err := runTrials(ctx, &s, func(number uint64) []overlapOutcome { return s.overlapTrial(ctx, number, result.Rows) })
	if err != nil {
		return result, err
	}
	trials := float64(s.Trials)
	for i := range result.Rows {
		row := &result.Rows[i]
		var errors, squares, subtractingSquares, held float64
		for _, trial := range outcomes {
			miss := float64(trial[i].Count-row.Overlap) / float64(row.Smaller)
			subtractingMiss := float64(trial[i].bySubtracting-row.Overlap) / float64(row.Smaller)
			errors, squares, subtractingSquares = errors+miss, squares+miss*miss, subtractingSquares+subtractingMiss*subtractingMiss
			if holds(trial[i].Estimate, row.Overlap) {
				held++
			}
		}
		row.Bias, row.RMSError, row.SubtractingRMSError = errors/trials, math.Sqrt(squares/trials), math.Sqrt(subtractingSquares/trials)
		row.Held = held / trials
		result.Held += row.Held / float64(len(result.Rows))
	}
	return result, nil
}

func overlapRows(sizes []int64) (rows []OverlapRow) {
	largest := int64(math.MaxInt64)
	if len(sizes) == 0 {
		sizes, largest = []int64{1000, 10_000, 1_000_000, 10_000_000}, 10_000_000
	}
	for _, size := range slices.Compact(slices.Sorted(slices.Values(sizes))) {
		for _, ratio := range overlapRatios {
			for _, share := range overlapShares {
				if size*ratio <= largest {
					rows = append(rows, OverlapRow{Smaller: size, Larger: size * ratio, Overlap: int64(share * float64(size))})
				}
			}
		}
	}
	return rows
}

// overlapTrial makes each row's two sets from three separate groups of ids. Rows share the groups of one size and
// role, which saves most of the time, and leaves each row's trials independent.
func (s *Study) overlapTrial(ctx context.Context, number uint64, rows []OverlapRow) []overlapOutcome {
	source, made := newSource(s.Seed, number, s.Sequential), map[string]*hll.Sketch{}
	group := func(role string, n int64) *hll.Sketch {
		name := fmt.Sprint(role, n)
		if made[name] == nil {
			made[name], _ = s.sketchOf(ctx, source, n)
		}
		return made[name]
	}
	outcomes := make([]overlapOutcome, len(rows))
	for i, row := range rows {
		a := unite(group("shared", row.Overlap), group("a", row.Smaller-row.Overlap))
		// The larger set is as many ids as the smaller, and then the rest.
		b := unite(group("shared", row.Overlap), group("b", row.Smaller-row.Overlap), group("rest", row.Larger-row.Smaller))
		inA, inB := a.Estimate().Count, b.Estimate().Count
		bySubtracting := inA + inB - unite(a, b).Estimate().Count
		outcomes[i] = overlapOutcome{hll.Overlap(a, b), max(0, min(bySubtracting, inA, inB))}
	}
	return outcomes
}

func unite(sketches ...*hll.Sketch) *hll.Sketch {
	union := new(hll.Sketch)
	for _, sketch := range sketches {
		union.Merge(sketch)
	}
	return union
}
