// Package render writes the replies of package api as a table, CSV or JSON, for the commands and
// for the dashboard's downloads. Users' text stays text, in a terminal and in a spreadsheet.
package render

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/input/jsontext"
)

// Format is a way to write a reply.
type Format int

// The formats.
const (
	Table Format = iota
	CSV
	JSON
)

// Style is how and where a reply is shown.
type Style struct {
	Format Format
	// Columns is the terminal's width, or 0 for a file or a pipe.
	Columns int
	// JSONLines has a list of ids written as an object on each line, where the format is Table.
	JSONLines bool
	// Warn, if it is set, is told of ids that could not be written as they are.
	Warn func(warning string)
}

// Count is a count's reply, whose rows come one at a time.
type Count struct {
	Reply     api.CountReply
	HasPeriod bool
	By        []string
	EachRow   func(visit func(api.Row) error) error
	// HasPartial says that the range cuts a period. Only then has the CSV a column that marks it.
	HasPartial bool
	// Asked is the range and the periods, for a page that is read without its command.
	Asked api.CountQuery
}

// CountOf returns a reply that has its rows in it.
func CountOf(reply api.CountReply, hasPeriod bool, by []string) *Count {
	hasPartial := slices.ContainsFunc(reply.Rows, func(row api.Row) bool { return row.Partial })
	return &Count{Reply: reply, HasPeriod: hasPeriod, HasPartial: hasPartial, By: by, EachRow: func(visit func(api.Row) error) (err error) {
		for i := 0; i < len(reply.Rows) && err == nil; i++ {
			err = visit(reply.Rows[i])
		}
		return err
	}}
}

func (c *Count) hasRows() bool { return c.HasPeriod || len(c.By) > 0 }

// labels returns a row's period and values, or with a nil row their headings.
func (c *Count) labels(dst []string, row *api.Row, clean func(string) string) []string {
	if c.HasPeriod && row == nil {
		dst = append(dst, "period")
	} else if c.HasPeriod {
		dst = append(dst, row.Period)
	}
	for _, field := range c.By {
		if row != nil && row.Other {
			field = "(other)"
		} else if row != nil {
			field = row.By[field]
		}
		dst = append(dst, clean(field))
	}
	return dst
}

// Write writes the reply.
func (c *Count) Write(w io.Writer, style Style) error {
	out := bufio.NewWriterSize(w, 64<<10)
	var err error
	switch style.Format {
	case JSON:
		err = c.writeJSON(out, style)
	case CSV:
		err = c.writeCSV(out, style)
	default:
		err = c.writeTable(out, style)
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

// writeCSV has the total only where there are no rows, so that a sum over a column never counts it in.
func (c *Count) writeCSV(w *bufio.Writer, style Style) error {
	out := csv.NewWriter(w) // which writes straight into w, as that is buffered already
	cells := append(c.labels(nil, nil, style.csvValue), "events", "uniques", "exact", "low", "high")
	if c.HasPartial {
		cells = append(cells, "partial")
	}
	err := out.Write(cells)
	writeRow := func(row api.Row) error {
		cells = c.labels(cells[:0], &row, style.csvValue)
		if !slices.ContainsFunc(cells, mayNeedQuotes) {
			_, err := w.Write(c.appendPlainRow(w.AvailableBuffer(), cells, &row))
			return err
		}
		numbers := strings.TrimSpace(string(c.appendPlainRow(nil, nil, &row)))
		return out.Write(append(cells, strings.Split(numbers, ",")...))
	}
	if err == nil && c.hasRows() {
		err = c.EachRow(writeRow)
	} else if err == nil {
		err = writeRow(api.Row{Count: c.Reply.Total})
	}
	return err
}

func mayNeedQuotes(cell string) bool {
	for i := range len(cell) {
		if c := cell[i]; c <= ',' && (c == ',' || c <= '"') || c == '\\' || c >= utf8.RuneSelf && i == 0 {
			return true
		}
	}
	return false
}

// appendPlainRow is several times faster than a csv.Writer, which counts where there are a million rows.
func (c *Count) appendPlainRow(dst []byte, labels []string, row *api.Row) []byte {
	count := &row.Count
	for _, label := range labels {
		dst = append(append(dst, label...), ',')
	}
	if count.Events != nil {
		dst = strconv.AppendInt(dst, *count.Events, 10)
	}
	dst = strconv.AppendInt(append(dst, ','), count.Uniques, 10)
	dst = strconv.AppendBool(append(dst, ','), count.Exact)
	dst = append(strconv.AppendInt(append(dst, ','), count.Low, 10), ',')
	if count.High != nil {
		dst = strconv.AppendInt(dst, *count.High, 10)
	}
	if c.HasPartial {
		dst = strconv.AppendBool(append(dst, ','), row.Partial)
	}
	return append(dst, '\n')
}

func (s Style) csvValue(value string) string {
	if s.Columns > 0 {
		return Printable(Defused(value))
	}
	return Defused(value)
}

// writeJSON encodes the reply without rows, and streams them into the gap.
func (c *Count) writeJSON(w *bufio.Writer, style Style) error {
	reply := c.Reply
	reply.Rows, reply.Warnings = []api.Row{}, append([]string{}, reply.Warnings...)
	var frame, line bytes.Buffer
	if err := newEncoder(&frame).Encode(reply); err != nil {
		return err
	}
	gap := bytes.Index(frame.Bytes(), []byte(`"rows":[`)) + len(`"rows":[`)
	_, _ = w.Write(frame.Next(gap)) // w keeps its first error
	encoder, separator := newEncoder(&line), "\n"
	err := c.EachRow(func(row api.Row) error {
		for field, value := range row.By {
			row.By[field] = jsontext.Unicode(value)
		}
		line.Reset()
		line.WriteString(separator)
		separator = ",\n"
		if err := encoder.Encode(row); err != nil {
			return err
		}
		_, err := w.Write(terminalJSON(line.Bytes()[:line.Len()-1], style))
		return err
	})
	if err == nil {
		_, err = w.Write(terminalJSON(frame.Bytes(), style))
	}
	return err
}

func newEncoder(w io.Writer) *json.Encoder {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder
}
