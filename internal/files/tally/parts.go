package tally

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/uniques-dev/uniques/internal/memory"
	"github.com/uniques-dev/uniques/internal/memory/spill"
)

// A part is the occurrences, in input order, of some of the ids that did not fit in memory.
type part struct {
	ids     *spill.Queue
	answers *spill.Queue // blocks of an Occurrence for each entry of ids
	block   []byte       // what is left of the last one read
}

const occurrenceBytes = 8

var errAnswersLost = errors.New("a spill file is shorter than what was written to it")

func (p *part) next() (Occurrence, error) {
	for len(p.block) == 0 {
		var ok bool
		_, p.block, ok = p.answers.Pop()
		if !ok {
			return Occurrence{}, cmp.Or(p.answers.Err(), errAnswersLost)
		}
	}
	next := Occurrence{binary.LittleEndian.Uint32(p.block), binary.LittleEndian.Uint32(p.block[4:])}
	p.block = p.block[occurrenceBytes:]
	return next, nil
}

// Histogram returns, for each number of times that an id occurs, how many ids do.
func (t *Tally) Histogram(ctx context.Context) (map[int64]int64, error) {
	histogram := map[int64]int64{}
	t.counts.addTo(histogram)
	var mu sync.Mutex
	return histogram, t.eachPart(ctx, func(ctx context.Context, p *part, inner *Tally) error {
		if err := p.addTo(ctx, inner, func([]Ticket) {}); err != nil {
			return err
		}
		own, err := inner.Histogram(ctx)
		mu.Lock()
		defer mu.Unlock()
		for times, ids := range own {
			histogram[times] += ids
		}
		return err
	})
}

// Finish counts the ids on disk, so that tickets can be redeemed.
func (t *Tally) Finish(ctx context.Context) error {
	return t.eachPart(ctx, func(ctx context.Context, p *part, inner *Tally) error {
		tickets := t.temp.NewQueue()
		err := p.addTo(ctx, inner, func(batch []Ticket) { tickets.Push(0, memory.Bytes(batch)) })
		if err := cmp.Or(err, tickets.Finish()); err != nil {
			return err
		}
		if err := inner.Finish(ctx); err != nil {
			return err
		}
		return p.answer(inner, tickets)
	})
}

// eachPart frees the set, and shares its memory among new tallies, one for each part.
func (t *Tally) eachPart(ctx context.Context, work func(context.Context, *part, *Tally) error) error {
	t.numbers.Close()
	for i := range t.parts {
		if queue := t.parts[i].ids; queue != nil && queue.Finish() != nil {
			return queue.Err()
		}
	}
	// However deep the splitting goes, each tally keeps room to make headway.
	const minBytes = 8 << 10
	bytes := max(t.bytes/2/int64(t.threads), minBytes)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(t.threads)
	for i := range t.parts {
		if t.parts[i].ids == nil {
			continue
		}
		group.Go(func() error {
			inner := New(bytes, t.temp, 1)
			defer inner.Close()
			// The first id gets its slots and its bytes even if it is larger than the budget, which no splitting would mend.
			inner.numbers.Budget.GrantFirst(2)
			return work(ctx, &t.parts[i], inner)
		})
	}
	return group.Wait()
}

// addTo reads the part's ids into a tally, and hands on their tickets.
func (p *part) addTo(ctx context.Context, inner *Tally, issued func([]Ticket)) error {
	const maxBatchIDs, maxBatchBytes = 2048, 128 << 10
	adder := inner.NewAdder()
	var ids [][]byte
	text := []byte{} // not nil, so that neither is an empty id
	for seq, more := int64(0), true; more; seq++ {
		ids, text = ids[:0], text[:0]
		for more && len(ids) < maxBatchIDs && len(text) < maxBatchBytes {
			var id []byte
			_, id, more = p.ids.Pop()
			if more {
				text = append(text, id...)
				ids = append(ids, text[len(text)-len(id):])
			}
		}
		tickets, err := adder.Add(ctx, seq, ids, nil)
		if err := cmp.Or(err, context.Cause(ctx)); err != nil {
			return err
		}
		issued(tickets)
	}
	return p.ids.Err()
}

// answer redeems the part's tickets with the tally that issued them.
func (p *part) answer(inner *Tally, issued *spill.Queue) (err error) {
	p.answers = inner.temp.NewQueue()
	var tickets []Ticket
	var occurrences []Occurrence
	var answers []byte
	for _, block, ok := issued.Pop(); ok; _, block, ok = issued.Pop() {
		tickets = append(tickets[:0], make([]Ticket, len(block)/4)...)
		copy(memory.Bytes(tickets), block)
		if occurrences, err = inner.Redeem(occurrences[:0], tickets); err != nil {
			return err
		}
		answers = answers[:0]
		for _, o := range occurrences {
			answers = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(answers, o.Nth), o.Total)
		}
		p.answers.Push(0, answers)
	}
	return cmp.Or(issued.Err(), p.answers.Finish())
}
