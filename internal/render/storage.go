package render

import (
	"io"

	"github.com/uniques-dev/uniques/api"
)

// Storage writes a row for each part of a store. Only a table has the totals, so that a sum over a CSV's column is right.
func Storage(w io.Writer, report api.StorageReport, style Style) error {
	if style.Format == JSON {
		return WriteJSON(w, report, style)
	}
	rows := [][]string{{"kind", "name", "keys", "bytes"}}
	for _, part := range report.Parts {
		rows = append(rows, []string{part.Kind, part.Name, style.number(part.Keys), style.number(part.Bytes)})
	}
	if style.Format == Table {
		rows = append(rows, []string{"total", "", "", style.number(report.Bytes)})
		if report.DiskBytes != nil {
			rows = append(rows, []string{"on disk", "", "", style.number(*report.DiskBytes)})
		}
	}
	return writeRows(w, style, 2, rows)
}
