package weblog

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/internal/input/csv"
	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/record"
)

// The line that names the columns starts with one of these.
const fieldsDirective, zeekDirective = "#Fields:", "#fields\t"

// W3C is the W3C extended log, as IIS and CloudFront write it, and Zeek's log, which is
// much alike. A #Fields line names the columns, and may change them part way through a file.
type W3C struct {
	directive string   // how this log spells "#Fields:"
	names     []string // of the first #Fields line
	current   string   // the #Fields line in force at the next chunk
}

// SniffW3C returns the layout, and the length of the directives that start the sample.
func SniffW3C(sample []byte) (*W3C, int) {
	var found *W3C
	start := 0
	for start < len(sample) {
		line, n := record.FirstLine(sample[start:])
		if line = idrule.Trim(line); len(line) > 0 && line[0] != '#' {
			break
		}
		if hasPrefix(line, fieldsDirective) || hasPrefix(line, zeekDirective) {
			found = &W3C{directive: string(line[:len(fieldsDirective)]), names: directiveFields(string(line)), current: string(line)}
		}
		start += n
	}
	return found, start
}

func directiveFields(line string) []string {
	return strings.Fields(line[min(len(line), len(fieldsDirective)):]) // both spellings are as long
}

func (w *W3C) Fields() []string { return w.names }

// Section returns the #Fields line in force.
func (w *W3C) Section() string     { return w.current }
func (w *W3C) Copy() record.Layout { return new(*w) }
func (w *W3C) End() error          { return nil }

// Cut starts a new chunk where the fields change, so that each chunk has one set.
func (w *W3C) Cut(c record.Chunk, want int, atEOF bool) (int, string, error) {
	data := c.Data[:record.CutLines(c.Data, want, atEOF)]
	for at := 0; ; at++ {
		next := bytes.Index(data[at:], []byte(w.directive))
		if next < 0 {
			return len(data), w.current, nil
		}
		at += next
		if line, _ := record.FirstLine(data[at:]); (at == 0 || data[at-1] == '\n') && string(idrule.Trim(line)) != w.current {
			if at > 0 {
				return at, w.current, nil
			}
			w.current = string(idrule.Trim(line))
		}
	}
}

func (w *W3C) Bind(names []string) (func() record.Parser, error) {
	columns, err := record.FindColumns(w.names, names)
	if err != nil {
		return nil, err
	}
	// Go by name from here on, since a column may move.
	own := make([]string, len(names))
	for i, column := range columns {
		if column != record.AllColumns {
			own[i] = w.names[column]
		}
	}
	return func() record.Parser { return &w3cParser{names: own, isZeek: w.directive == zeekDirective} }, nil
}

type w3cParser struct {
	names   []string
	isZeek  bool
	section string
	width   int
	columns []int // width where the section lacks the field
	cells   [][]byte
}

func (p *w3cParser) Begin(section string) {
	if section == p.section {
		return
	}
	fields := directiveFields(section)
	p.section, p.width, p.columns = section, len(fields), p.columns[:0]
	for _, name := range p.names {
		column := slices.IndexFunc(fields, func(field string) bool { return strings.EqualFold(field, name) })
		if column < 0 && name != record.Whole {
			column = p.width
		}
		p.columns = append(p.columns, column)
	}
}

func (p *w3cParser) Parse(data []byte, r *record.Row) (int, error) {
	line, n := record.FirstLine(data)
	trimmed := idrule.Trim(line)
	if len(trimmed) == 0 || trimmed[0] == '#' {
		return n, record.ErrNoRecord
	}
	p.cells = p.cells[:0]
	if bytes.Count(line, []byte("\t")) == p.width-1 {
		p.cells = slices.AppendSeq(p.cells, bytes.SplitSeq(line, []byte("\t")))
	} else {
		p.cells = csv.AppendWords(p.cells, trimmed)
	}
	if len(p.cells) != p.width && slices.Max(p.columns) != record.AllColumns {
		return n, fmt.Errorf("the record has %d fields, but #Fields names %d", len(p.cells), p.width)
	}
	for i, column := range p.columns {
		switch column {
		case record.AllColumns:
			r.Values[i] = trimmed
		case p.width:
			r.Values[i], r.Remark = nil, "its #Fields line lacks "+p.names[i]
		default:
			r.Values[i] = dashless(csv.Value(p.cells[column], r))
			if p.isZeek && string(r.Values[i]) == "(empty)" {
				r.Values[i] = nil
			}
		}
	}
	return n, nil
}

var ErrNoFieldsLine = errors.New("a W3C log starts with a #Fields line, and this has none")

// W3cZone is UTC, as the standard lays down, unless the log says that its times are local.
func W3cZone(l record.Layout, local *time.Location) *time.Location {
	if slices.Contains(record.Unwrap(l).Fields(), "time-local") {
		return local
	}
	return time.UTC
}
