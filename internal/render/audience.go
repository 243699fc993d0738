package render

import (
	"io"
	"strconv"

	"github.com/uniques-dev/uniques/api"
)

// Lifecycle writes a row for each period.
func Lifecycle(w io.Writer, reply api.LifecycleReply, style Style) error {
	if style.Format == JSON {
		return WriteJSON(w, reply, style)
	}
	rows := [][]string{{"period", "active", "new", "retained", "returned", "lapsed"}}
	for _, r := range reply.Rows {
		rows = append(rows, []string{r.Period, style.number(r.Active), style.number(r.New), style.number(r.Retained), style.number(r.Returned), style.number(r.Lapsed)})
	}
	return writeRows(w, style, 1, rows)
}

// Frequency writes a row for each number of days.
func Frequency(w io.Writer, reply api.FrequencyReply, style Style) error {
	if style.Format == JSON {
		return WriteJSON(w, reply, style)
	}
	rows := [][]string{{"days", "uniques", "at_least"}}
	for _, r := range reply.Rows {
		rows = append(rows, []string{strconv.Itoa(r.Days), style.number(r.Uniques), style.number(r.AtLeast)})
	}
	return writeRows(w, style, 0, rows)
}
