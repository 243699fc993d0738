// Package inorder lets workers that share an input take their steps in the order of that input.
package inorder

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// yields is how often a worker gives way before it sleeps. The step ahead mostly
// ends within microseconds, which is less than waking a thread takes.
const yields = 2000

// Gate runs steps one at a time, in the order of their sequence numbers 0, 1, 2, ...
// The zero value is ready.
type Gate struct {
	next     atomic.Int64
	mu       sync.Mutex
	sleepers map[int64]chan struct{}
}

// Do runs step once every earlier one has run. A worker that leaves out its step
// must cancel ctx, or the later ones wait for ever.
func (g *Gate) Do(ctx context.Context, seq int64, step func() error) error {
	if err := g.wait(ctx, seq); err != nil {
		return err
	}
	if err := step(); err != nil {
		return err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.next.Store(seq + 1)
	if wake, ok := g.sleepers[seq+1]; ok {
		delete(g.sleepers, seq+1)
		close(wake)
	}
	return nil
}

func (g *Gate) wait(ctx context.Context, seq int64) error {
	for range yields {
		if g.next.Load() == seq {
			return nil
		}
		runtime.Gosched()
	}
	g.mu.Lock()
	if g.next.Load() == seq {
		g.mu.Unlock()
		return nil
	}
	if g.sleepers == nil {
		g.sleepers = map[int64]chan struct{}{}
	}
	wake := make(chan struct{})
	g.sleepers[seq] = wake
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
