package report

import "io"

// Numbers writes a heading and rows with no user's text in them, as CSV or as a table that is aligned on the right.
func Numbers(w io.Writer, style Style, rows [][]string) error { return writeRows(w, style, 0, rows) }
