package input

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/internal/input/idrule"
)

const fieldsDirective = "#Fields:"

// w3c is the W3C extended log, as IIS and CloudFront write it. A #Fields line
// names the columns, and may change them part way through a file.
type w3c struct {
	names   []string // of the first #Fields line
	current string   // the #Fields line in force at the next chunk
}

// sniffW3C returns the layout, and the length of the directives that start the sample.
func sniffW3C(sample []byte) (*w3c, int) {
	var found *w3c
	start := 0
	for start < len(sample) {
		line, n := firstLine(sample[start:])
		if line = idrule.Trim(line); len(line) > 0 && line[0] != '#' {
			break
		}
		if bytes.HasPrefix(line, []byte(fieldsDirective)) {
			found = &w3c{names: directiveFields(string(line)), current: string(line)}
		}
		start += n
	}
	return found, start
}

func directiveFields(line string) []string {
	return strings.Fields(strings.TrimPrefix(line, fieldsDirective))
}

func (w *w3c) fields() []string { return w.names }

// Section returns the #Fields line in force.
func (w *w3c) Section() string { return w.current }
func (w *w3c) Copy() layout    { return new(*w) }
func (w *w3c) End() error      { return nil }

// cut starts a new chunk where the fields change, so that each chunk has one set.
func (w *w3c) cut(c chunk, want int, atEOF bool) (int, string, error) {
	data := c.data[:cutLines(c.data, want, atEOF)]
	for at := 0; ; at++ {
		next := bytes.Index(data[at:], []byte(fieldsDirective))
		if next < 0 {
			return len(data), w.current, nil
		}
		at += next
		if line, _ := firstLine(data[at:]); (at == 0 || data[at-1] == '\n') && string(idrule.Trim(line)) != w.current {
			if at > 0 {
				return at, w.current, nil
			}
			w.current = string(idrule.Trim(line))
		}
	}
}

func (w *w3c) bind(names []string) (func() parser, error) {
	columns, err := findColumns(w.names, names)
	if err != nil {
		return nil, err
	}
	// Go by name from here on, since a column may move.
	own := make([]string, len(names))
	for i, column := range columns {
		if column != allColumns {
			own[i] = w.names[column]
		}
	}
	return func() parser { return &w3cParser{names: own} }, nil
}

type w3cParser struct {
	names   []string
	section string
	width   int
	columns []int // width where the section lacks the field
	cells   [][]byte
}

func (p *w3cParser) begin(section string) {
	if section == p.section {
		return
	}
	fields := directiveFields(section)
	p.section, p.width, p.columns = section, len(fields), p.columns[:0]
	for _, name := range p.names {
		column := slices.IndexFunc(fields, func(field string) bool { return strings.EqualFold(field, name) })
		if column < 0 && name != wholeRecord {
			column = p.width
		}
		p.columns = append(p.columns, column)
	}
}

func (p *w3cParser) parse(data []byte, r *row) (int, error) {
	line, n := firstLine(data)
	trimmed := idrule.Trim(line)
	if len(trimmed) == 0 || trimmed[0] == '#' {
		return n, errNoRecord
	}
	p.cells = p.cells[:0]
	if bytes.Count(line, []byte("\t")) == p.width-1 {
		p.cells = slices.AppendSeq(p.cells, bytes.SplitSeq(line, []byte("\t")))
	} else {
		p.cells = appendWords(p.cells, trimmed)
	}
	if len(p.cells) != p.width && slices.Max(p.columns) != allColumns {
		return n, fmt.Errorf("the record has %d fields, but #Fields names %d", len(p.cells), p.width)
	}
	for i, column := range p.columns {
		switch column {
		case allColumns:
			r.values[i] = trimmed
		case p.width:
			r.values[i], r.remark = nil, "its #Fields line lacks "+p.names[i]
		default:
			r.values[i] = dashless(cellValue(p.cells[column], r))
		}
	}
	return n, nil
}

var errNoFieldsLine = errors.New("a W3C log starts with a #Fields line, and this has none")

// dashless empties the "-" that logs write for no value.
func dashless(value []byte) []byte {
	if len(value) == 1 && value[0] == '-' {
		return nil
	}
	return value
}

// w3cZone is UTC, as the standard lays down, unless the log says that its times are local.
func w3cZone(l layout, local *time.Location) *time.Location {
	if slices.Contains(unwrap(l).fields(), "time-local") {
		return local
	}
	return time.UTC
}
