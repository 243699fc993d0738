package hll

import "math"

// Overlap estimates how many ids are in both sketches, by the joint maximum-likelihood method of Ertl's paper. That
// compares the sketches register by register, and is more precise than adding and subtracting their counts.
// The estimate is never above that of the smaller sketch.
func Overlap(a, b *Sketch) Estimate {
	m := fitJoint(a, b)
	return m.estimate(inBoth, min(m.counts[0], m.counts[1]))
}

// Difference estimates how many ids are in a and not in b, in the way of [Overlap]. It is never above a's estimate.
func Difference(a, b *Sketch) Estimate {
	m := fitJoint(a, b)
	return m.estimate(onlyInA, m.counts[0])
}

// The ids of two sets fall into three parts. A sizes has a number for each.
const onlyInA, onlyInB, inBoth = 0, 1, 2

type sizes [3]float64

// leastSize stands for an empty part, since the likelihood's slopes have no value at 0.
const leastSize = 1e-3

// z90 is the normal quantile that leaves 5% in one tail.
const z90 = 1.644854

// joint is the sizes that best explain two sketches.
type joint struct {
	counts  [2]float64 // each sketch's own estimate
	sizes   sizes
	topRank int // higher ranks are too rare to matter
}

// pairs counts, for one rank, the registers in which a sketch has that rank, by how the other sketch compares.
type pairs struct {
	lower, higher [2]float64 // for each sketch: it has the rank, and is the lower or the higher of the two
	equal         float64
}

func comparePairs(a, b *Sketch) (atRank [maxRank + 1]pairs) {
	var table [64][64]uint16
	ours, theirs := a.registers(), b.registers()
	for i, rank := range ours {
		table[rank%64][theirs[i]%64]++
	}
	for low := range atRank {
		atRank[low].equal = float64(table[low][low])
		for high := low + 1; high <= maxRank; high++ {
			if table[low][high]|table[high][low] == 0 {
				continue
			}
			aIsLower, bIsLower := float64(table[low][high]), float64(table[high][low])
			atRank[low].lower[0] += aIsLower
			atRank[high].higher[1] += aIsLower
			atRank[low].lower[1] += bIsLower
			atRank[high].higher[0] += bIsLower
		}
	}
	return atRank
}

// fitJoint starts from the sizes that adding and subtracting give, and climbs the likelihood by Fisher's scoring.
func fitJoint(a, b *Sketch) *joint {
	observed := comparePairs(a, b)
	var atRank [3][maxRank + 1]int // of a, of b, and of their union
	m := &joint{}
	for rank, p := range observed {
		atRank[0][rank] = int(p.lower[0] + p.equal + p.higher[0])
		atRank[1][rank] = int(p.lower[1] + p.equal + p.higher[1])
		atRank[2][rank] = int(p.higher[0] + p.equal + p.higher[1])
		if atRank[2][rank] > 0 {
			m.topRank = min(rank+4, maxRank)
		}
	}
	countOf := func(i int) float64 { return min(rawEstimate(&atRank[i]), math.MaxInt64) }
	m.counts = [2]float64{countOf(0), countOf(1)}
	smaller, union := min(m.counts[0], m.counts[1]), countOf(2)
	both := max(0, min(m.counts[0]+m.counts[1]-union, smaller))
	m.sizes = sizes{max(m.counts[0]-both, 1), max(m.counts[1]-both, 1), max(both, 1)}

	const maxSteps, closeEnough = 60, 1e-6 // in squared standard errors
	damping, lastGain := 1.0, math.Inf(1)
	for range maxSteps {
		step, gain := m.step(&observed)
		if math.IsNaN(gain) || math.IsInf(gain, 0) { // a sketch from outside can have every register full
			break
		}
		if gain >= lastGain { // it has overshot
			damping /= 2
		}
		for i := range step {
			m.sizes[i] = max(m.sizes[i]+damping*step[i], leastSize)
		}
		if gain < closeEnough {
			break
		}
		lastGain = gain
	}
	return m
}

// step returns the move towards the likeliest sizes that leaves none negative, and about what it gains.
func (m *joint) step(observed *[maxRank + 1]pairs) (step sizes, gain float64) {
	slope, information := m.measure(m.sizes, observed)
	free := [3]bool{true, true, true}
	for {
		step = information.solve(slope)
		worst := -1
		for i := range step {
			isNegative := free[i] && m.sizes[i]+step[i] < leastSize
			if isNegative && (worst < 0 || step[i]/m.sizes[i] < step[worst]/m.sizes[worst]) {
				worst = i
			}
		}
		if worst < 0 {
			break
		}
		// That part becomes empty, and the others are solved again with it held there.
		free[worst] = false
		move := leastSize - m.sizes[worst]
		for i := range slope {
			if i != worst {
				slope[i] -= information[i][worst] * move
				information[i][worst], information[worst][i] = 0, 0
			}
		}
		slope[worst] = information[worst][worst] * move
	}
	for i := range step {
		gain += step[i] * slope[i]
	}
	return step, gain
}

// measure returns the slope of the log-likelihood at some sizes, and the Fisher information there.
//
// Let each part's number of ids be Poisson. A part of size n then leaves a register at rank k or below with the
// chance exp(-n·w), where w is 2^-k / Registers. A pair of registers adds to the log-likelihood a term that is
// linear in the sizes, and for each register that is not empty, the log of the chance that some id reached its rank.
func (m *joint) measure(n sizes, observed *[maxRank + 1]pairs) (slope sizes, information matrix) {
	w := math.Ldexp(1.0/Registers, -m.topRank)
	var reaches sizes // for each part, the chance that an id of it has this rank in a register
	for i := range n {
		reaches[i] = -math.Expm1(-n[i] * w)
	}
	for rank := m.topRank; rank >= 0; rank-- {
		p := &observed[rank]
		slope[onlyInA] -= w * (p.lower[0] + p.equal + p.higher[0])
		slope[onlyInB] -= w * (p.lower[1] + p.equal + p.higher[1])
		slope[inBoth] -= w * (p.lower[0] + p.equal + p.lower[1])
		if rank == 0 {
			break
		}
		misses := sizes{1 - reaches[0], 1 - reaches[1], 1 - reaches[2]}
		// add takes one way for a pair to turn out: the chance that the rank is reached, that chance's slopes, how
		// often it was observed, and the chance of all else that it takes.
		add := func(chance float64, slopes sizes, times, rest float64) {
			inverse := w / chance
			weight := Registers * rest * w * inverse
			for i, s := range slopes {
				slope[i] += times * s * inverse
				for j, t := range slopes {
					information[i][j] += weight * s * t
				}
			}
		}
		// curve takes the second derivatives of such a chance, which go with the first in the information.
		curve := func(i, j int, amount float64) { information[i][j] += Registers * w * w * amount }
		for own := range 2 {
			other := 1 - own
			var alone, shared sizes
			alone[own] = misses[own]
			below := misses[other] * misses[inBoth]
			rest := misses[own] * below * below
			add(reaches[own], alone, p.higher[own], rest)
			curve(own, own, rest*misses[own])

			missed := misses[own] * misses[inBoth]
			shared[own], shared[inBoth] = missed, missed
			rest = missed * reaches[other]
			add(reaches[own]+reaches[inBoth]*misses[own], shared, p.lower[own], rest)
			for _, at := range [4][2]int{{own, own}, {own, inBoth}, {inBoth, own}, {inBoth, inBoth}} {
				curve(at[0], at[1], rest*missed)
			}
		}
		// Equal ranks come from a shared id, or else from an id of each set.
		rest, noShared := misses[0]*misses[1]*misses[2], misses[inBoth]
		slopes := sizes{noShared * misses[0] * reaches[1], noShared * misses[1] * reaches[0], noShared * (1 - reaches[0]*reaches[1])}
		add(reaches[inBoth]+noShared*reaches[0]*reaches[1], slopes, p.equal, rest)
		curve(inBoth, inBoth, rest*slopes[inBoth])
		for own := range 2 {
			curve(own, own, rest*slopes[own])
			curve(own, inBoth, rest*slopes[own])
			curve(inBoth, own, rest*slopes[own])
			curve(own, 1-own, -rest*rest)
		}
		w *= 2
		for i, chance := range reaches {
			reaches[i] = chance * (2 - chance)
		}
	}
	return slope, information
}

// standardError returns that of a part's estimate, if its true size were the given one and both sets kept theirs.
func (m *joint) standardError(part int, size float64) float64 {
	moreShared := size - m.sizes[part]
	if part != inBoth {
		moreShared = -moreShared
	}
	// With almost nothing shared, much of the information is in ties at high ranks. Those are so rare that no
	// estimate is as precise as they promise, so at least a third of the estimated overlap is taken as shared.
	// With that share, trials of sets with no overlap give intervals that reach 0 in 94 to 96 of 100.
	moreShared = max(moreShared, -2.0/3*m.sizes[inBoth])
	n := sizes{max(m.sizes[0]-moreShared, leastSize), max(m.sizes[1]-moreShared, leastSize), max(m.sizes[2]+moreShared, leastSize)}
	var none [maxRank + 1]pairs
	_, information := m.measure(n, &none)
	var unit sizes
	unit[part] = 1
	// The number of ids is fixed, so take the Poisson's own variance out again.
	return math.Sqrt(max(information.solve(unit)[part]-n[part], 0))
}

// estimate returns a part's size, which is within a set of the given size, with its interval.
//
// The error depends much on the size itself: a set that seems to lie wholly in a far larger one may well have ids
// outside it. So the interval is the sizes that would, with their own error, give this estimate 95 times in 100.
func (m *joint) estimate(part int, within float64) Estimate {
	if within == 0 {
		return Estimate{}
	}
	n := min(m.sizes[part], within)
	below := widestDistance(n, func(distance float64) bool {
		size := n - distance
		spread := m.standardError(part, size)
		if size < z95*spread { // no estimate is negative, so all the misses of such a size are on this side
			return distance <= z90*spread
		}
		return distance <= z95*spread
	})
	// The set's own interval bounds the part's. It takes all the misses that the low end leaves.
	ownError := StandardError(within)
	missesBelow := math.Erfc((within-n+below)/(ownError*within)/math.Sqrt2) / 2
	z := math.Sqrt2 * math.Erfcinv(2*(0.05-min(missesBelow, 0.025)))
	above := widestDistance(within/(1-z*ownError)-n, func(distance float64) bool {
		return distance <= z95*m.standardError(part, n+distance)
	})
	return Estimate{Count: round(n), Low: round(n - below), High: round(n + above)}
}

// widestDistance returns the distance, up to most, at which fits turns false. It is right to about 1 part in 100.
func widestDistance(most float64, fits func(distance float64) bool) float64 {
	near, far := 0.1, most
	if far <= near || fits(far) {
		return max(far, 0)
	}
	for far > 1.02*near {
		middle := math.Sqrt(near * far)
		if fits(middle) {
			near = middle
		} else {
			far = middle
		}
	}
	return math.Sqrt(near * far)
}

// matrix is symmetric and positive definite.
type matrix [3][3]float64

// solve returns the x for which the matrix times x is y, by Gaussian elimination.
func (a matrix) solve(y sizes) (x sizes) {
	for pivot := range a {
		for row := pivot + 1; row < len(a); row++ {
			factor := a[row][pivot] / a[pivot][pivot]
			y[row] -= factor * y[pivot]
			for column := range a {
				a[row][column] -= factor * a[pivot][column]
			}
		}
	}
	for row := len(a) - 1; row >= 0; row-- {
		for column := row + 1; column < len(a); column++ {
			y[row] -= a[row][column] * x[column]
		}
		x[row] = y[row] / a[row][row]
	}
	return x
}
