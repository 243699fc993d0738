// Package tally counts how often each id occurs, exactly and in bounded memory. It serves
// count --times, and those modes of dedup that must see all of an id's records to judge one.
//
// A set from package distinct numbers the ids, and the numbers index an array of counts. Ids
// that do not fit are split by a hash into parts on disk, and each part gets a tally of its own.
package tally

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/zeebo/xxh3"

	"github.com/uniques-dev/uniques/internal/files/distinct"
	"github.com/uniques-dev/uniques/internal/input/inorder"
	"github.com/uniques-dev/uniques/internal/memory"
	"github.com/uniques-dev/uniques/internal/memory/spill"
)

// A Ticket stands for one occurrence of an id until the counting is done.
// It is the id's number, or firstPart plus the part on disk that has the id.
type Ticket uint32

const (
	partCount        = 32
	firstPart Ticket = math.MaxUint32 - partCount + 1
)

// Occurrence says that this is the Nth of an id's Total occurrences, counting from 1.
type Occurrence struct{ Nth, Total uint32 }

var errTooOften = errors.New("one id occurs more than 4,294,967,295 times, which is the most that can be counted")

// Tally counts ids. Add them all, and then call either Histogram, or Finish and Redeem. It must be closed.
type Tally struct {
	bytes   int64
	temp    *spill.File
	threads int
	seed    uint64
	numbers *distinct.Set

	gate   inorder.Gate // guards the fields below it
	counts counts
	parts  [partCount]part
}

// New returns an empty tally that may take so many bytes.
func New(bytes int64, temp *spill.File, threads int) *Tally {
	// An id takes at least as much in the set as its count does, so half is enough for the counts.
	config := distinct.Config{Remember: true, Numbered: true, Budget: memory.NewBudget(bytes / 2), Temp: temp, Threads: threads}
	return &Tally{
		bytes: bytes, temp: temp, threads: max(threads, 1), seed: rand.Uint64(),
		numbers: distinct.NewSet(config), counts: counts{budget: memory.NewBudget(math.MaxInt64)},
	}
}

// Close frees the tally's memory.
func (t *Tally) Close() {
	t.numbers.Close()
	t.counts.free()
}

// Adder adds ids to a tally for one goroutine.
type Adder struct {
	tally   *Tally
	keys    *distinct.Keys
	tickets []Ticket
}

// NewAdder returns an adder. Any number may work at once.
func (t *Tally) NewAdder() *Adder { return &Adder{tally: t, keys: t.numbers.NewKeys()} }

// Add counts a batch: the ids that are not nil, and then the numbers, each the same id as its decimal
// text. Sequence numbers count from 0 with no gap. It returns a ticket for each, valid until the next call.
func (a *Adder) Add(ctx context.Context, seq int64, ids [][]byte, ints []int64) ([]Ticket, error) {
	t := a.tally
	a.keys.Reset()
	a.keys.AddAll(ids)
	a.keys.AddInts(ints)
	if err := t.numbers.Check(ctx, seq, a.keys); err != nil {
		return nil, err
	}
	a.tickets = a.tickets[:0]
	var highest Ticket
	for _, number := range a.keys.Numbers {
		ticket := min(Ticket(number), firstPart)
		a.tickets = append(a.tickets, ticket)
		highest = max(highest, ticket)
	}
	return a.tickets, t.gate.Do(ctx, seq, func() error {
		if highest == firstPart {
			if err := t.spill(a.tickets, ids, ints); err != nil {
				return err
			}
		}
		return t.counts.add(a.tickets)
	})
}

// spill writes the ids that have no number to their parts, and names the parts in their tickets.
func (t *Tally) spill(tickets []Ticket, ids [][]byte, ints []int64) error {
	write := func(id []byte) {
		index := xxh3.HashSeed(id, t.seed) % partCount
		p := &t.parts[index]
		if p.ids == nil {
			p.ids = t.temp.NewQueue()
		}
		p.ids.Push(0, id)
		tickets[0] += Ticket(index)
	}
	for _, id := range ids {
		if id == nil {
			continue
		}
		if tickets[0] == firstPart {
			write(id)
		}
		tickets = tickets[1:]
	}
	var text []byte
	for _, value := range ints {
		if tickets[0] == firstPart {
			text = strconv.AppendInt(text[:0], value, 10)
			write(text)
		}
		tickets = tickets[1:]
	}
	for i := range t.parts {
		if queue := t.parts[i].ids; queue != nil && queue.Err() != nil {
			return queue.Err()
		}
	}
	return nil
}

// Redeem appends the occurrence that each ticket stands for. After Finish,
// it must be given all the tickets, in the order in which they were issued.
func (t *Tally) Redeem(dst []Occurrence, tickets []Ticket) ([]Occurrence, error) {
	for _, ticket := range tickets {
		if ticket < firstPart {
			dst = append(dst, t.counts.redeem(ticket))
			continue
		}
		occurrence, err := t.parts[ticket-firstPart].next()
		if err != nil {
			return nil, err
		}
		dst = append(dst, occurrence)
	}
	return dst, nil
}
