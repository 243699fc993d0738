// Package engine puts the features of one store together, and keeps the store in order.
package engine

import (
	"context"
	"errors"
	"time"

	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/stream"
)

// Engine is safe for concurrent use. Several may share a store.
type Engine struct {
	Store   store.Store
	Now     func() time.Time
	Streams *stream.Service
}

// New returns the engine of a store, with now as its clock.
func New(s store.Store, now func() time.Time) *Engine {
	return &Engine{Store: s, Now: now, Streams: stream.New(s, now)}
}

// Run folds, and sweeps once a minute, until ctx ends. Failures are reported, and tried again later.
func (e *Engine) Run(ctx context.Context, report func(error)) { e.Streams.Run(ctx, report) }

// Tidy does the folding and sweeping that is pending, as is worth doing before a clean stop.
func (e *Engine) Tidy(ctx context.Context) error {
	return errors.Join(e.Streams.Settle(ctx), e.Streams.Sweep(ctx))
}
