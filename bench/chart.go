//go:build unix

package main

import (
	"errors"
	"fmt"
	"html"
	"io"
	"math"
	"os"
	"strconv"
	"strings"
)

// writeChart draws the first table of a Markdown page as SVG. Its columns are those of the closing table.
// A bar starts at 1×, which is level with the peer, and the scale doubles at each line.
func writeChart(w io.Writer, page string) error {
	text, err := os.ReadFile(page)
	if err != nil {
		return err
	}
	const level, doubling, rowHeight, top, width = 400.0, 70.0, 20, 44, 820
	var bars strings.Builder
	y := top
	for line := range strings.Lines(string(text)) {
		cells := strings.Split(strings.ReplaceAll(line, "`", ""), " | ")
		if len(cells) < 6 && y > top {
			break
		} else if len(cells) < 6 {
			continue
		}
		speed, err := strconv.ParseFloat(strings.TrimSuffix(cells[5], "×"), 64)
		if err != nil {
			continue // the heading
		}
		end, color := level+doubling*math.Log2(min(max(speed, 0.5), 16)), "#2a78d6"
		if speed < 1 {
			color = "#d0602a"
		}
		peer, _, _ := strings.Cut(cells[3], ",")
		fmt.Fprintf(&bars, `<text x="%g" y="%d" text-anchor="end">%s</text>`, level-doubling, y+12, html.EscapeString(strings.TrimPrefix(cells[0], "| ")))
		fmt.Fprintf(&bars, `<rect x="%.1f" y="%d" width="%.1f" height="14" fill="%s"/>`, min(level, end), y+1, math.Abs(end-level), color)
		fmt.Fprintf(&bars, `<text x="%.1f" y="%d">%.1f× %s</text>`+"\n", max(level, end)+5, y+12, speed, html.EscapeString(peer))
		y += rowHeight
	}
	if y == top {
		return errors.New(page + " has no table of speeds")
	}
	fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12" fill="#222">`+"\n", width, y+10)
	fmt.Fprintf(w, `<rect width="100%%" height="100%%" fill="#fff"/><text x="%g" y="16" font-weight="bold">Our speed, against the fastest peer</text>`+"\n", level)
	for i := range 5 {
		x := level + doubling*float64(i)
		fmt.Fprintf(w, `<path d="M%g %dV%d" stroke="#ddd"/><text x="%[1]g" y="%[4]d" text-anchor="middle" fill="#666">%[5]d×</text>`+"\n", x, top-4, y, top-8, 1<<i)
	}
	_, err = fmt.Fprintln(w, bars.String()+"</svg>")
	return err
}
