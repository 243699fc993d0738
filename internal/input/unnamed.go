package input

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/uniques-dev/uniques/internal/input/record"
)

// nameExtraColumns returns the header with numbers for names where nearly all the rows are longer than it.
// R writes such files with the extra column first, so rows that start with their number are refused.
func (d *detector) nameExtraColumns(g grid, header int) ([]string, error) {
	names, rows := g.rows[header], g.rows[header+1:]
	longer, numbered, filled, last := 0, 0, false, -1
	for _, row := range rows {
		if len(row) != g.width || len(row) <= len(names) {
			continue
		}
		longer++
		filled = filled || filledCells(row[len(names):]) > 0
		if number, err := strconv.Atoi(row[0]); err == nil && number > last {
			numbered, last = numbered+1, number
		}
	}
	if !filled || longer*10 < len(rows)*9 || g.Delimiter == nil || len(names) == 1 {
		return names, nil
	}
	mismatch := fmt.Sprintf("the rows have %d values and the header %d names", g.width, len(names))
	if numbered == longer {
		return nil, fmt.Errorf("%s, and the first value may be a row's number; add the missing name, or pass --no-header and give columns by number", mismatch)
	}
	d.warn(mismatch + "; took the names for the first values")
	return slices.Concat(names, record.Numbered(g.width)[len(names):]), nil
}
