package store

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"
)

// Fold returns one frame that means the same as all of a value's.
type Fold func(key Key, value []byte) ([]byte, error)

// Costs are in bytes, with an allowance for the work of keeping each delta apart.
const (
	deltaCost = 64
	// minFoldCost keeps small values from being rewritten over and over.
	minFoldCost = 8 << 10
	// A value that is no longer written is folded at an eighth of the usual cost, since now it will only be read.
	idleShare = 8
	idleAfter = 3 * time.Second

	maxTracked = 100_000
)

// Folder replaces deltas by a new base once they outweigh the old one. So a write
// costs what it adds, and a read at most twice what is stored. It is safe for
// concurrent use, and beside other folders.
type Folder struct {
	store Store
	wake  chan struct{}

	mu      sync.Mutex
	tracked map[place]*growth
	due     []place
}

type place struct {
	shard int
	key   Key
}

// growth is what this process knows of a value. It only decides when to look.
type growth struct {
	fold      Fold
	base      int
	added     int
	headStart int
	isDue     bool
	isIdle    bool
}

// NewFolder returns a folder that does nothing until it is run.
func NewFolder(s Store) *Folder {
	return &Folder{store: s, wake: make(chan struct{}, 1), tracked: map[place]*growth{}}
}

// Appended tells the folder of deltas that have been written.
func (f *Folder) Appended(shard int, changes []Change, fold Fold) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for i := range changes {
		at := place{shard, changes[i].Key}
		g := f.tracked[at]
		if g == nil {
			// Others may have appended before. With a random head start, a value that many
			// short-lived processes each add a little to is folded as often as any.
			g = &growth{fold: fold, headStart: rand.IntN(minFoldCost)}
			if len(f.tracked) >= maxTracked {
				f.forgetSome()
			}
			f.tracked[at] = g
		}
		g.added, g.isIdle = g.added+len(changes[i].Value)+deltaCost, false
		if g.added+g.headStart >= max(g.base, minFoldCost) {
			f.schedule(at, g)
		}
	}
}

func (f *Folder) forgetSome() {
	for at := range f.tracked {
		if delete(f.tracked, at); len(f.tracked) < maxTracked*3/4 {
			return
		}
	}
}

func (f *Folder) schedule(at place, g *growth) {
	if g.isDue || len(f.due) >= maxTracked {
		return
	}
	g.isDue, f.due = true, append(f.due, at)
	select {
	case f.wake <- struct{}{}:
	default:
	}
}

// Run folds until ctx ends. A failure leaves the value as it was, and is only reported.
func (f *Folder) Run(ctx context.Context, report func(error)) {
	idle := time.NewTicker(idleAfter)
	defer idle.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-idle.C:
			f.scheduleIdle()
		case <-f.wake:
		}
		if err := f.foldDue(ctx); err != nil && ctx.Err() == nil {
			report(err)
		}
	}
}

// Settle folds all that would be folded if nothing more were written.
func (f *Folder) Settle(ctx context.Context) error {
	f.scheduleIdle()
	f.scheduleIdle()
	return f.foldDue(ctx)
}

func (f *Folder) scheduleIdle() {
	f.mu.Lock()
	defer f.mu.Unlock()
	for at, g := range f.tracked {
		if g.isIdle && g.added >= max(g.base, minFoldCost/4)/idleShare {
			f.schedule(at, g)
		}
		g.isIdle = true
	}
}

func (f *Folder) foldDue(ctx context.Context) (first error) {
	f.mu.Lock()
	due := f.due
	f.due = nil
	f.mu.Unlock()
	for _, at := range due {
		f.mu.Lock()
		g := f.tracked[at]
		if g != nil {
			g.added, g.headStart, g.isDue = 0, 0, false
		}
		f.mu.Unlock()
		if g == nil || ctx.Err() != nil {
			continue
		}
		base, err := f.fold(ctx, at, g.fold)
		if _, lost := errors.AsType[GuardError](err); err != nil && !lost && first == nil {
			first = err
		}
		f.mu.Lock()
		g.base = base
		f.mu.Unlock()
	}
	return first
}

// fold replaces the frames that it read, and keeps any that are appended meanwhile. It returns the base's size.
func (f *Folder) fold(ctx context.Context, at place, fold Fold) (int, error) {
	values, err := ReadAll(ctx, f.store, at.shard, at.key)
	if err != nil {
		return 0, err
	}
	old := values[0]
	if _, base := frameBytes(old); len(old)-base <= base/(4*idleShare) {
		return base, nil
	}
	folded, err := fold(at.key, old)
	if err != nil {
		return len(old), err
	}
	return len(folded), f.store.Write(ctx, at.shard, &Write{
		Guards:  []Guard{{Key: at.key, Test: StartsWith, Value: old}},
		Changes: []Change{{Key: at.key, Action: ReplaceStart, Value: folded, Size: len(old)}},
		Lazy:    true,
	})
}
