package render

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/input/jsontext"
)

// WriteJSON writes a reply on one line.
func WriteJSON[Reply any](w io.Writer, reply Reply, style Style) error {
	var line bytes.Buffer
	if err := newEncoder(&line).Encode(reply); err != nil {
		return err
	}
	_, err := w.Write(terminalJSON(line.Bytes(), style))
	return err
}

// writeRows writes a heading and rows, whose first columns are text, as a table or as CSV.
// Streams writes a row for each stream.
func Streams(w io.Writer, streams []api.Stream, style Style) error {
	if style.Format == JSON {
		return WriteJSON(w, api.StreamList{Streams: streams}, style)
	}
	rows := [][]string{{"name", "mode", "id", "by", "tz", "keep hour", "day", "month"}}
	for _, s := range streams {
		rows = append(rows, []string{s.Name, s.Mode, strings.Join(s.ID, " "), strings.Join(s.By, " "), s.TZ, s.Keep.Hour, s.Keep.Day, s.Keep.Month})
	}
	return writeRows(w, style, len(rows[0]), rows)
}

// Stream writes a stream's settings and what it stores. As CSV it is the latter alone.
func Stream(w io.Writer, s api.StreamDetails, style Style) error {
	if style.Format == JSON {
		return WriteJSON(w, s, style)
	}
	if style.Format == Table {
		if err := cmp.Or(Settings(w, s.StreamSettings), writeRows(w, style, 0, [][]string{{}})); err != nil {
			return err
		}
	}
	rows := [][]string{{"by", "grain", "first", "last", "cells", "bytes"}}
	for _, part := range s.Storage {
		first, last := cmp.Or(part.First, new("")), cmp.Or(part.Last, new(""))
		rows = append(rows, []string{cmp.Or(part.By, "(total)"), part.Grain, *first, *last, style.number(part.Cells), style.number(part.Bytes)})
	}
	return writeRows(w, style, 4, rows)
}

// Settings writes a line for each setting that has a value.
func Settings(w io.Writer, s api.StreamSettings) error {
	rows := [][]string{{"id", strings.Join(s.ID, " ")}}
	add := func(name, value string) {
		if value != "" {
			rows = append(rows, []string{name, value})
		}
	}
	add("by", strings.Join(s.By, " "))
	add("time", s.Time)
	add("tz", s.TZ)
	add("mode", s.Mode)
	if s.Mode == api.ModeApprox {
		add("exact_below", strconv.Itoa(*s.ExactBelow))
	}
	add("keep", fmt.Sprintf("hour=%s,day=%s,month=%s", s.Keep.Hour, s.Keep.Day, s.Keep.Month))
	add("max_values", strconv.Itoa(*s.MaxValues))
	for _, id := range s.ID {
		if rules := s.Normalize[id]; len(rules) > 0 {
			add("normalize", id+"="+strings.Join(rules, ","))
		}
	}
	for _, pattern := range s.Feed {
		add("feed", pattern)
	}
	add("serializer", s.Serializer)
	if s.Web != nil {
		add("origin", strings.Join(s.Web.Origins, " "))
		add("counter", strconv.FormatBool(s.Web.Counter))
	}
	if s.Link != nil {
		add("link", s.Link.Anonymous+"="+s.Link.Known)
	}
	return writeRows(w, Style{}, 2, rows)
}

// Cohorts writes a triangle: on a terminal the shares that came back, shaded, and otherwise their numbers.
func Cohorts(w io.Writer, reply api.CohortsReply, style Style) error {
	if style.Format == JSON {
		return WriteJSON(w, reply, style)
	}
	shaded := style.Format == Table && style.Columns > 0
	later := max(len(reply.Cohorts)-1, 0)
	shown := later
	if shaded {
		shown = min(later, max((style.Columns-len("2026-07-01  1,000,000"))/len("  ## 100%"), 1))
	}
	rows := [][]string{{"period", "size"}}
	for i := range shown {
		rows[0] = append(rows[0], fmt.Sprint("+", i+1))
	}
	for _, cohort := range reply.Cohorts {
		row := append([]string{cohort.Period, style.number(cohort.Size)}, make([]string, shown)...)
		for i, returned := range cohort.Returned[:min(shown, len(cohort.Returned))] {
			switch share := float64(returned) / float64(cohort.Size); {
			case !shaded:
				row[2+i] = style.number(returned)
			case cohort.Size > 0:
				row[2+i] = fmt.Sprintf("%s %3.0f%%", []string{"  ", "░░", "▒▒", "▓▓", "██"}[min(min(returned, 1)+int64(share*5), 4)], 100*share)
			}
		}
		rows = append(rows, row)
	}
	err := writeRows(w, style, 1, rows)
	if err == nil && shown < later {
		_, err = fmt.Fprintf(w, "%d later periods do not fit; --csv has them all\n", later-shown)
	}
	return err
}

// IDs writes a set's ids as they come: a line for each, CSV, or one JSON object. It must be closed.
type IDs struct {
	w       *bufio.Writer
	table   *csv.Writer
	style   Style
	written bool
	changed int64 // the ids that were marked or quoted
}

// NewIDs starts a list of ids.
func NewIDs(w io.Writer, style Style) *IDs {
	list := &IDs{w: bufio.NewWriterSize(w, 64<<10), style: style}
	list.table = csv.NewWriter(list.w)
	switch style.Format {
	case CSV:
		_ = list.table.Write([]string{"id"}) // w keeps its first error
	case JSON:
		_, _ = list.w.WriteString(`{"ids":[`)
	}
	return list
}

// Write adds an id. In a list of lines, one with a line break is quoted as in CSV.
func (l *IDs) Write(id string) (err error) {
	switch {
	case l.style.Format == CSV:
		if Defused(id) != id {
			l.changed++
		}
		return l.table.Write([]string{l.style.csvValue(id)})
	case l.style.Format == JSON:
		if l.written {
			_ = l.w.WriteByte(',')
		}
		l.written = true
		return WriteJSON(l.w, id, l.style)
	case l.style.JSONLines:
		id = string(append(jsontext.AppendString([]byte(`{"id":`), id), '}'))
	case l.style.Columns > 0:
		id = Printable(id)
	case strings.ContainsAny(id, "\r\n"):
		l.changed++
		id = `"` + strings.ReplaceAll(id, `"`, `""`) + `"`
	}
	_, _ = l.w.WriteString(id)
	return l.w.WriteByte('\n')
}

// Close ends the list, and warns if a program would not read every id as it is.
func (l *IDs) Close() error {
	switch {
	case l.changed == 0 || l.style.Warn == nil:
	case l.style.Format == CSV:
		l.style.Warn(Grouped(l.changed) + " of the ids got a ' in front, so that a spreadsheet does not run them as formulas; a .txt or .jsonl file has them exactly")
	default:
		l.style.Warn(Grouped(l.changed) + " of the ids have a line break, and are quoted as in CSV; a .jsonl file has them exactly")
	}
	l.table.Flush()
	if l.style.Format == JSON {
		_, _ = l.w.WriteString("]}\n")
	}
	return l.w.Flush()
}
