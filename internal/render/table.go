package render

import (
	"bufio"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/uniques-dev/uniques/api"
)

const (
	// measuredRows are held back to size the columns. Later rows are written as they come.
	measuredRows = 5000
	gap          = "  "
	// maxLabelWidth keeps one long value from pushing every row's numbers away.
	maxLabelWidth            = 80
	minBarWidth, maxBarWidth = 10, 30
)

// grid is aligned columns: some of text, then some of numbers, then a bar on a terminal.
type grid struct {
	w       *bufio.Writer
	style   Style
	labels  int
	held    []gridRow
	widths  []int // nil until the held rows are measured
	largest int64
	barRoom int
}

type gridRow struct {
	cells []string
	bar   int64
}

func (c *Count) writeTable(w *bufio.Writer, style Style) error {
	total := c.Reply.Total
	if !c.hasRows() {
		if style.Columns == 0 || total.Exact {
			_, err := fmt.Fprintln(w, total.Uniques)
			return err
		}
		_, err := fmt.Fprintln(w, style.uniques(total), margin(total))
		return err
	}
	numbers := func(cells []string, count api.Count) []string {
		events := "?"
		if count.Events != nil {
			events = style.number(*count.Events)
		}
		return append(cells, events, style.uniques(count), margin(count))
	}
	headings := c.labels(nil, nil, Printable)
	g := &grid{w: w, style: style, labels: len(headings)}
	totalCells := numbers(append([]string{"total"}, make([]string, g.labels-1)...), total)
	g.held = []gridRow{{cells: totalCells}, {cells: append(headings, "events", "uniques", "")}}
	if !total.Exact {
		g.held[1].cells[g.labels+2] = "margin"
	}
	var cells []string
	err := c.EachRow(func(row api.Row) error {
		cells = numbers(c.labels(cells[:0], &row, label), row.Count)
		if row.Partial && style.Columns > 0 { // in a pipe, a program may read the period
			cells[0] += " (in part)"
		}
		return g.add(gridRow{cells, row.Uniques})
	})
	if err == nil {
		err = g.release()
	}
	if err == nil {
		err = g.write(gridRow{cells: totalCells})
	}
	return err
}

func label(value string) string {
	if value == "" {
		return "(empty)"
	}
	return Printable(value)
}

// number has no commas in a pipe, where a program may read it.
func (s Style) number(n int64) string {
	if s.Columns > 0 && s.Format == Table {
		return Grouped(n)
	}
	return strconv.FormatInt(n, 10)
}

func (s Style) uniques(count api.Count) string {
	if count.Exact {
		return s.number(count.Uniques)
	}
	return "~" + s.number(count.Uniques)
}

// margin is the farther end of the 95% interval.
func margin(count api.Count) string {
	switch {
	case count.Exact:
		return ""
	case count.High == nil:
		return "or more"
	}
	return fmt.Sprintf("±%.1f%%", 100*float64(max(*count.High-count.Uniques, count.Uniques-count.Low))/float64(max(count.Uniques, 1)))
}

func (g *grid) add(row gridRow) error {
	if g.widths != nil {
		return g.write(row)
	}
	g.held = append(g.held, gridRow{slices.Clone(row.cells), row.bar})
	if len(g.held) < measuredRows {
		return nil
	}
	return g.release()
}

// release sizes the columns and writes the held rows, all but the first, which is only there to be measured.
func (g *grid) release() error {
	if g.widths != nil {
		return nil
	}
	g.widths = make([]int, len(g.held[0].cells))
	for _, row := range g.held {
		g.largest = max(g.largest, row.bar)
		for i, cell := range row.cells {
			g.widths[i] = max(g.widths[i], min(displayWidth(cell), maxLabelWidth))
		}
	}
	if g.style.Columns > 0 {
		g.fitTerminal()
	}
	for _, row := range g.held[1:] {
		if err := g.write(row); err != nil {
			return err
		}
	}
	g.held = nil
	return nil
}

// fitTerminal narrows the widest text until a bar fits.
func (g *grid) fitTerminal() {
	const minLabelWidth = len("2026-07-01T10:00+08:00")
	g.barRoom = g.style.Columns - 1
	for _, width := range g.widths {
		g.barRoom -= width + len(gap)
	}
	labels := g.widths[:g.labels]
	for ; g.barRoom < minBarWidth && slices.Max(labels) > minLabelWidth; g.barRoom++ {
		labels[slices.Index(labels, slices.Max(labels))]--
	}
	g.barRoom = min(g.barRoom, maxBarWidth)
}

func (g *grid) write(row gridRow) error {
	line := g.w.AvailableBuffer()
	for i, cell := range row.cells {
		width := displayWidth(cell)
		if i < g.labels && width > g.widths[i] && g.style.Columns > 0 {
			cell = widths.Truncate(cell, g.widths[i], "…")
			width = displayWidth(cell)
		}
		padding := strings.Repeat(" ", max(g.widths[i]-width, 0))
		switch {
		case g.widths[i] == 0 && cell == "":
		case i < g.labels:
			line = append(append(append(line, cell...), padding...), gap...)
		default:
			line = append(append(append(line, padding...), cell...), gap...)
		}
	}
	if g.barRoom > 0 && row.bar > 0 {
		eighths := max(int(float64(min(row.bar, g.largest))/float64(max(g.largest, 1))*float64(8*g.barRoom)), 1)
		line = append(line, strings.Repeat("█", eighths/8)+[]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]...)
	}
	for len(line) > 0 && line[len(line)-1] == ' ' {
		line = line[:len(line)-1]
	}
	_, err := g.w.Write(append(line, '\n'))
	return err
}
