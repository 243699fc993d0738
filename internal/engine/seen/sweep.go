package seen

import (
	"context"
	"errors"

	"github.com/uniques-dev/uniques/internal/store"
)

// Sweep gives back the space of marks that have expired. Sweeps may overlap.
func (v *Service) Sweep(ctx context.Context) error {
	all, err := v.filters.All(ctx)
	for _, r := range all {
		f, failed := v.filterOf(r)
		if failed == nil && f.horizon > unmarked+1 {
			// Expired marks may stay a quarter as long again, so that a page is not rewritten every day.
			before := f.horizon - f.horizon%(1+f.keep/4)
			failed = f.catalog.SweepUpTo(ctx, f.incarnation, before, func() error { return f.sweep(ctx, before) })
		}
		err = errors.Join(err, failed)
	}
	return err
}

func (f *Filter) sweep(ctx context.Context, before int64) error {
	const pageHeads = 500
	for shard := range f.catalog.Info.Shards {
		for r, read := (store.Range{Group: f.heads, Limit: pageHeads}), pageHeads; read == pageHeads; {
			var listed []*History
			err := f.catalog.Store.List(ctx, shard, r, func(name, value []byte) error {
				h := &History{filter: f, ctx: ctx, shard: shard, key: store.Key{Group: f.heads, Name: string(name)}}
				listed = append(listed, h)
				return h.decode(append([]byte(nil), value...))
			})
			if err != nil {
				return err
			}
			for _, h := range listed {
				if err := h.sweep(before); err != nil {
					return err
				}
				r.From = h.key.Name + "\x00"
			}
			read = len(listed)
		}
	}
	return nil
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
	if _, lost := errors.AsType[store.GuardError](err); lost {
		return nil
	}
	return err
}
