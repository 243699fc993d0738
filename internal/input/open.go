package input

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/uniques-dev/uniques/internal/input/lines"
	"github.com/uniques-dev/uniques/internal/input/unpack"
)

// Open starts reading, as far as the first input that is not empty. The reader
// stops when ctx ends, and must be closed.
func Open(ctx context.Context, inputs []Input, options Options, selection Selection) (*Reader, error) {
	return open(ctx, inputs, options, selection, nil)
}

// OpenList opens a file of ids to compare with r's own. Its format is detected
// by itself, its ids follow the same rules, and any unreadable record is a failure.
func (r *Reader) OpenList(input Input) (*Reader, error) {
	own := r.options
	options := Options{
		Encoding: own.Encoding, Raw: own.Raw, Null: own.Null, Strict: true, TrustProxy: own.TrustProxy,
		Threads: own.Threads, ChunkBytes: own.ChunkBytes, CodecBytes: own.CodecBytes, RecordBytes: own.RecordBytes,
		Temp: own.Temp, Progress: own.Progress, Notify: own.Notify,
	}
	if own.Format == Lines {
		options.Format = Lines
	}
	main := r.first
	if main == nil || main.plan == nil {
		main = &Source{layout: &lines.List{Name: "1"}, plan: &plan{}, Format: own.Format}
	}
	return open(r.ctx, []Input{input}, options, Selection{IDs: r.selection.IDs[:1], ClientByDefault: r.selection.ClientByDefault}, main)
}

func open(ctx context.Context, inputs []Input, options Options, selection Selection, main *Source) (*Reader, error) {
	options.Zone = cmp.Or(options.Zone, time.UTC)
	r := &Reader{options: options, selection: selection, main: main}
	r.ctx, r.cancel = context.WithCancelCause(ctx)
	r.recordLimit = newRecordLimit(r.ctx, &options)
	warn := func(name, message string) { r.warn(&Source{Name: name}, message) }
	// A list may be in the binary format of the file that it is compared with.
	isBinary := options.Format.IsInt64() || main != nil && main.Format.IsInt64()
	r.inputs = inputQueue{walker: newWalker(r.ctx, inputs, &options, isBinary, warn), named: len(inputs)}
	for r.first == nil && !r.ended {
		var err error
		if r.ended, err = r.openNext(); err != nil {
			r.Close()
			return nil, err
		}
	}
	return r, nil
}

// First returns the first input that is not empty, or nil.
func (r *Reader) First() *Source { return r.first }

// Close releases the inputs that are open.
func (r *Reader) Close() {
	r.cancel(nil)
	if r.current != nil {
		r.current.close()
	}
	r.inputs.walker.Close()
}

// inputQueue holds the files that a reader has yet to open.
type inputQueue struct {
	walker     *unpack.Walker
	named      int // how many inputs were named
	hasEntries bool
}

// isSingle reports whether there is just one file, which is never known of an archive.
func (q *inputQueue) isSingle() bool { return q.named == 1 && !q.hasEntries }

func newWalker(ctx context.Context, inputs []Input, options *Options, isBinary bool, warn func(name, message string)) *unpack.Walker {
	const defaultCodecBytes = 8 << 20 // the largest window of zstd's and xz's ordinary levels
	packed := make([]unpack.Input, len(inputs))
	for i, input := range inputs {
		packed[i] = unpack.Input(input)
	}
	return unpack.NewWalker(ctx, packed, unpack.Options{
		Entries: options.Entries, Binary: isBinary, Live: options.Live,
		Threads: options.Threads, MemoryBytes: cmp.Or(options.CodecBytes, defaultCodecBytes), Temp: options.Temp,
		Pipe:     func(r io.Reader) io.Reader { return newPipe(ctx, r) },
		Progress: options.Progress, Warn: warn,
	})
}

// openNext makes the next file the current one, unless it is empty. After the last file, ended is true.
func (r *Reader) openNext() (ended bool, err error) {
	file, err := r.inputs.walker.Next()
	if errors.Is(err, io.EOF) {
		return true, nil
	} else if err != nil {
		return false, err
	}
	r.inputs.hasEntries = r.inputs.hasEntries || file.IsEntry()
	if len(r.options.Entries) > 0 && r.inputs.isSingle() {
		r.warn(&Source{Name: file.Name}, "--entry is for zip and tar archives, and this is not one, so it is read whole")
	}
	if r.current, err = r.open(file); err != nil {
		return false, err
	}
	r.files = append(r.files, &fileNotes{name: r.current.Name})
	if r.current.layout == nil && r.current.Sketch == nil {
		r.current.close()
		r.current = nil
	} else if r.first == nil {
		r.first = r.current
	}
	return false, nil
}

// EachEntry calls visit with each chosen file of an archive, which it can read as
// often as it likes until it returns. For an input that is no archive, it calls nothing.
func EachEntry(ctx context.Context, input Input, options Options, visit func(name string, content *io.SectionReader) error) (isArchive bool, err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// The start of an input that is no archive will be read again, and must count only once.
	var hasEntries atomic.Bool
	if progress := options.Progress; progress != nil {
		options.Progress = func(bytes int) {
			if hasEntries.Load() {
				progress(bytes)
			}
		}
	}
	walker := newWalker(ctx, []Input{input}, &options, options.Format.IsInt64(), func(name, message string) {
		if options.Notify != nil {
			options.Notify(name + ": " + message)
		}
	})
	defer walker.Close()
	for {
		file, err := walker.Next()
		if errors.Is(err, io.EOF) {
			return true, nil
		} else if err != nil {
			return true, err
		}
		if !file.IsEntry() {
			file.Close()
			return false, nil
		}
		hasEntries.Store(true)
		if err := visitEntry(file, visit); err != nil {
			return true, err
		}
	}
}

func visitEntry(file *unpack.File, visit func(name string, content *io.SectionReader) error) error {
	defer file.Close()
	content, err := file.RandomAccess()
	if err != nil {
		return fmt.Errorf("%s: %w", file.Name, err)
	}
	return visit(file.Name, content)
}
