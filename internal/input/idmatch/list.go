// Package idmatch finds the ids that a list misses: those that are not on it as they are written,
// but are on it in another spelling, such as Cy@Example.com for cy@example.com. It only reports
// them, and never changes what matches. Files (--in, --not-in) and campaigns (blocklists, past sends) both use it.
//
// Each id has one or more loose keys, which its other spellings share (keys.go). The work is
// done in three steps, each on far fewer ids than the last:
//
//  1. Two ids of one style, such as all in lower case, cannot be spellings of each other
//     (style.go). So mostly a look at an id's bytes is all that it costs.
//  2. Otherwise its keys are looked up in a Bloom filter of the list's keys. If they may
//     be there, the id is a suspect (probe.go).
//  3. At the end, the suspects are sorted together with the list's ids of the same
//     keys, and compared with them as text (report.go).
package idmatch

import (
	"encoding/binary"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/uniques-dev/uniques/internal/files/distinct"
	"github.com/uniques-dev/uniques/internal/memory"
	"github.com/uniques-dev/uniques/internal/memory/spill"
)

// Config is what a list is checked with.
type Config struct {
	Bytes int64 // the memory that it may take; the rest goes to Temp
	Temp  *spill.File
	// Phones says that the ids are phone numbers, so that even bare digits may start with a country code.
	Phones bool
}

// minBytes leaves the sorter room for some hundreds of ids at a time.
const minBytes = 128 << 10

// List is the ids of one list. Add them all, probe it with the ids that it was applied to,
// and then ask for its Report. It is safe for concurrent use, and must be closed.
type List struct {
	styler
	filterBudget *memory.Budget
	matched      atomic.Bool // some id is on the list as it is written
	filters      [styleCount]lazyFilter

	mu sync.Mutex // guards the fields below it
	// A block of ids is: their style (1) | for each, its length (uvarint) and its bytes
	ids    *spill.Log
	counts [styleCount]int64
	total  int64
	styles styleSet            // of the ids
	sample map[uint64]struct{} // hashes of some ids, which soon show that the list matches

	suspects    *distinct.Sorter
	suspectKeys filter // nil while there are none
}

// NewList returns an empty list.
func NewList(config Config) *List {
	quarter := max(config.Bytes, minBytes) / 4
	return &List{
		styler: styler{phones: config.Phones, pairs: pairClasses()}, filterBudget: memory.NewBudget(2 * quarter), sample: map[uint64]struct{}{},
		ids: config.Temp.NewLog(memory.NewBudget(quarter)), suspects: distinct.NewSorter(memory.NewBudget(quarter), config.Temp, 1),
	}
}

// Close frees the list's memory.
func (l *List) Close() {
	l.ids.Close()
	l.suspects.Close()
	for i := range l.filters {
		l.filters[i].filter.free(l.filterBudget)
		l.filters[i].filter = nil
	}
}

// IsEmpty reports whether the list has no ids.
func (l *List) IsEmpty() bool { return l.total == 0 }

// SetMatched records that some id is known to be on the list as it is written.
func (l *List) SetMatched() { l.matched.Store(true) }

// The sample has all of a short list, and of a longer one every so many, up to a limit.
const sampleFirst, sampleEvery, sampleMost = 1024, 128, 8192

// Adder adds ids to a list for one goroutine.
type Adder struct {
	list   *List
	blocks [styleCount][]byte
}

// NewAdder returns an adder. Any number may work at once.
func (l *List) NewAdder() *Adder { return &Adder{list: l} }

// Add copies in the ids that are not empty.
func (a *Adder) Add(ids [][]byte) error {
	l := a.list
	var counts [styleCount]int64
	for s := range a.blocks {
		a.blocks[s] = append(a.blocks[s][:0], byte(s))
	}
	for _, id := range ids {
		if len(id) > 0 {
			s := l.styleOf(id)
			a.blocks[s] = append(binary.AppendUvarint(a.blocks[s], uint64(len(id))), id...)
			counts[s]++
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	step := 1
	for i := 0; i < len(ids) && len(l.sample) < sampleMost; i += step {
		l.sample[xxh3.Hash(ids[i])] = struct{}{}
		if l.total+int64(i) >= sampleFirst {
			step = sampleEvery
		}
	}
	for s, count := range counts {
		if count == 0 {
			continue
		}
		l.counts[s] += count
		l.total += count
		l.styles |= 1 << s
		if err := l.ids.Append(a.blocks[s]); err != nil {
			return err
		}
	}
	return nil
}

// each visits the ids of some styles. The caller holds the lock.
func (l *List) each(styles styleSet, visit func(id []byte, s style) error) error {
	return l.ids.Each(func(block []byte) error {
		s := style(block[0])
		for rest := block[1:]; len(rest) > 0 && styles.has(s); {
			length, n := binary.Uvarint(rest)
			end := n + int(length)
			if err := visit(rest[n:end], s); err != nil {
				return err
			}
			rest = rest[end:]
		}
		return nil
	})
}

// lazyFilter holds the keys of the list's ids of one style, from when it is first needed.
type lazyFilter struct {
	once   sync.Once
	filter filter
	err    error
}

func (l *List) filterOf(s style) (filter, error) {
	lazy := &l.filters[s]
	lazy.once.Do(func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		share := float64(l.counts[s]) / float64(l.total)
		lazy.filter = newFilter(l.filterBudget, l.counts[s], int64(share*float64(l.filterBudget.Limit())))
		speller := speller{phones: l.phones}
		var keys []uint64
		lazy.err = l.each(1<<s, func(id []byte, s style) error {
			// Keys are added many at a time, so that their cache misses overlap.
			keys = speller.appendKeys(keys, id, s)
			if len(keys) >= 1024 {
				lazy.filter.add(keys)
				keys = keys[:0]
			}
			return nil
		})
		lazy.filter.add(keys)
	})
	return lazy.filter, lazy.err
}
