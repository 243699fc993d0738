package input

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/internal/input/csv"
	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/parquet"
	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/input/unpack"
	"github.com/uniques-dev/uniques/internal/memory"
)

// HasParquetName reports whether a path ends in .parquet, in any letter case, or in that and .gz or .zst.
func HasParquetName(path string) bool {
	plain := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(path), ".gz"), ".zst")
	return strings.HasSuffix(plain, ".parquet")
}

// looksLikeParquet wants more than the magic, since text may start with PARENT. What follows it is
// a page's header, or the length of an encrypted one. A file with too little left has only its name.
func looksLikeParquet(content *bufio.Reader, name string) bool {
	for _, magic := range []string{parquet.Magic, parquet.EncryptedMagic} {
		if unpack.HasMagic(content, magic+"\x15") || unpack.HasMagic(content, magic+"???\x00") {
			return true
		}
	}
	if !HasParquetName(name) {
		return false
	}
	head, _ := content.Peek(len(parquet.Magic)) // an error comes again with the next read
	return strings.HasPrefix(parquet.Magic, string(head))
}

func startsLikeParquet(file io.ReaderAt) bool {
	return looksLikeParquet(bufio.NewReader(io.NewSectionReader(file, 0, 8)), "")
}

// asParquet returns the layout of a Parquet file. It is nil for another format, or for no source.
func (s *Source) asParquet() *parquet.Table {
	if s == nil {
		return nil
	}
	table, _ := s.layout.(*parquet.Table)
	return table
}

// PageBytes returns the memory for the pages of a Parquet file.
func (o *Options) PageBytes() int64 {
	const uncapped = 256 << 20
	if o.CodecBytes == 0 {
		return uncapped
	}
	return memory.PageBytes(o.CodecBytes)
}

func (r *Reader) prepareParquet(ctx context.Context, s *Source, file *unpack.File) error {
	options := &r.options
	content, err := file.RandomAccess()
	if err != nil {
		return err
	}
	opened, err := parquet.Open(content, content.Size(), options.PageBytes())
	if err != nil {
		return r.explainParquet(err)
	}
	if len(opened.Fields()) == 0 {
		return nil // an empty data frame
	}
	table := parquet.NewTable(ctx, opened, parquet.ScanOptions{
		Threads: options.Threads, BlockBytes: cmp.Or(options.ChunkBytes, defaultChunkBytes), Temp: options.Temp, Explain: r.explainParquet,
	}, &r.seen)
	closeFile := s.close
	s.close = func() {
		table.Close()
		closeFile()
	}
	s.Format, s.layout, s.Header = Parquet, table, table.Header()
	s.chunker = chunker{layout: table, atEOF: table.Rows == 0}
	if err := r.bind(s, table.Sample()); err != nil {
		return err
	}
	r.adaptTime(s, table)
	if r.hasCursor {
		table.AddLines()
	}
	selection := parquet.Selection{Names: s.plan.names, IsPlainID: isPlainID, Text: r.selection.Text, Typed: r.selection.Typed}
	for _, id := range s.plan.ids {
		selection.IDs = append(selection.IDs, id.slots...)
	}
	return table.Select(selection)
}

// explainParquet adds the way out to a refusal for want of memory.
func (r *Reader) explainParquet(err error) error {
	tooLarge, ok := errors.AsType[*parquet.MemoryError](err)
	switch {
	case !ok:
		return err
	case r.options.CodecBytes == 0:
		return fmt.Errorf("%w; write it again with smaller row groups", err)
	}
	return fmt.Errorf("%w; pass --memory %dMB, or write it again with smaller row groups", err, memory.CapForPages(tooLarge.Bytes)/1e6+1)
}

// adaptTime is for a time field that has a type of its own.
func (r *Reader) adaptTime(s *Source, table *parquet.Table) {
	if len(s.plan.time) != 1 {
		return
	}
	name := s.plan.names[s.plan.time[0]]
	if table.IsTime(name) {
		s.plan.clock.Layout = "" // --time-format is about the other files
	}
	if zone := r.options.Zone; table.HasDoubtfulZone(name) && zone.String() != time.UTC.String() {
		r.warn(s, fmt.Sprintf("%q has INT96 timestamps, which do not say whether they are in UTC; took them as local times in %s", name, zone))
	}
}

// asTable returns the layout of a table, or that of a Parquet file's rows as CSV. It is nil for other formats.
func (s *Source) asTable() *csv.Table {
	if s.Format == Parquet {
		return csv.NewTable(csv.Dialect{Delimiter: []byte(",")}, s.layout.Fields(), true, false)
	}
	table, _ := s.layout.(*csv.Table)
	return table
}

// conformParquet is conform where one of the two files is Parquet, or both.
func (r *Reader) conformParquet(s, first *Source) error {
	own, shape := s.asParquet(), first.asParquet()
	isParquet, firstIsParquet := own != nil, shape != nil
	isTable := first.asTable() != nil && string(first.asTable().Delimiter) == ","
	switch {
	case r.selection.Typed && isParquet && firstIsParquet && !own.HasTypesOf(shape.Schema):
		return fmt.Errorf("its columns or their types are not those of %s, so one Parquet file cannot hold both; write CSV", first.Name)
	case r.selection.Typed && isParquet != firstIsParquet:
	case !s.HasFields() && !first.HasFields() && (!r.selection.Text || firstIsParquet == isParquet):
		return nil
	case isParquet && isTable:
		return own.Conform(first.layout.Fields())
	case !isParquet && s.asTable() != nil:
		return s.asTable().Conform(first.asTable(), r.selection.Text)
	}
	return fmt.Errorf("it is %s, but %s is %s, so their records cannot be put together", s.Format, first.Name, first.Format)
}

// compareFloatIDs warns where one file has its ids as floats, which read as 7, and the other writes them as 7.0.
func (r *Reader) compareFloatIDs(s *Source) {
	first := cmp.Or(r.main, r.first)
	if first == nil || first.plan == nil || len(first.plan.ids) == 0 {
		return
	}
	for _, pair := range [][2]*Source{{s, first}, {first, s}} {
		floats, text := pair[0], pair[1]
		table := floats.asParquet()
		if table == nil || !slices.ContainsFunc(floats.plan.idNames(), table.IsFloat) {
			continue
		}
		if example := text.idEndingInPointZero(); example != "" {
			r.warn(text, fmt.Sprintf("its id %s is not the same as %s, which is how the floats of %s read; pass --normalize number",
				example, strings.TrimSuffix(example, ".0"), floats.Name))
		}
	}
}

func (p *plan) idNames() (names []string) {
	for _, slot := range p.ids[0].slots {
		names = append(names, p.names[slot])
	}
	return names
}

// idEndingInPointZero returns an id of the sample that is like 17850.0, even after the id rules.
func (s *Source) idEndingInPointZero() (example string) {
	var scratch []byte
	_ = record.EachSampled(s.layout, s.plan.sample, s.plan.idNames(), func(values [][]byte) { // the names have bound before
		for _, value := range values {
			id, _ := s.plan.ids[0].rules.Apply(value, &scratch) // an unreadable id is no example
			whole, hasZero := bytes.CutSuffix(id, []byte(".0"))
			if hasZero && example == "" && idrule.IsDigits(whole) {
				example = string(id)
			}
		}
	})
	return example
}

// DeferText is for a consumer that wants the text of only some records. Where a format has to
// make that text, it then waits for [Batch.MakeText]. It must come before Scan.
func (r *Reader) DeferText() { r.selection.deferText = true }

// NewTypedWriter returns a writer for the records of a scan with [Selection.Typed], and of which this is the
// first file. It makes Parquet, or else CSV. With a name for it, the rows have one more column, see [parquet.AppendCount].
func (s *Source) NewTypedWriter(w io.Writer, asParquet bool, countName string, memoryBytes int64) (io.WriteCloser, error) {
	table := s.asParquet()
	if table == nil {
		return nil, fmt.Errorf("only Parquet can be written as Parquet, and %s is not; give the output another ending", cmp.Or(s.Name, "an empty input"))
	}
	schema := table.Schema
	if countName != "" {
		schema = schema.WithCount(countName)
	}
	if asParquet {
		return parquet.NewWriter(w, schema, memoryBytes), nil
	}
	return parquet.NewCSVWriter(w, schema), nil
}

// skipLines leaves out the rows of a decoded chunk whose lines start before an offset in its text.
func skipLines(c record.Chunk, offset int) record.Chunk {
	decode, skipped := c.Decode, record.CountLines(c.Data[:min(offset, len(c.Data))])
	c.Decode = func(rows *record.Rows, r *record.Row) error {
		err := decode(rows, r)
		for i := range min(skipped, rows.Len()) {
			rows.Fail(i, record.ErrNoRecord)
		}
		return err
	}
	return c
}
