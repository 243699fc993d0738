// Package inorder lets workers that share an input take their steps in the order of that input.
package inorder

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// yields is how often a worker gives way before it sleeps. The turn ahead mostly
// ends within microseconds, which is less than waking a thread takes.
const yields = 2000

// Gate lets turns 0, 1, 2, ... through, one at a time. The zero value is ready.
type Gate struct {
	next     atomic.Int64
	mu       sync.Mutex
	sleepers map[int64]chan struct{}
}

// Do runs step once every earlier turn has run. A worker that gives up its turn
// must cancel ctx, or the later turns wait for ever.
func (g *Gate) Do(ctx context.Context, turn int64, step func() error) error {
	if err := g.wait(ctx, turn); err != nil {
		return err
	}
	if err := step(); err != nil {
		return err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.next.Store(turn + 1)
	if wake, ok := g.sleepers[turn+1]; ok {
		delete(g.sleepers, turn+1)
		close(wake)
	}
	return nil
}

func (g *Gate) wait(ctx context.Context, turn int64) error {
	for range yields {
		if g.next.Load() == turn {
			return nil
		}
		runtime.Gosched()
	}
	g.mu.Lock()
	if g.next.Load() == turn {
		g.mu.Unlock()
		return nil
	}
	if g.sleepers == nil {
		g.sleepers = map[int64]chan struct{}{}
	}
	wake := make(chan struct{})
	g.sleepers[turn] = wake
	g.mu.Unlock()
	select {
	case <-wake:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Lock takes a mutex that others hold only briefly, giving way for a while before it sleeps.
func Lock(mu *sync.Mutex) {
	for range yields {
		if mu.TryLock() {
			return
		}
		runtime.Gosched()
	}
	mu.Lock()
}
