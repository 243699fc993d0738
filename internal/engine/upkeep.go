package engine

import (
	"context"
	"errors"
	"maps"
	"sync"
	"time"

	"github.com/uniques-dev/uniques/internal/engine/campaign"
	"github.com/uniques-dev/uniques/internal/engine/deck"
	"github.com/uniques-dev/uniques/internal/engine/erasure"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/engine/list"
	"github.com/uniques-dev/uniques/internal/engine/seen"
	"github.com/uniques-dev/uniques/internal/engine/stream"
	"github.com/uniques-dev/uniques/internal/store"
)

// Run keeps the store in order until ctx ends. Failures are reported, and tried again later.
func (e *Engine) Run(ctx context.Context, report func(error)) {
	everyMinute := func(work func(context.Context) error) {
		// The first time waits a little, so that a short command does the work only once, in Tidy.
		for pause := 3 * time.Second; ; pause = time.Minute {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
			}
			if err := work(ctx); err != nil && ctx.Err() == nil {
				report(err)
			}
		}
	}
	var running sync.WaitGroup
	running.Go(func() { e.compactor.Run(ctx, report) })
	running.Go(func() { everyMinute(e.sweep) })
	running.Go(func() { everyMinute(e.clean) })
	running.Wait()
}

// Tidy does the upkeep that is pending, as is worth doing before a clean stop. Run must have ended.
func (e *Engine) Tidy(ctx context.Context) error {
	e.scrubbedAt = time.Time{}
	return errors.Join(e.compactor.Flush(ctx), e.sweep(ctx), e.clean(ctx))
}

// sweep finishes an erasure that was cut short, and gives back the space of what has expired or been deleted.
func (e *Engine) sweep(ctx context.Context) (err error) {
	if e.erasing.TryLock() {
		err = e.finishErasure(ctx)
		e.erasing.Unlock()
	}
	return errors.Join(err, e.catalog.Sweep(ctx))
}

// clean does the work that may have to read the whole store, and so runs apart from the sweeps.
func (e *Engine) clean(ctx context.Context) error {
	return errors.Join(e.scrub(ctx), e.dictionary.Collect(ctx, referrers()))
}

// referrers returns the keys of every feature that hold ordinals.
func referrers() idset.Referrers {
	all := idset.Referrers{}
	for _, own := range []idset.Referrers{stream.Referrers(), list.Referrers(), seen.Referrers(), deck.Referrers(), campaign.Referrers()} {
		maps.Copy(all, own)
	}
	return all
}

// scrubPause bounds how often erasures have the store's files rewritten.
const scrubPause = time.Hour

// scrub removes erased ids from the store's files.
func (e *Engine) scrub(ctx context.Context) error {
	files, hasFiles := e.Store.(store.Scrubber)
	began := e.Now()
	if !hasFiles || began.Sub(e.scrubbedAt) < scrubPause {
		return nil
	}
	wanted, err := store.ReadOne(ctx, e.Store, e.catalog.Shard, erasure.ScrubKey)
	if err != nil || wanted == nil {
		return err
	}
	if err := files.Scrub(ctx); err != nil {
		return err
	}
	e.scrubbedAt = began
	w := store.Write{Frees: true}
	w.Expect(erasure.ScrubKey, wanted)
	w.Add(store.Delete, erasure.ScrubKey, nil)
	if err := e.Store.Write(ctx, e.catalog.Shard, &w); !store.IsGuardError(err) { // a later erasure wants one too
		return err
	}
	return nil
}
