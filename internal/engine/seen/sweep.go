package seen

import (
	"context"

	"github.com/uniques-dev/uniques/internal/store"
)

// expire rewrites the histories that have expired marks.
func (v *Service) expire(ctx context.Context, r *record) ([]store.Range, error) {
	f, err := v.filterOf(r)
	if err != nil || f.horizon <= unmarked+1 {
		return nil, err
	}
	// Expired marks may stay a quarter as long again, so that a page is not rewritten every day.
	before := f.horizon - f.horizon%(1+f.keep/4)
	return nil, f.catalog.SweepUpTo(ctx, f.incarnation, before, func() (err error) {
		for shard := 0; shard < f.catalog.Info.Shards && err == nil; shard++ {
			err = f.sweep(ctx, shard, before)
		}
		return err
	})
}

func (f *Filter) sweep(ctx context.Context, shard int, before int64) error {
	return store.EachPage(ctx, f.catalog.Store, shard, store.Range{Group: f.heads, Limit: 500}, func(heads []store.Entry) error {
		for _, head := range heads {
			h := &History{filter: f, ctx: ctx, shard: shard, key: head.Key}
			if err := h.decode(head.Value); err != nil {
				return err
			}
			if err := h.sweep(before); err != nil {
				return err
			}
		}
		return nil
	})
}

// sweep leaves a subject that is being written for the next sweep.
func (h *History) sweep(before int64) error {
	stale := h.stalePages(before)
	if len(stale) == 0 {
		return nil
	}
	if len(h.pages) == 0 {
		stale = nil
	}
	w := store.Write{Lazy: true, Frees: true}
	err := h.save(&w, stale)
	if err == nil {
		err = h.filter.catalog.Store.Write(h.ctx, h.shard, &w)
	}
	if store.IsGuardError(err) {
		return nil
	}
	return err
}
