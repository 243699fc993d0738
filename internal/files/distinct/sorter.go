package distinct

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/uniques-dev/uniques/internal/memory"
	"github.com/uniques-dev/uniques/internal/memory/spill"
)

// Sorter sorts any number of entries by their keys' bytes. Equal keys keep their
// order. It serves one goroutine at a time, and must be closed.
//
// An entry is held, in memory and on disk, as
//
//	key length (uvarint) | value length (uvarint) | key | value
type Sorter struct {
	budget  *memory.Budget
	temp    *spill.File
	threads int

	entries arena
	order   []sortItem
	runs    []*spill.Queue // sorted, oldest first
	longest int            // of the entries
}

// NewSorter returns an empty sorter.
func NewSorter(budget *memory.Budget, temp *spill.File, threads int) *Sorter {
	return &Sorter{budget: budget, temp: temp, threads: threads}
}

// Add copies an entry in.
func (s *Sorter) Add(key, value []byte) error {
	var buffer [2 * binary.MaxVarintLen32]byte
	header := binary.AppendUvarint(binary.AppendUvarint(buffer[:0], uint64(len(key))), uint64(len(value)))
	size := len(header) + len(key) + len(value)
	s.longest = max(s.longest, size)
	entry := s.reserve(size, key)
	if entry == nil {
		if err := s.spillRun(); err != nil {
			return err
		}
		s.budget.GrantFirst(2) // the order and the arena, even for a huge entry
		if entry = s.reserve(size, key); entry == nil {
			return errNoMemory
		}
		s.budget.GrantFirst(0)
	}
	copy(entry[copy(entry, header):], key)
	copy(entry[size-len(value):], value)
	return nil
}

func (s *Sorter) reserve(size int, key []byte) []byte {
	if len(s.order) == cap(s.order) {
		bigger := memory.Alloc[sortItem](s.budget, max(64, 2*len(s.order)))
		if bigger == nil {
			return nil
		}
		n := copy(bigger, s.order)
		memory.Free(s.budget, s.order)
		s.order = bigger[:n]
	}
	entry, ref := s.entries.take(s.budget, size)
	if ref != 0 {
		s.order = append(s.order, sortItem{prefixOf(key), uint64(ref)})
	}
	return entry
}

// splitEntry returns the entry that starts data, whole and in its parts.
func splitEntry(data []byte) (entry, key, value []byte) {
	keyBytes, valueBytes, n, m := uint64(data[0]), uint64(data[1]), 1, 1
	if keyBytes|valueBytes >= 0x80 {
		keyBytes, n = binary.Uvarint(data)
		valueBytes, m = binary.Uvarint(data[n:])
	}
	end := n + m + int(keyBytes)
	return data[:end+int(valueBytes)], data[n+m : end], data[end:][:valueBytes]
}

// eachInMemory sorts what is in memory, visits it and lets it go.
func (s *Sorter) eachInMemory(ctx context.Context, visit func(entry []byte) error) error {
	sortItems(s.order, &s.entries, s.threads)
	for i, item := range s.order {
		s.entries.prefetchAhead(s.order[i:])
		entry, _, _ := splitEntry(s.entries.at(uint32(item[1])))
		if err := cmp.Or(visit(entry), stopped(ctx, i)); err != nil {
			return err
		}
	}
	s.entries.release(s.budget)
	s.order = s.order[:0]
	return nil
}

func (s *Sorter) spillRun() error {
	if len(s.order) == 0 {
		return nil
	}
	return s.addRun(func(visit func([]byte) error) error { return s.eachInMemory(context.Background(), visit) })
}

func (s *Sorter) addRun(each func(visit func(entry []byte) error) error) error {
	run := s.temp.NewQueue()
	s.runs = append(s.runs, run)
	if err := each(func(entry []byte) error { run.Push(0, entry); return run.Err() }); err != nil {
		return err
	}
	return run.Finish()
}

// Drain visits the entries in order, and leaves the sorter empty. The bytes are valid during the visit.
func (s *Sorter) Drain(ctx context.Context, visit func(key, value []byte) error) error {
	visitEntry := func(entry []byte) error {
		_, key, value := splitEntry(entry)
		return visit(key, value)
	}
	defer s.Close()
	if len(s.runs) == 0 {
		return s.eachInMemory(ctx, visitEntry)
	}
	if err := s.spillRun(); err != nil {
		return err
	}
	s.release()
	// The buffers are on the heap, where garbage can double them.
	fanIn := int(min(max(s.budget.Limit()/int64(max(spill.QueueBytes, s.longest))/2, 2), 512))
	for len(s.runs) > fanIn {
		runs := s.runs
		s.runs = nil
		for group := range slices.Chunk(runs, fanIn) {
			if err := s.addRun(func(visit func([]byte) error) error { return mergeRuns(ctx, group, visit) }); err != nil {
				return err
			}
		}
	}
	return mergeRuns(ctx, s.runs, visitEntry)
}

func (s *Sorter) release() {
	s.entries.release(s.budget)
	memory.Free(s.budget, s.order)
	s.order = nil
}

// Close frees the sorter's memory.
func (s *Sorter) Close() {
	s.release()
	s.runs = nil
}

// runHead is the next entry of a run.
type runHead struct {
	run        *spill.Queue
	age        int
	entry, key []byte
	prefix     uint64
}

func (h *runHead) advance() (ok bool) {
	if _, h.entry, ok = h.run.Pop(); ok {
		_, h.key, _ = splitEntry(h.entry)
		h.prefix = prefixOf(h.key)
	}
	return ok
}

func compareHeads(a, b *runHead) int {
	if a.prefix != b.prefix {
		return cmp.Compare(a.prefix, b.prefix)
	}
	return cmp.Or(bytes.Compare(a.key, b.key), a.age-b.age)
}

func mergeRuns(ctx context.Context, runs []*spill.Queue, visit func(entry []byte) error) error {
	var heap []*runHead
	for age, run := range runs {
		if head := (&runHead{run: run, age: age}); head.advance() {
			heap = append(heap, head)
		} else if run.Err() != nil {
			return run.Err()
		}
	}
	slices.SortFunc(heap, compareHeads)
	for count := 1; len(heap) > 0; count++ {
		if err := cmp.Or(visit(heap[0].entry), stopped(ctx, count)); err != nil {
			return err
		}
		if !heap[0].advance() {
			if err := heap[0].run.Err(); err != nil {
				return err
			}
			heap[0], heap = heap[len(heap)-1], heap[:len(heap)-1]
		}
		for at, child := 0, 1; child < len(heap); at, child = child, 2*child+1 {
			if child+1 < len(heap) && compareHeads(heap[child+1], heap[child]) < 0 {
				child++
			}
			if compareHeads(heap[at], heap[child]) < 0 {
				break
			}
			heap[at], heap[child] = heap[child], heap[at]
		}
	}
	return nil
}
