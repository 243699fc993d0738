// Package engine puts the features of one store together, and keeps the store in order.
package engine

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/uniques-dev/uniques/internal/engine/campaign"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/deck"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/engine/list"
	"github.com/uniques-dev/uniques/internal/engine/seen"
	"github.com/uniques-dev/uniques/internal/engine/stream"
	"github.com/uniques-dev/uniques/internal/store"
)

// Engine is safe for concurrent use. Several may share a store.
type Engine struct {
	Store store.Store
	Now   func() time.Time

	Streams   *stream.Service
	Seen      *seen.Service
	Decks     *deck.Service
	Lists     *list.Service
	Campaigns *campaign.Service

	catalog   *catalog.Catalog
	compactor *store.Compactor
}

// New returns the engine of a store, with now as its clock.
func New(s store.Store, now func() time.Time) *Engine {
	e := &Engine{Store: s, Now: now, catalog: catalog.NewCatalog(s, now), compactor: store.NewCompactor(s)}
	dictionary := idset.NewDictionary(s)
	e.Seen = seen.New(e.catalog, dictionary)
	e.Decks = deck.New(e.catalog, dictionary, e.Seen)
	e.Lists = list.New(e.catalog, dictionary, e.compactor)
	e.Streams = stream.New(e.catalog, dictionary, e.compactor, e.Lists.Bind)
	e.Campaigns = campaign.New(e.catalog, dictionary, e.compactor, e.Streams, e.Lists)
	return e
}

// Run folds, and sweeps once a minute, until ctx ends. Failures are reported, and tried again later.
func (e *Engine) Run(ctx context.Context, report func(error)) {
	var folding sync.WaitGroup
	defer folding.Wait()
	folding.Go(func() { e.compactor.Run(ctx, report) })
	for ticks := time.Tick(time.Minute); ; {
		if err := e.sweep(ctx); err != nil && ctx.Err() == nil {
			report(err)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
	}
}

func (e *Engine) sweep(ctx context.Context) error {
	return errors.Join(e.Streams.Sweep(ctx), e.catalog.Sweep(ctx), e.Decks.Sweep(ctx), e.Campaigns.Sweep(ctx), e.Seen.Sweep(ctx))
}

// Tidy does the folding and sweeping that is pending, as is worth doing before a clean stop.
func (e *Engine) Tidy(ctx context.Context) error {
	return errors.Join(e.compactor.Flush(ctx), e.sweep(ctx))
}
