package render

import (
	"io"

	"github.com/uniques-dev/uniques/api"
)

// WriteErasure writes a row for each resource that lost ids, and for each thing that was kept.
func WriteErasure(w io.Writer, style Style, reply api.EraseReply) error {
	if style.Format == JSON {
		return WriteJSON(w, reply, style)
	}
	rows := [][]string{{"kind", "name", "erased", "kept"}}
	for _, e := range reply.Erased {
		rows = append(rows, []string{e.Kind, e.Name, style.number(int64(e.IDs)), ""})
	}
	for _, k := range reply.Kept {
		rows = append(rows, []string{k.Kind, k.Name, "", k.Why})
	}
	return writeRows(w, style, len(rows[0]), rows)
}
