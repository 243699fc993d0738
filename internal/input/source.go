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
	"sync"
	"time"
	"unicode/utf8"

	"github.com/uniques-dev/uniques/hll"
	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/json"
	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/input/unpack"
	"github.com/uniques-dev/uniques/internal/input/weblog"
	"github.com/uniques-dev/uniques/internal/input/xlsx"
)

// A live pipe that pauses this long is judged by what it has sent so far. If
// that is not enough to go on, it gets the longer time to send more.
const (
	livePause     = 50 * time.Millisecond
	liveLongPause = 2 * time.Second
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

func (r *Reader) prepareWorkbook(ctx context.Context, s *Source, file *unpack.File) error {
	archive, err := file.RandomAccess()
	if err != nil {
		return err
	}
	sheet, err := xlsx.Open(ctx, archive, archive.Size(), r.options.Sheet, r.options.Temp)
	if err != nil {
		return err
	}
	var choice string
	if len(sheet.Others) > 0 && r.options.Sheet == "" {
		if r.main != nil {
			return fmt.Errorf("the workbook has the sheets %q and %q, and half a list would let ids through; save the one you mean by itself", sheet.Name, sheet.Others)
		}
		choice = fmt.Sprintf("read the sheet %q alone; choose another of %q with --sheet", sheet.Name, sheet.Others)
		r.warn(s, choice)
	}
	s.isWorkbook = true
	options := r.options
	options.Format, options.Delimiter, options.Encoding, options.Live = CSV, ",", "", false
	if err = r.prepareText(ctx, s, bufio.NewReader(unpack.Sticky(ctx, sheet)), options, false); err != nil && choice != "" {
		err = fmt.Errorf("%w (%s)", err, choice)
	}
	return err
}

func (r *Reader) prepareText(ctx context.Context, s *Source, content *bufio.Reader, options Options, isStream bool) (err error) {
	if s.charset, err = r.findCharset(content, &options); err != nil {
		return err
	}
	text := s.charset.decode(content)
	pauses := []time.Duration{0}
	if isStream && options.Live {
		// The pause is noticed after decoding, since decoders take any error as final.
		text, pauses = newPipe(ctx, text), []time.Duration{livePause, liveLongPause}
	}
	var head []byte
	for _, pause := range pauses {
		var atEOF bool
		if head, atEOF, err = readSample(text, head, pause); err != nil {
			return err
		}
		if err = r.examine(s, slices.Clone(head), text, &options, atEOF, isStream); err == nil || atEOF {
			break
		}
	}
	return err
}

func (r *Reader) findCharset(content *bufio.Reader, options *Options) (charset, error) {
	if !options.Raw {
		if marked, ok := takeMark(content); ok {
			return marked, nil
		}
	}
	if r.main != nil && options.Encoding != "" {
		// --encoding describes the main file. A list may well be UTF-8.
		head, _ := content.Peek(content.Size()) // an error comes again with the next read
		if record.IsUTF8(head) && (utf8.RuneCount(head) < len(head) || r.main.charset.isWide() && bytes.IndexByte(head, 0) < 0) {
			return charset{}, nil
		}
	}
	return namedCharset(options.Encoding)
}

// readSample extends head to the size of a sample. With a pause, it also stops
// when the pipe has sent a whole line and then nothing for that long.
func readSample(text io.Reader, head []byte, pause time.Duration) (_ []byte, atEOF bool, err error) {
	if live, ok := text.(*pipe); ok {
		live.patience.Store(int64(pause))
		defer live.patience.Store(0)
	}
	var deadline time.Time // so that a steady trickle is not held back either
	for len(head) < sampleBytes {
		if len(head) == cap(head) {
			head = slices.Grow(head, max(4096, 3*len(head)))
		}
		n, err := text.Read(head[len(head):min(cap(head), sampleBytes)])
		head = head[:len(head)+n]
		paused := errors.Is(err, errPaused)
		if errors.Is(err, io.EOF) {
			return head, true, nil
		} else if err != nil && !paused {
			return nil, false, err
		}
		if pause > 0 && len(idrule.Trim(head[:bytes.LastIndexByte(head, '\n')+1])) > 0 {
			if deadline.IsZero() {
				deadline = time.Now().Add(5 * pause)
			}
			if paused || time.Now().After(deadline) {
				break
			}
		}
	}
	return head, false, nil
}

// examine detects the layout from head, after which text goes on.
func (r *Reader) examine(s *Source, head []byte, text io.Reader, options *Options, atEOF, isStream bool) error {
	if s.usesCR = !options.Raw && usesCR(head); s.usesCR {
		swapLineEnds(head)
		unswapped := text
		text = readFunc(func(p []byte) (int, error) {
			n, err := unswapped.Read(p)
			swapLineEnds(p[:n])
			return n, err
		})
	}
	if atEOF && (len(head) == 0 || !options.Raw && len(idrule.Trim(head)) == 0) {
		return nil
	}
	sample := head
	if end := bytes.LastIndexByte(head, '\n'); !atEOF && end >= 0 && len(idrule.Trim(head[:end])) > 1 {
		sample = head[:end+1]
	}
	d := detector{
		options: options, selection: &r.selection, named: namedFields(options, &r.selection),
		main: r.main, seen: &r.seen, sample: sample,
	}
	found, err := d.detect()
	if err != nil {
		return err
	}
	s.layout, s.Format, s.Header = found.layout, found.format, head[:found.start]
	switch inner := record.Unwrap(s.layout).(type) {
	case *json.Layout:
		s.IsArray, s.IsFlowing = inner.IsArray, inner.Flowing
	case *weblog.W3C:
		s.Directive = inner.Section()
	}
	if line, n := record.FirstLine(head); n > len(line) && bytes.HasSuffix(line, []byte("\r")) && !options.Raw {
		s.Newline = "\r\n"
	}
	s.chunker = r.newChunker(s.layout, text, isStream)
	s.chunker.unread, s.chunker.atEOF = head[found.start:], atEOF
	s.chunker.offset, s.chunker.line = int64(found.start), int64(1+record.CountLines(s.Header))
	if err := r.bind(s, sample[found.start:]); err != nil {
		return err
	}
	if !options.Raw && !record.IsUTF8(sample) {
		d.warn("the text is not UTF-8, so its values are taken as bytes; " + record.EncodingAdvice)
	}
	for _, warning := range d.warnings {
		r.warn(s, warning)
	}
	return nil
}

func (r *Reader) newChunker(l record.Layout, content io.Reader, isStream bool) chunker {
	size := cmp.Or(r.options.ChunkBytes, defaultChunkBytes)
	if _, binary := l.(int64s); binary {
		size = min(size, 8*record.MaxChunkRecords)
	}
	return chunker{layout: l, r: content, live: isStream && r.options.Live, line: 1, maxBytes: size, want: size}
}
