package stream

import (
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/store"
)

// A topFilter keeps the long tail of a dimension out of a top N, since making values is most of what
// a window costs. Labels share slots by their hash, and only those in open slots get through.
// The events that a closed slot holds back bound the uniques of each of its labels.
type topFilter struct {
	// held has events, or openSlot. Each bucket has its own run of slots, so buckets can be read side by side.
	held []int64
}

const openSlot = -1

func (s *topFilter) passes(label []byte, c *counts) bool {
	hash, run := xxh3.Hash(label), uint64(len(s.held)/countBuckets)
	slot := &s.held[hash%countBuckets*run+hash/countBuckets&(run-1)]
	if *slot == openSlot || string(label) == otherLabel {
		return true
	}
	if *slot += c[0]; c[importsColumn] > 0 {
		*slot |= unbounded
	}
	return false
}

// openFrom opens the slots that hold so many events or more, and empties the others. It reports whether it opened any.
func (s *topFilter) openFrom(events int64) (opened bool) {
	for i, held := range s.held {
		if held >= events {
			s.held[i], opened = openSlot, true
		} else if held != openSlot {
			s.held[i] = 0
		}
	}
	return opened
}

// newTopFilter opens the slots that are busiest in a sample of the cells. It returns nil where the buckets are small.
func (q *scope) newTopFilter(cells []cell, top int) (*topFilter, error) {
	const (
		leastBytes, bytesPerSlot = 64 << 10, 64
		mostSlotsLog             = 15 // 256 KB stay in a core's cache
		sampleEvery, openPerRow  = 10, 8
	)
	var sample []cell
	var keys []store.Key
	for some := range slices.Chunk(cells, sampleEvery) {
		c := some[len(some)/2]
		sample, keys = append(sample, c), append(keys, store.Key{Group: q.s.cellGroup(countKeys, c.grain, q.dim), Name: periodName(c.Start) + "\x00"})
	}
	size := 0
	err := q.store.Read(q.ctx, q.s.home, keys, func(_ int, firstBucket []byte) error {
		size += len(firstBucket) * countBuckets * len(cells) / len(sample)
		return nil
	})
	if err != nil || size < leastBytes {
		return nil, err
	}
	s := &topFilter{make([]int64, 1<<min(bits.Len(uint(size/bytesPerSlot)), mostSlotsLog))}
	_, err = q.readFiltered(q.dim, sample, s)
	var byLength [65]int
	for _, events := range s.held {
		byLength[bits.Len64(uint64(events))]++
	}
	length := 63
	for busier := 0; length > 0 && busier/openPerRow < top; length-- {
		busier += byLength[length]
	}
	s.openFrom(1 << length)
	return s, err
}

// addTop adds the top rows of a span that no condition narrows, so that each row is one label.
// If something that was held back might have placed, it opens that slot and reads again.
// With more labels the last row can only rise, so twice is enough.
func (c *counting) addTop(span period.Span, label string) error {
	cells, err := c.cover(span)
	if err != nil {
		return err
	}
	rows, warnings := c.rows, c.warnings
	s, err := c.newTopFilter(cells, c.query.Top)
	for try := 0; try < 2 && err == nil; try++ {
		c.rows, c.warnings = rows, warnings
		var w *window
		if w, err = c.readFiltered(c.dim, cells, s); err == nil {
			err = c.addGroups(w, label)
		}
		var least int64
		if len(c.rows)-len(rows) == c.query.Top {
			least = c.rows[len(c.rows)-1].Uniques
		}
		if s == nil || !s.openFrom(least) {
			break
		}
	}
	return err
}
