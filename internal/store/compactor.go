package store

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"time"
)

// FoldFunc returns one frame that means the same as all of a value's.
type FoldFunc func(key Key, value []byte) ([]byte, error)

// Costs are in bytes, with an allowance for the work of keeping each delta apart.
const (
	deltaCost = 64
	// minFoldCost keeps small values from being rewritten over and over.
	minFoldCost = 8 << 10
	// A value that is no longer written is folded at an eighth of the usual cost, since now it will only be read.
	idleShare   = 8
	idleAfter   = 3 * time.Second
	forgetAfter = time.Minute

	// A remote store is sent a value twice for each fold, so its folds are fewer and larger.
	remotePause, remoteMinFoldCost = time.Second, 32 << 10

	maxTracked = 100_000

	// A batch of folds holds up other writes for about a millisecond.
	batchValues, batchCost = 128, 256 << 10
)

// Compactor keeps values short that writes only append to. Once a value's deltas outweigh its base, it folds
// them: it reads the frames, and replaces them by one new base. So a write costs what it adds, and a read at most
// twice what is stored. It is safe for concurrent use, and beside the compactors of other processes.
type Compactor struct {
	store   Store
	wake    chan struct{}
	minCost int

	mu      sync.Mutex
	tracked map[place]*growth
	due     []place
}

type place struct {
	shard int
	key   Key
}

// growth is what this process knows of the size of a value. It is only an estimate, which decides when to fold.
type growth struct {
	fold      FoldFunc
	base      int
	added     int
	headStart int
	isDue     bool
	idleFor   time.Duration
}

// NewCompactor returns a compactor that does nothing until it is run.
func NewCompactor(s Store) *Compactor {
	c := &Compactor{store: s, wake: make(chan struct{}, 1), minCost: minFoldCost, tracked: map[place]*growth{}}
	if s.Info().Remote {
		c.minCost = remoteMinFoldCost
	}
	return c
}

// Appended tells the compactor of deltas that have been written.
func (c *Compactor) Appended(shard int, changes []Change, fold FoldFunc) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := range changes {
		at := place{shard, changes[i].Key}
		g := c.tracked[at]
		if g == nil {
			// Others may have appended before. With a random head start, a value that many
			// short-lived processes each add a little to is folded as often as any.
			g = &growth{fold: fold, headStart: rand.IntN(c.minCost)}
			if len(c.tracked) >= maxTracked {
				c.forgetSome()
			}
			c.tracked[at] = g
		}
		g.added, g.idleFor = g.added+len(changes[i].Value)+deltaCost, 0
		if g.added+g.headStart >= max(g.base, c.minCost) {
			c.schedule(at, g)
		}
	}
}

// forgetSome makes room among the tracked values. It forgets first those that are not worth a fold, so that
// the many small values of a bulk load do not push out the others.
func (c *Compactor) forgetSome() {
	for _, all := range []bool{false, true} {
		for at, g := range c.tracked {
			if len(c.tracked) < maxTracked*3/4 {
				return
			} else if all || !g.isDue && !g.isWorthAnIdleFold() {
				delete(c.tracked, at)
			}
		}
	}
}

func (g *growth) isWorthAnIdleFold() bool { return g.added >= max(g.base, minFoldCost/4)/idleShare }

func (c *Compactor) schedule(at place, g *growth) {
	if g.isDue || len(c.due) >= maxTracked {
		return
	}
	g.isDue, c.due = true, append(c.due, at)
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// Run folds until ctx ends. A failure leaves the value as it was, and is only reported.
func (c *Compactor) Run(ctx context.Context, report func(error)) {
	idle := time.NewTicker(idleAfter)
	defer idle.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-idle.C:
			c.scheduleIdle()
		case <-c.wake:
		}
		if err := c.foldDue(ctx); err != nil && ctx.Err() == nil {
			report(err)
		}
		if c.store.Info().Remote {
			select {
			case <-ctx.Done():
			case <-time.After(remotePause):
			}
		}
	}
}

// Flush folds at once all that would be folded later if nothing more were written.
func (c *Compactor) Flush(ctx context.Context) error {
	c.scheduleIdle()
	c.scheduleIdle()
	return c.foldDue(ctx)
}

func (c *Compactor) scheduleIdle() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for at, g := range c.tracked {
		if g.idleFor > 0 && g.isWorthAnIdleFold() {
			c.schedule(at, g)
		}
		g.idleFor += idleAfter
		if g.idleFor > forgetAfter && !g.isDue {
			delete(c.tracked, at)
		}
	}
}

func (c *Compactor) foldDue(ctx context.Context) (first error) {
	c.mu.Lock()
	byShard := map[int][]Key{}
	for _, at := range c.due {
		byShard[at.shard] = append(byShard[at.shard], at.key)
	}
	c.due = nil
	c.mu.Unlock()
	for shard, keys := range byShard {
		slices.SortFunc(keys, func(a, b Key) int { return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Name, b.Name)) })
		for len(keys) > 0 {
			var batch []folding
			batch, keys = c.nextBatch(shard, keys)
			if ctx.Err() == nil {
				first = cmp.Or(first, c.fold(ctx, shard, batch))
			}
			c.mu.Lock()
			for _, one := range batch {
				// What a stop has cut short is left for Flush.
				one.growth.base = one.base
				if ctx.Err() != nil {
					c.schedule(place{shard, one.key}, one.growth)
				}
			}
			c.mu.Unlock()
		}
	}
	return first
}

// folding is one value of a batch.
type folding struct {
	key    Key
	growth *growth
	base   int
}

// nextBatch takes values that are read and written together, since a call to a remote store costs more than a small fold.
func (c *Compactor) nextBatch(shard int, keys []Key) (batch []folding, rest []Key) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for cost := 0; len(keys) > 0 && len(batch) < batchValues && cost < batchCost; keys = keys[1:] {
		// A key that was forgotten and tracked anew may be listed twice.
		if g := c.tracked[place{shard, keys[0]}]; g != nil && g.isDue {
			batch, cost = append(batch, folding{keys[0], g, g.base}), cost+g.base+g.added
			g.added, g.headStart, g.isDue = 0, 0, false
		}
	}
	return batch, keys
}

// fold replaces the frames that it reads, and keeps any that are appended meanwhile. It notes each base's size.
func (c *Compactor) fold(ctx context.Context, shard int, batch []folding) (first error) {
	keys := make([]Key, len(batch))
	for i := range batch {
		keys[i] = batch[i].key
	}
	values, err := ReadAll(ctx, c.store, shard, keys...)
	if err != nil {
		return err
	}
	w := Write{Lazy: true}
	for i, old := range values {
		one := &batch[i]
		_, one.base = frameBytes(old)
		if len(old)-one.base <= one.base/(4*idleShare) {
			continue
		}
		folded, err := one.growth.fold(one.key, old)
		one.base = len(folded)
		if err != nil {
			one.base, first = len(old), cmp.Or(first, err)
			continue
		}
		w.Guards = append(w.Guards, Guard{Key: one.key, Test: StartsWith, Value: old})
		w.Changes = append(w.Changes, Change{Key: one.key, Action: ReplaceStart, Value: folded, Size: len(old)})
	}
	return cmp.Or(first, c.replace(ctx, shard, w))
}

// replace writes the folds, but for those that another compactor has made first. When a guard fails, it drops
// that value and sends the rest in halves, so that none is sent more than a few times.
func (c *Compactor) replace(ctx context.Context, shard int, w Write) error {
	if len(w.Changes) == 0 {
		return nil
	}
	err := c.store.Write(ctx, shard, &w)
	lost, ok := errors.AsType[GuardError](err)
	if !ok {
		return err
	}
	part := func(from, to int) error {
		return c.replace(ctx, shard, Write{Guards: w.Guards[from:to], Changes: w.Changes[from:to], Lazy: true})
	}
	middle := (lost.Index + 1 + len(w.Changes)) / 2
	return cmp.Or(part(0, lost.Index), part(lost.Index+1, middle), part(middle, len(w.Changes)))
}
