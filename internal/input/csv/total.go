package csv

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// totalWords label the row of a report that adds the others up.
var totalWords = []string{
	"total", "totals", "grand total", "subtotal", "sub total", "sub-total", "sum", "summe", "gesamt", "gesamtergebnis",
	"total général", "total general", "totale", "totaal", "Итого", "合计", "总计", "小计", "合計", "總計", "総計", "小計", "합계",
}

// totalStarts is a small hash table of the first three bytes of the totalWords.
var totalStarts = func() (table [1 << 8]uint32) {
	for _, word := range totalWords {
		start := startOf([]byte(word + " "))
		if held := table[slotOf(start)]; held != 0 && held != start {
			panic("csv: two of the totalWords share a slot")
		}
		table[slotOf(start)] = start
	}
	return table
}()

// startOf returns the first three of four or more bytes, after any quote, and blind to letter case.
func startOf(text []byte) uint32 {
	start := binary.LittleEndian.Uint32(text)
	if byte(start) == '"' {
		start >>= 8
	}
	return start&0xffffff | 0x202020
}

func slotOf(start uint32) uint32 { return start * 0x9e3779b1 >> 24 }

// mayBeTotal is a quick test that isTotal could hold for the cell that starts text.
func mayBeTotal(text []byte) bool {
	if cap(text) < 4 {
		return len(text) == 3
	}
	start := startOf(text[:4])
	return totalStarts[slotOf(start)] == start
}

// isTotal reports whether a cell is the label of a total row.
func isTotal(cell []byte) bool {
	if !mayBeTotal(cell) {
		return false
	}
	label := bytes.TrimPrefix(cell, []byte(`"`))
	if end := bytes.IndexAny(label, `":：(（`); end >= 0 { // as in Total (12 users)
		label = label[:end]
	}
	label = bytes.TrimSpace(label)
	return slices.ContainsFunc(totalWords, func(word string) bool { return bytes.EqualFold(label, []byte(word)) })
}
