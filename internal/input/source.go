package input

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/uniques-dev/uniques/hll"
	"github.com/uniques-dev/uniques/internal/input/json"
	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/input/unpack"
	"github.com/uniques-dev/uniques/internal/input/xlsx"
)

// Source is one open input, with what was detected of it.
type Source struct {
	Name   string
	Format Format
	// Header is all that stands before the first record: a title, names, directives.
	Header []byte
	// Directive is the #Fields line in a W3C log's header.
	Directive string
	// Newline ends the file's lines.
	Newline string
	// IsArray is set for a JSON array, and IsFlowing for any JSON whose records are not lines.
	IsArray, IsFlowing bool
	// Sketch is the content of an HLL file, which has no records.
	Sketch *hll.Sketch

	charset    charset
	usesCR     bool
	isWorkbook bool          // it is read as the CSV that package xlsx makes of it
	layout     record.Layout // nil if there is nothing to read
	chunker    chunker
	plan       *plan
	close      func()
}

// HasFields reports whether a record is more than a single value.
func (s *Source) HasFields() bool {
	if objects, ok := s.layout.(*json.Layout); ok {
		return len(objects.Fields()) > 0
	}
	return s.layout != nil && len(s.layout.Fields()) > 1
}

// open detects all that is needed to read a file. The source closes the file.
func (r *Reader) open(file *unpack.File) (*Source, error) {
	ctx, stop := context.WithCancel(r.ctx)
	s := &Source{Name: file.Name, Format: r.options.Format, Newline: "\n"}
	s.close = sync.OnceFunc(func() {
		stop()
		file.Close()
	})
	err := r.prepare(ctx, s, file)
	if err == nil {
		return s, nil
	}
	s.close()
	if file.IsEntry() && r.main == nil && len(r.options.Entries) == 0 && !unpack.IsRefusal(err) {
		err = fmt.Errorf("%w (--entry chooses among the files of an archive)", err)
	}
	return nil, fmt.Errorf("%s: %w", file.Name, err)
}

// prepare finds what kind of file it is, and hands it to the code for that kind.
func (r *Reader) prepare(ctx context.Context, s *Source, file *unpack.File) error {
	content := file.Content
	size, hasSize := file.Size()
	isStream := !hasSize && !file.IsEntry()
	if r.main != nil && r.main.Format.IsInt64() && s.Format == Auto {
		if head, _ := content.Peek(pipeBytes); checkText(head) != nil && !bytes.HasPrefix(head, []byte(xlsx.Magic)) { // an error comes again
			s.Format = r.main.Format
		}
	}
	detect := s.Format == Auto && !r.options.Raw
	switch {
	case s.Format.IsInt64():
		if hasSize && size%8 != 0 {
			return strayBytes(size)
		}
		s.layout, s.Newline = int64s{s.Format == Int64BE}, ""
		s.chunker = r.newChunker(s.layout, content, isStream)
		return r.bind(s, nil)
	case s.Format == HLL || detect && (hasSketchMagic(content) || strings.HasSuffix(file.Name, ".hll")):
		return s.readSketch(content)
	case s.Format == XLSX || detect && unpack.HasMagic(content, xlsx.Magic):
		return r.prepareWorkbook(ctx, s, file)
	case s.Format == Parquet || detect && looksLikeParquet(content, file.Name):
		return r.prepareParquet(ctx, s, file)
	case r.options.Sheet != "" && r.inputs.isSingle() && r.main == nil:
		return errors.New("--sheet is for workbooks, and this is not one")
	}
	return r.prepareText(ctx, s, content, r.options, isStream)
}

func hasSketchMagic(r *bufio.Reader) bool {
	return unpack.HasMagic(r, hll.Magic+"\x00") || unpack.HasMagic(r, hll.Magic+"\x01") || unpack.HasMagic(r, hll.Magic+"?\x00")
}

// readSketch reads a whole HyperLogLog.
func (s *Source) readSketch(content io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(content, hll.MaxEncodedBytes+2))
	if err != nil {
		return err
	}
	s.Format, s.Sketch = HLL, new(hll.Sketch)
	// redis-cli adds a line ending to what it prints.
	if err = s.Sketch.UnmarshalBinary(data); err != nil && s.Sketch.UnmarshalBinary(bytes.TrimSuffix(data, []byte("\n"))) != nil {
		return err
	}
	return nil
}
