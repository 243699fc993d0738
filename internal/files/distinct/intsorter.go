package distinct

import (
	"context"
	"io"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/uniques-dev/uniques/internal/input/inorder"
	"github.com/uniques-dev/uniques/internal/memory"
	"github.com/uniques-dev/uniques/internal/memory/spill"
)

// signBit, flipped, makes int64 values sort as unsigned words. No value is
// special: the end of a run is its length, never a sentinel.
const signBit = 1 << 63

const (
	maxRunWords = 8 << 20
	windowWords = 8 << 10  // of a run on disk, while it is merged
	sliceWords  = 64 << 10 // merged at a time by one worker
)

// IntSorter sorts any number of int64 values, and drops repeats. It must be closed.
type IntSorter struct {
	budget  *memory.Budget
	temp    *spill.File
	threads int
	writers []*IntWriter

	mu   sync.Mutex
	runs []*intRun
}

// intRun is sorted words with no repeats, in memory or on disk.
type intRun struct {
	block  []uint64 // all of them, or a buffer for those on disk
	window []uint64 // the next ones, within block
	stream *spill.Stream
	onDisk int
}

// NewIntSorter returns an empty sorter for up to threads writers.
func NewIntSorter(budget *memory.Budget, temp *spill.File, threads int) *IntSorter {
	return &IntSorter{budget: budget, temp: temp, threads: max(threads, 1)}
}

// IntWriter adds values from one goroutine.
type IntWriter struct {
	sorter *IntSorter
	block  []uint64 // one half for words, one for sorting them
	words  []uint64
	radix  radixSorter
}

// NewWriter returns another writer. Make them all before any is used.
func (s *IntSorter) NewWriter() *IntWriter {
	half := int(min(max(s.budget.Limit()/int64(s.threads)/16, 1), maxRunWords))
	w := &IntWriter{sorter: s, block: memory.Alloc[uint64](s.budget, 2*half)}
	w.words = w.block[: 0 : len(w.block)/2]
	s.writers = append(s.writers, w)
	return w
}

// Add copies values in.
func (w *IntWriter) Add(values []int64) error {
	if w.block == nil {
		return errNoMemory
	}
	for len(values) > 0 {
		n := min(len(values), cap(w.words)-len(w.words))
		for _, value := range values[:n] {
			w.words = append(w.words, uint64(value)^signBit)
		}
		if values = values[n:]; len(w.words) == cap(w.words) {
			if err := w.flush(false); err != nil {
				return err
			}
		}
	}
	return nil
}

// flush makes a run. The last one may keep the writer's own block.
func (w *IntWriter) flush(keepBlock bool) error {
	s := w.sorter
	words := w.radix.sortUnique(w.words, w.block[cap(w.words):])
	if w.words = w.words[:0]; len(words) == 0 {
		return nil
	}
	run := &intRun{}
	// Runs stay in memory only while there is ample room to merge them.
	if reserve := s.budget.Limit() / 2; !keepBlock && s.budget.Take(reserve) {
		run.block = memory.Alloc[uint64](s.budget, len(words))
		s.budget.Return(reserve)
	}
	var err error
	switch {
	case keepBlock:
		run.block, run.window, w.block = w.block, words, nil
	case run.block != nil:
		run.window = run.block[:copy(run.block, words)]
	default:
		run.stream = s.temp.NewStream()
		err = run.write(words)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.runs = append(s.runs, run)
	return err
}

func (r *intRun) write(words []uint64) error {
	r.onDisk += len(words)
	_, err := r.stream.Write(memory.Bytes(words))
	return err
}

// peek returns the next n words, or all that are left.
func (r *intRun) peek(budget *memory.Budget, n int) ([]uint64, error) {
	if len(r.window) < n && r.onDisk > 0 {
		if r.block == nil {
			budget.GrantFirst(1) // the fan-in allows for it, unless the budget is tiny
			if r.block = memory.Alloc[uint64](budget, windowWords); r.block == nil {
				return nil, errNoMemory
			}
		}
		kept := copy(r.block, r.window)
		r.window = r.block[:min(len(r.block), kept+r.onDisk)]
		r.onDisk -= len(r.window) - kept
		if _, err := io.ReadFull(r.stream, memory.Bytes(r.window[kept:])); err != nil {
			return nil, err
		}
	}
	return r.window[:min(n, len(r.window))], nil
}

// Drain visits the values in order, a slice at a time, once all writers are done.
func (s *IntSorter) Drain(ctx context.Context, visit func(values []int64) error) error {
	var flushes errgroup.Group
	inMemory := !slices.ContainsFunc(s.runs, func(run *intRun) bool { return run.stream != nil })
	for _, w := range s.writers {
		flushes.Go(func() error { return w.flush(inMemory) })
	}
	if err := flushes.Wait(); err != nil {
		return err
	}
	s.releaseWriters()
	fanIn := int(min(max(s.budget.Limit()/2/(8*windowWords), 2), 512))
	for len(s.runs) > fanIn {
		// Merge no more than it takes, so that most runs are read only once.
		n := min(fanIn, len(s.runs)-fanIn+1)
		merged := &intRun{stream: s.temp.NewStream()}
		if err := s.merge(ctx, s.runs[:n], merged.write); err != nil {
			return err
		}
		s.runs = append(s.runs[n:], merged)
	}
	var values []int64
	return s.merge(ctx, s.runs, func(words []uint64) error {
		values = values[:0]
		for _, word := range words {
			values = append(values, int64(word^signBit))
		}
		return visit(values)
	})
}

// merge takes from all runs the words up to one value, and sorts those. That
// costs the same for each word however many runs there are, and uses all cores.
func (s *IntSorter) merge(ctx context.Context, runs []*intRun, visit func(words []uint64) error) error {
	defer s.releaseRuns(runs)
	var gate inorder.Gate
	var batches int64
	workers, ctx := errgroup.WithContext(ctx)
	for range s.threads {
		workers.Go(func() error {
			var radix radixSorter
			var words, scratch []uint64
			for ctx.Err() == nil {
				var err error
				s.mu.Lock()
				words, err = s.takeSlice(runs, words[:0])
				mine := batches
				batches++
				s.mu.Unlock()
				if err != nil || len(words) == 0 {
					return err
				}
				scratch = slices.Grow(scratch, len(words))
				sorted := radix.sortUnique(words, scratch)
				if err := gate.Do(ctx, mine, func() error { return visit(sorted) }); err != nil {
					return err
				}
			}
			return context.Cause(ctx)
		})
	}
	return workers.Wait()
}

func (s *IntSorter) takeSlice(runs []*intRun, words []uint64) ([]uint64, error) {
	step := min(sliceWords/max(len(runs), 1), windowWords)
	limit := ^uint64(0)
	for _, run := range runs {
		next, err := run.peek(s.budget, step)
		if err != nil {
			return nil, err
		}
		if len(next) == step {
			limit = min(limit, next[step-1])
		}
	}
	for _, run := range runs {
		n, found := slices.BinarySearch(run.window[:min(step, len(run.window))], limit)
		if found {
			n++
		}
		words, run.window = append(words, run.window[:n]...), run.window[n:]
	}
	return words, nil
}

func (s *IntSorter) releaseWriters() {
	for _, w := range s.writers {
		memory.Free(s.budget, w.block)
	}
	s.writers = nil
}

func (s *IntSorter) releaseRuns(runs []*intRun) {
	for _, run := range runs {
		memory.Free(s.budget, run.block)
		*run = intRun{}
	}
}

// Close frees the sorter's memory.
func (s *IntSorter) Close() {
	s.releaseWriters()
	s.releaseRuns(s.runs)
}
