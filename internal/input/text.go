package input

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/json"
	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/input/weblog"
)

// A live pipe that pauses this long is judged by what it has sent so far. If
// that is not enough to go on, it gets the longer time to send more.
const (
	livePause     = 50 * time.Millisecond
	liveLongPause = 2 * time.Second
)

// prepareText decodes a text file, and detects its layout from a sample of its start.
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

// findCharset goes by a byte-order mark, and otherwise by the options.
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
	path, err := r.envelopePath(s, head, options, atEOF)
	if err == nil && path != "" {
		head, text, atEOF, err = unwrap(head, text, path, atEOF, isStream && options.Live)
	}
	if err != nil {
		return err
	}
	sample := head
	if end := bytes.LastIndexByte(head, '\n'); !atEOF && end >= 0 && len(idrule.Trim(head[:end])) > 1 {
		sample = head[:end+1]
	}
	d := detector{
		options: options, selection: &r.selection, named: namedFields(options, &r.selection),
		main: r.main, seen: &r.seen, sample: sample, isUnwrapped: path != "",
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
	return chunker{layout: l, r: content, live: isStream && r.options.Live, line: 1, limit: r.recordLimit, maxBytes: size, want: size}
}
