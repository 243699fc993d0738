package distinct

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/uniques-dev/uniques/internal/memory"
	"github.com/uniques-dev/uniques/internal/memory/spill"
)

// Resolve frees the set's memory, and then judges the deferred keys. Each
// shard's overflow goes through a set of its own, with another seed, which
// splits it again if it must.
func (s *Set) Resolve(ctx context.Context) error {
	s.Close()
	for i := range s.shards {
		if overflow := s.shards[i].overflow; overflow != nil {
			if err := overflow.Finish(); err != nil {
				return err
			}
		}
	}
	inner := s.Config
	inner.Threads, inner.Numbered = 1, false
	threads := s.Threads
	for i := range s.shards {
		// Each thread holds a key as it was read, its garbage, and its place in a table.
		threads = max(min(threads, int(s.Budget.Limit()/int64(4*s.shards[i].longest+1))), 1)
	}
	var levels [shardCount]int
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(threads)
	for i := range s.shards {
		if h := &s.shards[i]; h.overflow != nil {
			group.Go(func() error {
				sub := NewSet(inner)
				sub.Budget = memory.NewBudget(s.Budget.Limit() / int64(threads))
				defer sub.Close()
				err := h.resolve(ctx, sub)
				levels[i] = 1 + sub.levels
				return err
			})
		}
	}
	err := group.Wait()
	s.levels = slices.Max(levels[:])
	return err
}

func (h *shard) resolve(ctx context.Context, sub *Set) error {
	// A key that is larger than the budget would otherwise be deferred for ever.
	sub.Budget.GrantFirst(firstKeyBlocks)
	h.answers.queue = sub.Temp.NewQueue()
	batch, more := sub.NewKeys(), true
	reader := overflowReader{queue: h.overflow}
	for seq := int64(0); more; seq++ {
		if err := context.Cause(ctx); err != nil {
			return err
		}
		more = reader.refill(batch)
		if err := sub.Check(ctx, seq, batch); err != nil {
			return err
		}
		if batch.action == actionCheck { // nobody will ask about the keys of lists
			h.answers.queue.Push(0, memory.Bytes(batch.Verdicts))
		}
	}
	if err := errors.Join(h.overflow.Err(), h.answers.queue.Finish()); err != nil {
		return err
	}
	if err := sub.Resolve(ctx); err != nil {
		return err
	}
	h.passed += sub.Passed()
	if sub.levels == 0 {
		return nil
	}
	return h.answers.replaceDeferred(sub)
}

// firstKeyBlocks is how many blocks an empty table takes for its first key: slots, and values or an arena.
const firstKeyBlocks = 2

// overflowReader reads an overflow back in batches, each of one action.
type overflowReader struct {
	queue *spill.Queue
	texts []byte // copies of the batch's

	// The next key, which is valid until the next Pop.
	tag    byte
	key    []byte
	hasKey bool
}

// refill reports whether there may be more keys after this batch.
func (r *overflowReader) refill(batch *Keys) (more bool) {
	const maxBatchKeys, maxBatchBytes = 8192, 256 << 10
	batch.Reset()
	r.texts = r.texts[:0]
	for len(batch.packed) < maxBatchKeys && len(r.texts) < maxBatchBytes {
		if !r.hasKey {
			r.tag, r.key, r.hasKey = r.queue.Pop()
		}
		if !r.hasKey || len(batch.packed) > 0 && batch.action != action(r.tag>>4) {
			return r.hasKey
		}
		batch.action, r.hasKey = action(r.tag>>4), false
		switch kind, key := kind(r.tag&15), r.key; {
		case kind != kindText:
			batch.addPacked(kind, words{binary.LittleEndian.Uint64(key), binary.LittleEndian.Uint64(key[len(key)-8:])})
		case len(key) > maxBatchBytes:
			batch.AddAll([][]byte{key})
			return true
		default:
			r.texts = append(r.texts, key...)
			batch.AddAll([][]byte{r.texts[len(r.texts)-len(key):]})
		}
	}
	return true
}

// verdictQueue is one verdict for each checked key of an overflow, in order.
type verdictQueue struct {
	queue *spill.Queue
	block []byte
}

var errVerdictsLost = errors.New("a spill file is shorter than what was written to it")

func (v *verdictQueue) next() (Verdict, error) {
	for len(v.block) == 0 {
		var ok bool
		if _, v.block, ok = v.queue.Pop(); !ok {
			if err := v.queue.Err(); err != nil {
				return 0, err
			}
			return 0, errVerdictsLost
		}
	}
	verdict := Verdict(v.block[0])
	v.block = v.block[1:]
	return verdict, nil
}

// replaceDeferred replaces the verdicts that sub deferred, so that reading needs one buffer and not a tree of them.
func (v *verdictQueue) replaceDeferred(sub *Set) error {
	settled := sub.Temp.NewQueue()
	for _, block, ok := v.queue.Pop(); ok; _, block, ok = v.queue.Pop() {
		for i := range block {
			verdict, err := sub.final(Verdict(block[i]))
			if err != nil {
				return err
			}
			block[i] = byte(verdict)
		}
		settled.Push(0, block)
	}
	err := errors.Join(v.queue.Err(), settled.Finish())
	v.queue = settled
	return err
}

// final must be called for the deferred verdicts in the order in which they were given.
func (s *Set) final(v Verdict) (Verdict, error) {
	if !v.IsDeferred() {
		return v, nil
	}
	return s.shards[v-deferred].answers.next()
}

// Backlog keeps things in input order on disk until their verdicts are known.
// It needs no sorting: each shard's answers come in that same order.
type Backlog struct {
	set   *Set
	queue *spill.Queue
}

// NewBacklog returns an empty backlog. Every deferred verdict of the set must
// be pushed to it, in input order. Others may be pushed among them.
func (s *Set) NewBacklog() *Backlog { return &Backlog{set: s} }

// IsEmpty reports whether nothing has been pushed.
func (b *Backlog) IsEmpty() bool { return b.queue == nil }

// Push appends a thing with its verdict so far.
func (b *Backlog) Push(v Verdict, thing []byte) error {
	if b.queue == nil {
		b.queue = b.set.Temp.NewQueue()
	}
	b.queue.Push(byte(v), thing)
	return b.queue.Err()
}

// Replay resolves the set, and visits each thing with its final verdict.
func (b *Backlog) Replay(ctx context.Context, visit func(v Verdict, thing []byte) error) error {
	if err := b.set.Resolve(ctx); err != nil || b.queue == nil {
		return err
	}
	if err := b.queue.Finish(); err != nil {
		return err
	}
	for count := 1; ; count++ {
		tag, thing, ok := b.queue.Pop()
		if !ok {
			return b.queue.Err()
		}
		verdict, err := b.set.final(Verdict(tag))
		if err == nil {
			err = visit(verdict, thing)
		}
		if err == nil {
			err = stopped(ctx, count)
		}
		if err != nil {
			return err
		}
	}
}

// stopped looks at ctx only now and then, since that takes a lock.
func stopped(ctx context.Context, count int) error {
	if count%4096 != 0 {
		return nil
	}
	return context.Cause(ctx)
}
