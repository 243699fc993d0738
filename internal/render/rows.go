package render

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"io"
)

func writeRows(w io.Writer, style Style, textColumns int, rows [][]string) error {
	if style.Format == CSV {
		for _, row := range rows {
			for i, cell := range row[:textColumns] {
				row[i] = style.csvValue(cell)
			}
		}
		return csv.NewWriter(w).WriteAll(rows)
	}
	g := &grid{w: bufio.NewWriter(w), labels: textColumns, held: []gridRow{{cells: rows[0]}}}
	for _, row := range rows {
		for i, cell := range row[:textColumns] {
			row[i] = Printable(cell)
		}
		g.held = append(g.held, gridRow{cells: row})
	}
	return cmp.Or(g.release(), g.w.Flush())
}

// Rows writes a heading and rows, whose first columns are text, as a table or as CSV.
func Rows(w io.Writer, style Style, textColumns int, rows [][]string) error {
	return writeRows(w, style, textColumns, rows)
}

// Numbers writes a heading and rows with no user's text in them, as CSV or as a table that is aligned on the right.
func Numbers(w io.Writer, style Style, rows [][]string) error { return writeRows(w, style, 0, rows) }
