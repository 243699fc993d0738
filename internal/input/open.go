package input

import (
	"cmp"
	"context"
	"time"

	"github.com/uniques-dev/uniques/internal/input/lines"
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
		Threads: own.Threads, ChunkBytes: own.ChunkBytes, CodecBytes: own.CodecBytes, Temp: own.Temp, Progress: own.Progress, Notify: own.Notify,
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
	options.CodecBytes = cmp.Or(options.CodecBytes, 8<<20)
	r := &Reader{options: options, selection: selection, inputs: inputQueue{named: inputs}, main: main}
	r.ctx, r.cancel = context.WithCancelCause(ctx)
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

// Close releases the input that is open.
func (r *Reader) Close() {
	r.cancel(nil)
	if r.current != nil {
		r.current.close()
	}
}

// inputQueue holds the inputs that a reader has yet to open.
type inputQueue struct {
	named  []Input
	opened int
}

// isSingle reports whether there is just one input.
func (q *inputQueue) isSingle() bool { return len(q.named) == 1 }

// openNext makes the next input the current one, unless it is empty. After the last input, ended is true.
func (r *Reader) openNext() (ended bool, err error) {
	if r.inputs.opened == len(r.inputs.named) {
		return true, nil
	}
	r.inputs.opened++
	if r.current, err = r.open(r.inputs.named[r.inputs.opened-1]); err != nil {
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
