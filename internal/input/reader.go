package input

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/uniques-dev/uniques/internal/input/inorder"
	"github.com/uniques-dev/uniques/internal/input/json"
	"github.com/uniques-dev/uniques/internal/input/record"
)

// Reader reads the records of some inputs, one input after another.
type Reader struct {
	options     Options
	selection   Selection
	recordLimit *recordLimit
	main        *Source // set for a list of ids: the file that it is compared with
	ctx         context.Context
	cancel      context.CancelCauseFunc

	// reading guards the fields below it. Workers take turns to cut the next chunk.
	reading    sync.Mutex
	inputs     inputQueue
	first      *Source // the first that has anything in it
	current    *Source
	seq        int64
	hasCursor  bool
	ended      bool
	failure    error
	warnings   []string
	expected   []expectedField
	defaultIDs defaultIDs

	seen   json.FieldsFound
	noting sync.Mutex // guards the contents of files
	files  []*fileNotes
}

type expectedField struct {
	file string
	record.UnknownFieldError
}

func (r *Reader) warn(s *Source, message string) {
	if message = s.Name + ": " + message; !slices.Contains(r.warnings, message) {
		r.warnings = append(r.warnings, message)
		r.notify(message)
	}
}

func (r *Reader) notify(warning string) {
	if r.options.Notify != nil {
		r.options.Notify(warning)
	}
}

func (r *Reader) note(j job, notes *chunkNotes) {
	r.noting.Lock()
	defer r.noting.Unlock()
	for i, p := range notes.problems {
		if p.file = j.notes.name; j.notes.skipped+int64(i) < shownProblems && !r.options.Strict {
			r.notify(p.skipped())
		}
	}
	j.notes.merge(notes, j.seq)
}

// job is a chunk with its place in the scan.
type job struct {
	record.Chunk
	seq    int64
	source *Source
	notes  *fileNotes
}

// next returns the next chunk, held in buffer if it fits. A sketch has one chunk with no data.
func (r *Reader) next(buffer []byte) (_ job, ok bool) {
	inorder.Lock(&r.reading)
	defer r.reading.Unlock()
	for !r.ended && r.failure == nil && r.ctx.Err() == nil {
		s := r.current
		if s == nil {
			r.ended, r.failure = r.openNext()
			continue
		}
		j := job{seq: r.seq, source: s, notes: r.files[len(r.files)-1]}
		err := io.EOF
		if s.Sketch == nil {
			j.Chunk, err = s.chunker.next(buffer)
		}
		switch {
		case errors.Is(err, io.EOF):
			s.close()
			r.current = nil
		case errors.Is(err, errTooLong):
			r.failure = fmt.Errorf("%s:%d: %w", s.Name, j.Line, err)
		case err != nil:
			r.failure = fmt.Errorf("%s: %w", s.Name, err)
		}
		if err == nil || s.Sketch != nil {
			r.seq++
			return j, true
		}
	}
	return job{}, false
}

// Consumer takes the batches of one worker. Its context ends when any worker fails.
type Consumer func(ctx context.Context, batch *Batch) error

// Scan parses everything on several workers, each with a consumer of its own.
// It returns once they have all stopped.
func (r *Reader) Scan(newConsumer func() Consumer) (Summary, error) {
	consumers := make([]Consumer, max(r.options.Threads, 1))
	for i := range consumers {
		consumers[i] = newConsumer()
	}
	var workers sync.WaitGroup
	for _, consume := range consumers {
		workers.Go(func() {
			if err := r.work(consume); err != nil {
				r.cancel(err)
			}
		})
	}
	workers.Wait()
	stopped := context.Cause(r.ctx)
	if stopped != nil && !errors.Is(stopped, errStrict) {
		return Summary{}, stopped
	}
	summary, err := summarize(r.files, r.warnings, r.options.Strict)
	if r.failure != nil && stopped == nil {
		return summary, r.failure
	}
	return summary, cmp.Or(err, r.MissingField())
}

// MissingField reports a JSON field that no record so far, or in a sample, has had.
func (r *Reader) MissingField() error {
	for _, field := range r.expected {
		if !r.seen.Has(field.Name) {
			return fmt.Errorf("%s: %w", field.file, &field.UnknownFieldError)
		}
	}
	return nil
}

// errStrict stops a strict scan. Earlier chunks are still parsed, so the problem
// that is reported is always the first.
var errStrict = errors.New("a record is unreadable")

func (r *Reader) newBatcher() batcher { return batcher{selection: &r.selection, nulls: r.options.Null} }

func (r *Reader) work(consume Consumer) error {
	b := r.newBatcher()
	var buffer []byte
	for {
		j, ok := r.next(buffer)
		if !ok {
			return nil
		}
		if j.source.Sketch != nil {
			b.batch.Reset(len(r.selection.IDs), len(r.selection.Groups))
			b.batch.Source = j.source
		} else {
			if err := b.fill(j.source, j.Chunk); err != nil {
				return fmt.Errorf("%s: %w", j.source.Name, err)
			}
			r.note(j, &b.notes)
			if r.options.Strict && b.notes.skipped > 0 {
				return errStrict
			}
		}
		b.batch.Seq = j.seq
		if err := consume(r.ctx, &b.batch); err != nil {
			return err
		}
		if j.Release != nil {
			j.Release()
		}
		buffer = j.Buffer()
	}
}
