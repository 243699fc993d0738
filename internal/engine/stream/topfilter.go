package stream

import (
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/store"
)

// A topFilter lets a top-N query skip the many values that have few events, since keeping track of each value is
// most of the cost of reading a dimension. It hashes values into slots. Those in an open slot pass, and are counted
// as usual. For a closed slot it only adds up the events. No value has more uniques than its slot has events, so a
// slot whose sum is below the Nth best count cannot hold a winner.
type topFilter struct {
	// held has each slot's sum, or its state. Each bucket has slots of its own, so buckets can be read in parallel.
	held []int64
}

// The states of a slot whose values pass, and of one whose values have been counted in an earlier reading.
const openSlot, doneSlot = -1, -2

func (s *topFilter) passes(label []byte, c *counts) bool {
	hash, run := xxh3.Hash(label), uint64(len(s.held)/countBuckets)
	slot := &s.held[hash%countBuckets*run+hash/countBuckets&(run-1)]
	if *slot == openSlot || string(label) == otherLabel {
		return true
	}
	if *slot == doneSlot {
		return false
	}
	*slot += c[0]
	if c[importsColumn] > 0 {
		*slot |= unbounded
	}
	return false
}

// openFrom is for after a reading. It opens the closed slots that hold so many events or more, and empties the others.
// It reports whether it opened any.
func (s *topFilter) openFrom(events int64) (opened bool) {
	for i, held := range s.held {
		switch {
		case held < 0:
			s.held[i] = doneSlot
		case held >= events:
			s.held[i], opened = openSlot, true
		default:
			s.held[i] = 0
		}
	}
	return opened
}

// newTopFilter guesses where the winners are, by opening the slots that are busiest in a sample of the cells.
// It returns nil if the dimension has too few values for a filter to be worth it.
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

// addTop adds the top rows of a span, for a query with no conditions. If a closed slot turns out to have enough
// events for a winner, it reads again for the values of such slots. More values can only raise the count of the last row,
// so a second reading is always enough.
func (c *counting) addTop(span period.Span, label string) error {
	cells, err := c.cover(span)
	if err != nil {
		return err
	}
	filter, err := c.newTopFilter(cells, c.query.Top)
	if err != nil {
		return err
	}
	var w *window
	var best []*group
	for reading := range 2 {
		if w, err = c.readFiltered(c.dim, cells, filter); err != nil {
			return err
		}
		groups := c.groupsOf(w)
		if reading > 0 { // the other row passes each time
			groups = slices.DeleteFunc(groups, func(g *group) bool { return g.parts == nil })
		}
		if len(c.rows)+min(c.query.Top, len(best)+len(groups)) > MaxRows {
			return errTooManyRows()
		}
		if best, err = w.topGroups(groups, c.query.Top, best); err != nil {
			return err
		}
		var least int64
		if len(best) == c.query.Top {
			least = best[len(best)-1].count.Uniques
		}
		if filter == nil || !filter.openFrom(least) {
			break
		}
	}
	return c.addBest(w, best, label)
}
