package chart

import (
	"math"
	"strconv"
)

// axis runs from low to high in round steps, and always has 0.
type axis struct{ low, high, step float64 }

func (c Chart) axis() axis {
	const mostSteps = 5
	var least, most float64
	for _, series := range c.Series {
		for _, point := range series.Points {
			if low, high := point.band(); !point.Missing {
				least, most = min(least, low, point.Y), max(most, high, point.Y)
			}
		}
	}
	for i := 0; c.Bars && i < len(c.Labels); i++ {
		for _, part := range c.stack(i) {
			least, most = min(least, part.low), max(most, part.high)
		}
	}
	if least == most {
		most = 1
	}
	rough := (most - least) / mostSteps
	if c.Whole {
		rough = max(rough, 1)
	}
	power := math.Pow(10, math.Floor(math.Log10(rough)))
	step := 10 * power
	for _, times := range []float64{5, 2, 1} {
		if times*power >= rough {
			step = times * power
		}
	}
	return axis{math.Floor(least/step) * step, math.Ceil(most/step) * step, step}
}

func (a axis) ticks() (ticks []float64) {
	for i := math.Round(a.low / a.step); i <= math.Round(a.high/a.step); i++ {
		ticks = append(ticks, i*a.step)
	}
	return ticks
}

// y is a value's distance from the top, in pixels.
func (a axis) y(value float64) float64 { return plotTop + plotHeight*(a.high-value)/(a.high-a.low) }

// short writes 2500 as 2.5k.
func short(n float64) string {
	suffixes := []string{"", "k", "M", "B", "T"}
	for ; math.Abs(n) >= 1000 && len(suffixes) > 1; suffixes = suffixes[1:] {
		n /= 1000
	}
	return strconv.FormatFloat(n, 'f', -1, 32) + suffixes[0]
}
