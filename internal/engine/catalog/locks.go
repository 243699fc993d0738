package catalog

import (
	"context"
	"sync"
)

// Locks lets the writers of one resource in this process wait for each other, which spares them
// work that a guard would throw away. Only guards keep data right. The zero value is ready.
type Locks struct {
	mu   sync.Mutex
	held map[string]*lock
}

type lock struct {
	semaphore chan struct{}
	users     int
}

// With runs do once nobody else in this process holds the name.
func (l *Locks) With(ctx context.Context, name string, do func() error) error {
	semaphore := l.use(name, 1)
	defer l.use(name, -1)
	select {
	case semaphore <- struct{}{}:
		defer func() { <-semaphore }()
		return do()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (l *Locks) use(name string, more int) chan struct{} {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.held == nil {
		l.held = map[string]*lock{}
	}
	if l.held[name] == nil {
		l.held[name] = &lock{semaphore: make(chan struct{}, 1)}
	}
	k := l.held[name]
	k.users += more
	if k.users == 0 {
		delete(l.held, name)
	}
	return k.semaphore
}
