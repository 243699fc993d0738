package hll

import (
	"bytes"
	"math"
)

// z95 is the normal quantile that leaves 2.5% in each tail.
const z95 = 1.959964

// Estimate is a distinct count with its 95% interval.
type Estimate struct {
	// Count equals Redis's PFCOUNT.
	Count int64
	// Low and High hold the true count 95 times in 100. For an unbroken run of
	// numbered ids, which Redis's hash mixes less well, it can be 91 times.
	Low, High int64
}

// AtMost clamps the estimate to a known bound, such as the number of events.
func (e Estimate) AtMost(limit int64) Estimate {
	return Estimate{Count: min(e.Count, limit), Low: min(e.Low, limit), High: min(e.High, limit)}
}

// Estimate returns the number of distinct ids added, by the improved raw
// estimator of Otmar Ertl, "New cardinality estimation algorithms for
// HyperLogLog sketches" (2017).
func (s *Sketch) Estimate() Estimate {
	atRank := s.histogram()
	n := rawEstimate(&atRank)
	margin := z95 * StandardError(n)
	return Estimate{Count: round(n), Low: round(n / (1 + margin)), High: round(n / (1 - margin))}
}

// rawEstimate takes the number of registers at each rank.
func rawEstimate(atRank *[maxRank + 1]int) float64 {
	const m = float64(Registers)
	z := m * tau(1-float64(atRank[maxRank])/m)
	for rank := maxRank - 1; rank >= 1; rank-- {
		z = (z + float64(atRank[rank])) / 2
	}
	empty, _ := sigma(float64(atRank[0]) / m)
	z += float64(m * empty)
	return 1 / (2 * math.Ln2) * m * m / z
}

// StandardError returns the relative standard error of an estimate of n ids.
// It rises from 0.55% for a few thousand ids to 0.81% for a million and more.
func StandardError(n float64) float64 {
	const m = float64(Registers)
	// The error has stopped changing long before the ranks run out.
	load := min(n/m, 1<<20)
	if load <= 0 {
		return 0
	}
	if load < 0.1 {
		// Here the estimator is linear counting, whose variance is m(e^t-t-1).
		// The general form below would subtract two nearly equal numbers.
		return math.Sqrt(m*(math.Expm1(load)-load)) / n
	}
	// The delta method. If the number of ids were Poisson, registers would be
	// independent with P(rank <= k) = exp(-load/2^k). One at rank k >= 1 adds
	// 2^-k to the estimator's denominator, and an empty one the slope of sigma.
	atMost := math.Exp(-load)
	denominator, slope := sigma(atMost)
	mean, meanSquare := atMost*slope, atMost*slope*slope
	for rank := 1; rank < maxRank; rank++ {
		weight := math.Ldexp(1, -rank)
		p := math.Exp(-load*weight) - atMost
		atMost += p
		denominator += p * weight
		mean += p * weight
		meanSquare += p * weight * weight
	}
	poisson := (meanSquare - mean*mean) / (m * denominator * denominator)
	// The number of ids is fixed, so take the Poisson's own variance out again.
	return math.Sqrt(poisson - 1/(load*m))
}

// histogram counts the registers at each rank.
func (s *Sketch) histogram() (atRank [maxRank + 1]int) {
	if s.dense == nil {
		for _, entry := range s.sparse {
			atRank[uint8(entry)]++
		}
		atRank[0] = Registers - s.used
		return atRank
	}
	// Only the lowest twenty or so ranks occur, and a vector search for each is quicker than a tally.
	for rank, left := 0, Registers; left > 0; rank++ {
		atRank[rank] = bytes.Count(s.dense[:], []byte{byte(rank)})
		left -= atRank[rank]
	}
	return atRank
}

// sigma returns x + Σ x^(2^k)·2^(k-1) over k >= 1, and its derivative.
// The float64 conversions forbid fused multiply-adds, so all platforms agree.
func sigma(x float64) (sum, slope float64) {
	if x == 1 {
		return math.Inf(1), math.Inf(1)
	}
	sum, slope = x, 1
	for power, weight := x*x, 1.0; power > 0; power, weight = power*power, 2*weight {
		sum += float64(power * weight)
		slope += float64(2 * weight * weight * power / x)
	}
	return sum, slope
}

// tau returns (1 - x - Σ (1 - x^(2^-k))²·2^-k) / 3 over k >= 1.
func tau(x float64) float64 {
	if x == 0 || x == 1 {
		return 0
	}
	sum := 1 - x
	for weight := 0.5; ; weight /= 2 {
		x = math.Sqrt(x)
		next := sum - float64((1-x)*(1-x)*weight)
		if next == sum {
			return sum / 3
		}
		sum = next
	}
}

// round saturates, because a sketch from outside can have every register full.
func round(x float64) int64 {
	if x >= math.MaxInt64 {
		return math.MaxInt64
	}
	return int64(math.Round(x))
}
