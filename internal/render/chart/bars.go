package chart

import (
	"fmt"
	"strings"
)

// barPart is where one series lies in a stacked bar.
type barPart struct{ low, high float64 }

// stack returns a part for each series at a position. Positive values pile up from 0, and negative ones down.
func (c Chart) stack(i int) []barPart {
	parts := make([]barPart, len(c.Series))
	var bottom, top float64
	for n, series := range c.Series {
		y := series.Points[i].Y
		if y < 0 {
			parts[n] = barPart{bottom + y, bottom}
			bottom += y
		} else {
			parts[n] = barPart{top, top + y}
			top += y
		}
	}
	return parts
}

// drawBars shows the first series' note under the pointer, for the whole bar.
func (c Chart) drawBars(out *strings.Builder, axis axis) {
	slot := 100 / float64(len(c.Labels))
	width := min(0.8*slot, 12)
	for i := range c.Labels {
		for n, part := range c.stack(i) {
			class := ""
			if c.Series[n].Points[i].Partial {
				class = " partial"
			}
			fmt.Fprintf(out, `<rect class="bar series-%d%s" x="%.2f%%" width="%.2f%%" y="%.1f" height="%.1f"/>`,
				n%MaxSeries, class, c.x(i)-width/2, width, axis.y(part.high), axis.y(part.low)-axis.y(part.high))
		}
		fmt.Fprintf(out, `<g class="position"><rect x="%.2f%%" width="%.2f%%" height="100%%"/><text x="100%%" y="16">%s</text></g>`,
			c.x(i)-slot/2, slot, escape(c.Series[0].Points[i].Note))
	}
}
