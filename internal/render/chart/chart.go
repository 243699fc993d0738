// Package chart draws lines with a band, or stacked bars, as SVG that needs no script.
//
// Across the chart, text is placed in percent and only the lines are stretched.
// So one drawing fits a phone and a wide screen, with text of the same size.
package chart

import (
	_ "embed"
	"fmt"
	"html"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/uniques-dev/uniques/internal/render"
)

// CSS is the styles that a page with an inline chart must have.
//
//go:embed chart.css
var CSS string

// MaxSeries is how many series have a colour of their own.
const MaxSeries = 6

// Sizes in pixels.
const (
	plotTop, plotHeight = 30, 220 // above the plot is the note of the point under the pointer
	height              = plotTop + plotHeight + 28
	letterWidth         = 7
	// The least widths of the plot on a phone, in a wider page, and in a file.
	narrowWidth, wideWidth, fileWidth = 250, 560, 760
)

// Chart is some series over evenly spaced, labelled positions.
type Chart struct {
	Title  string
	Labels []string // of the positions; those that do not fit are left out
	Series []Series
	Unit   string // follows the numbers on the axis, such as "%"
	Whole  bool   // the values are counts, so the axis has no fractions
	Bars   bool   // the series are stacked as bars, with negative values below the line
}

// Series has a point for each of the chart's labels.
type Series struct {
	Name   string
	Points []Point
}

// Point is a value. Low and High are its band; with both 0 it has none.
type Point struct {
	Y, Low, High float64
	Missing      bool   // the line has a gap here
	Partial      bool   // the line to it is dashed, as for an unfinished period
	Note         string // shown under the pointer
}

func (p Point) band() (low, high float64) {
	if p.Low == 0 && p.High == 0 {
		return p.Y, p.Y
	}
	return p.Low, p.High
}

// Inline returns an svg element as wide as its place in a page. It has no legend: the page
// makes one from the classes "series-0" and so on, which set the colour.
func (c Chart) Inline() string {
	var out strings.Builder
	fmt.Fprintf(&out, `<svg class="chart" role="img" aria-label="%s" width="100%%" height="%d">`, escape(c.Title), height)
	c.draw(&out, wideWidth)
	return out.String() + "</svg>"
}

// WriteFile writes charts one under another as an SVG file, each with its title and legend.
func WriteFile(w io.Writer, charts ...Chart) error {
	const left, right, heading = 72, 40, 44
	const width, each = left + fileWidth + right, heading + height + 12
	var out strings.Builder
	fmt.Fprintf(&out, `<svg xmlns="http://www.w3.org/2000/svg" class="chart-file" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d">`, width, each*len(charts))
	fmt.Fprintf(&out, "\n<style>%s</style>\n"+`<rect class="paper" width="100%%" height="100%%"/>`, CSS)
	for i, c := range charts {
		fmt.Fprintf(&out, "\n"+`<text class="heading" x="%d" y="%d">%s</text><text x="%[1]d" y="%[4]d">`, left, i*each+24, escape(c.Title), i*each+heading)
		for n, series := range c.Series {
			if series.Name != "" {
				fmt.Fprintf(&out, `<tspan class="key series-%d" dx="%d">● </tspan><tspan>%s</tspan>`, n%MaxSeries, min(n, 1)*16, escape(series.Name))
			}
		}
		fmt.Fprintf(&out, `</text><svg class="plot" x="%d" y="%d" width="%d" height="%d">`, left, i*each+heading, fileWidth, height)
		c.draw(&out, fileWidth)
		out.WriteString("</svg>")
	}
	_, err := io.WriteString(w, out.String()+"\n</svg>\n")
	return err
}

// escape also replaces the two characters that are neither controls nor allowed in XML.
func escape(text string) string {
	return html.EscapeString(strings.Map(func(r rune) rune {
		if r == 0xfffe || r == 0xffff {
			return utf8.RuneError
		}
		return r
	}, render.Printable(text)))
}

// x is a position's place, in percent of the width.
func (c Chart) x(i int) float64 {
	if c.Bars || len(c.Labels) == 1 {
		return 100 * (float64(i) + 0.5) / float64(len(c.Labels))
	}
	return 100 * float64(i) / float64(len(c.Labels)-1)
}

func (c Chart) draw(out *strings.Builder, width int) {
	axis := c.axis()
	for _, tick := range axis.ticks() {
		fmt.Fprintf(out, `<line class="grid" x2="100%%" y1="%.1f" y2="%.1[1]f"/><text class="tick" x="-10" y="%.1[1]f">%s</text>`, axis.y(tick), escape(short(tick)+c.Unit))
	}
	c.drawLabels(out, width)
	if c.Bars {
		c.drawBars(out, axis)
		return
	}
	fmt.Fprintf(out, `<svg class="plot" width="100%%" height="%d" viewBox="0 0 100 %[1]d" preserveAspectRatio="none">`, height)
	for n, series := range slices.Backward(c.Series) {
		fmt.Fprintf(out, `<g class="series-%d">`, n%MaxSeries)
		c.drawSeries(out, series.Points, axis)
		out.WriteString("</g>")
	}
	out.WriteString("</svg>")
	for i := range c.Labels {
		c.drawPosition(out, i, axis)
	}
}

func (c Chart) drawLabels(out *strings.Builder, width int) {
	room := 0
	for _, label := range c.Labels {
		room = max(room, (utf8.RuneCountInString(label)+3)*letterWidth)
	}
	needed := room * (len(c.Labels) - 1)
	step := needed/width + 1
	narrowStep := (needed/(narrowWidth*step) + 1) * step
	for i := 0; i < len(c.Labels); i += step {
		class := "label"
		if i%narrowStep != 0 || c.x(i) > 90 { // on a phone, one so near the end would stick out
			class += " wide"
		}
		if c.x(i) > 98 {
			class += " last"
		}
		fmt.Fprintf(out, `<text class="%s" x="%.2f%%" y="%d">%s</text>`, class, c.x(i), height-6, escape(c.Labels[i]))
	}
}

func (c Chart) drawSeries(out *strings.Builder, points []Point, axis axis) {
	var solid, dashed, band, area strings.Builder
	for i := 1; i < len(points); i++ {
		a, b := points[i-1], points[i]
		if a.Missing || b.Missing {
			continue
		}
		// strip adds the shape between two lines from a to b.
		strip := func(path *strings.Builder, lowA, highA, lowB, highB float64) {
			fmt.Fprintf(path, "M%.2f %.1fV%.1fL%.2f %.1fV%.1fZ", c.x(i-1), axis.y(lowA), axis.y(highA), c.x(i), axis.y(highB), axis.y(lowB))
		}
		line := &solid
		if a.Partial || b.Partial {
			line = &dashed
		} else if len(c.Series) == 1 && axis.low == 0 {
			strip(&area, 0, a.Y, 0, b.Y)
		}
		fmt.Fprintf(line, "M%.2f %.1fL%.2f %.1f", c.x(i-1), axis.y(a.Y), c.x(i), axis.y(b.Y))
		lowA, highA := a.band()
		if lowB, highB := b.band(); lowA < highA || lowB < highB {
			strip(&band, lowA, highA, lowB, highB)
		}
	}
	for _, path := range [][2]string{{"area", area.String()}, {"band", band.String()}, {"line", solid.String()}, {"line partial", dashed.String()}} {
		if path[1] != "" {
			fmt.Fprintf(out, `<path class="%s" d="%s"/>`, path[0], path[1])
		}
	}
}

// drawPosition draws the dots of one position, and what shows while the pointer is over it.
func (c Chart) drawPosition(out *strings.Builder, i int, axis axis) {
	x, half := c.x(i), 50/float64(max(len(c.Labels)-1, 1))
	left, right := max(x-half, 0), min(x+half, 100)
	fmt.Fprintf(out, `<g class="position"><rect x="%.2f%%" width="%.2f%%" height="100%%"/><line x1="%.2f%%" x2="%.2[3]f%%" y1="%d" y2="%d"/>`,
		left, right-left, x, plotTop, plotTop+plotHeight)
	var notes []string
	for n, series := range c.Series {
		isMissing := func(i int) bool { return i < 0 || i >= len(series.Points) || series.Points[i].Missing }
		if isMissing(i) {
			continue
		}
		point, class := series.Points[i], ""
		if point.Partial {
			class = " partial"
		} else if isMissing(i-1) && isMissing(i+1) {
			class = " alone"
		}
		fmt.Fprintf(out, `<circle class="series-%d%s" cx="%.2f%%" cy="%.1f" r="3.5"/>`, n%MaxSeries, class, x, axis.y(point.Y))
		if point.Note != "" {
			notes = append(notes, escape(point.Note))
		}
	}
	for line, note := range notes {
		fmt.Fprintf(out, `<text x="100%%" y="%d">%s</text>`, 16+18*line, note)
	}
	out.WriteString("</g>")
}
