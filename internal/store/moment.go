package store

import (
	"context"
	"io"
	"sync"
)

// moment holds the view of a store that the reads of one query share.
type moment struct {
	opening sync.Once
	view    io.Closer
	err     error
}

type momentKey struct{}

// AtOneMoment returns a context under which Read and List see the store as it was at the first of them, if the
// store can do that cheaply. The embedded one can, and Redis cannot. The context is for one store, and for no writes.
// Call end after the last read.
func AtOneMoment(ctx context.Context) (_ context.Context, end func()) {
	m := &moment{}
	return context.WithValue(ctx, momentKey{}, m), func() {
		if m.view != nil && m.err == nil {
			_ = m.view.Close() // it has only been read
		}
	}
}

// IsAtOneMoment reports whether ctx is from [AtOneMoment].
func IsAtOneMoment(ctx context.Context) bool { return ctx.Value(momentKey{}) != nil }

// ViewOf is for a store's reads under [AtOneMoment]. It returns the view that open made for the first of them.
func ViewOf[View io.Closer](ctx context.Context, open func() (View, error)) (View, error) {
	m := ctx.Value(momentKey{}).(*moment)
	m.opening.Do(func() { m.view, m.err = open() })
	return m.view.(View), m.err
}
