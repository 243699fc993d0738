package parquet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync"

	"github.com/uniques-dev/uniques/internal/input/json"
	"github.com/uniques-dev/uniques/internal/input/record"
)

// Table is a file as package input reads it: a [record.Decoder].
type Table struct {
	*File
	record.ByLine // for the text that stands in for rows, see Sample and AddLines

	ctx       context.Context
	options   ScanOptions
	seen      *json.FieldsFound
	rowFields []*node // the fields of a whole record, in the order of the first file
	decoders  sync.Pool

	selection Selection
	bound     []field
	scanner   *scanner
	offset    int64 // in the lines
}

// Selection says what the chunks of a table are to have.
type Selection struct {
	Names []string
	IDs   []int // which of the names are parts of ids
	// IsPlainID reports whether a value is an id with nothing to say about it, so that its repeats may be left out.
	IsPlainID func([]byte) bool
	// Text gives each row as a line of CSV or, with Typed, in the form that a [Writer] takes.
	Text, Typed bool
}

// NewTable returns a table that stops reading when ctx ends. It notes in seen which paths into lists and maps have turned up.
func NewTable(ctx context.Context, f *File, options ScanOptions, seen *json.FieldsFound) *Table {
	t := &Table{File: f, ctx: ctx, options: options, seen: seen, rowFields: f.fields}
	t.decoders.New = func() any {
		return &decoder{table: t, assembler: newAssembler(f.Schema), inside: map[string]record.Parser{}}
	}
	return t
}

// Conform makes whole records compare with, and be written like, those of a file with these fields.
func (t *Table) Conform(first []string) error {
	own := t.Fields()
	if slices.Equal(own, first) {
		return nil
	}
	order, err := record.FindColumns(own, first)
	if err != nil || len(own) != len(first) || slices.Contains(order, record.AllColumns) {
		return fmt.Errorf("its columns %q are not the first file's %q, so their records cannot be put together", own, first)
	}
	t.rowFields = nil
	for _, at := range order {
		t.rowFields = append(t.rowFields, t.fields[at])
	}
	return nil
}

// Select must come before NextChunk.
func (t *Table) Select(selection Selection) (err error) {
	t.selection = selection
	t.bound, err = t.findAll(selection.Names)
	return err
}

// AddLines gives each chunk a text, for a caller that keeps its place in a file by the text that it
// has read. The text has one line for each row, and follows the header. It must come before NextChunk.
func (t *Table) AddLines() { t.offset = int64(len(t.Header())) }

// Close returns once the file is no longer being read. Chunks stay valid.
func (t *Table) Close() {
	if t.scanner != nil {
		t.scanner.close()
	}
}

// IsAtEnd reports whether the last chunk has been cut.
func (t *Table) IsAtEnd() bool { return t.scanner != nil && t.scanner.row == t.Rows }

// NextChunk implements [record.Decoder].
func (t *Table) NextChunk() (record.Chunk, error) {
	hasLines := t.offset > 0
	if t.scanner == nil {
		fields := t.bound
		if t.selection.Text || hasLines {
			fields = []field{{node: t.nodes[0]}}
		}
		t.scanner = t.newScanner(fields, t.options)
	}
	b, err := t.scanner.next(t.ctx)
	if err != nil {
		return record.Chunk{}, t.options.Explain(err)
	}
	chunk := record.Chunk{Line: b.first + 1, Offset: t.offset, Release: b.release}
	chunk.Decode = func(rows *record.Rows, r *record.Row) error {
		// The workers fill every thread. Without a turn now, a page would only be loaded once they all wait for it.
		runtime.Gosched()
		d := t.decoders.Get().(*decoder)
		defer t.decoders.Put(d)
		if rows.MayDeferText {
			rows.MakeText = func(texts [][]byte) error { return t.makeText(b, texts, r) }
		}
		return d.decode(b, rows, r)
	}
	if hasLines {
		chunk.Data, err = t.linesOf(b)
		t.offset += int64(len(chunk.Data))
	}
	return chunk, err
}

func (t *Table) makeText(b *block, texts [][]byte, r *record.Row) error {
	d := t.decoders.Get().(*decoder)
	defer t.decoders.Put(d)
	return d.makeText(b, texts, r)
}

// linesOf returns a block as CSV, with a CR for each line break inside a value.
func (t *Table) linesOf(b *block) ([]byte, error) {
	var r record.Row
	texts := appendRowNumbers(nil, b, &r)
	err := t.makeText(b, texts, &r)
	for _, text := range texts {
		for i, c := range text[:len(text)-1] {
			if c == '\n' {
				text[i] = '\r'
			}
		}
	}
	return bytes.Join(texts, nil), err
}

// EachRow reads some fields from the start, apart from the chunks, for as long as visit returns true.
func (t *Table) EachRow(names []string, visit func(values [][]byte) bool) error {
	fields, err := t.findAll(names)
	if err != nil {
		return err
	}
	s := t.newScanner(fields, ScanOptions{BlockBytes: t.options.BlockBytes, Temp: t.options.Temp})
	defer s.close()
	d := t.decoders.Get().(*decoder)
	defer t.decoders.Put(d)
	columns, values := make([][][]byte, len(fields)), make([][]byte, len(fields))
	for r := (record.Row{}); ; r.Scratch = r.Scratch[:0] {
		b, err := s.next(t.ctx)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return t.options.Explain(err)
		}
		for i, f := range fields {
			columns[i] = d.appendValues(columns[i][:0], b, f, &r)
		}
		for row := range b.rows {
			for i := range values {
				values[i] = columns[i][row]
			}
			if !visit(values) {
				return nil
			}
		}
		b.release()
	}
}

// Sample returns a text that stands in for the first rows, with a line for each. A parser of the
// table gives those rows' values for it, so a column is only read if detection asks for it.
func (t *Table) Sample() []byte {
	return bytes.Repeat([]byte("-\n"), int(min(t.Rows, record.MaxSampleRecords)))
}

// Bind implements [record.Layout], with parsers for the sample.
func (t *Table) Bind(names []string) (func() record.Parser, error) {
	_, err := t.findAll(names)
	return func() record.Parser { return &sampleParser{table: t, names: names} }, err
}

type sampleParser struct {
	record.ByLine
	table  *Table
	names  []string
	loaded bool
	values [][]byte // row after row
}

func (p *sampleParser) Parse(data []byte, r *record.Row) (int, error) {
	if !p.loaded {
		p.loaded = true
		// A column that cannot be read has no sample. If it is needed, the scan will say what is wrong.
		_ = p.table.EachRow(p.names, func(values [][]byte) bool {
			for _, value := range values {
				p.values = append(p.values, bytes.Clone(value))
			}
			return len(p.values) < record.MaxSampleRecords*len(values)
		})
	}
	clear(r.Values)
	p.values = p.values[copy(r.Values, p.values):]
	_, n := record.FirstLine(data)
	return n, nil
}
