package seen

import (
	"context"
	"slices"

	"github.com/uniques-dev/uniques/internal/engine/erasure"
	"github.com/uniques-dev/uniques/internal/store"
)

// Erase takes a job's ids out of every filter, as subjects and as items. It reads every subject's head.
func (v *Service) Erase(ctx context.Context, job *erasure.Job) error {
	all, err := v.filters.All(ctx)
	for i := 0; i < len(all) && err == nil; i++ {
		err = v.eraseFrom(ctx, job, all[i])
	}
	return err
}

func (v *Service) eraseFrom(ctx context.Context, job *erasure.Job, r *record) error {
	f, err := v.filterOf(r)
	if err != nil {
		return err
	}
	part, err := job.NewPart(ctx, job.IDs)
	erased, subjects := erasure.TextSet(job.IDs), map[string]bool{}
	for shard := 0; shard < job.Info.Shards && err == nil; shard++ {
		err = store.EachPage(ctx, job.Store, shard, store.Range{Group: f.heads, Limit: 2000, NamesOnly: true}, func(heads []store.Entry) error {
			for _, head := range heads {
				name := store.Fields{Rest: []byte(head.Key.Name)}
				subject := string(name.Text())
				err := job.Apply(ctx, shard, func(w *store.Write) error {
					return f.With(ctx, subject, func(h *History) error {
						if !erased[subject] {
							return h.eraseItems(w, part)
						}
						subjects[subject] = true
						h.forget(w)
						return nil
					})
				})
				if err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err != nil {
		return err
	}
	ordinals, err := v.dictionary.FindAll(ctx, job.IDs)
	for i, ordinal := range ordinals {
		if part.Found[ordinal] {
			subjects[string(job.IDs[i])] = true
		}
	}
	job.Erased("seen", r.Name, len(subjects))
	return err
}

// eraseItems rewrites the pages that have the items, since a mark that only hid them would leave them stored.
func (h *History) eraseItems(w *store.Write, part *erasure.Part) error {
	has, err := h.Has(part.Ordinals)
	var hiding []mark
	var pages []int
	for i := range has {
		if ordinal := part.Ordinals[i]; has[i] && part.Takes(ordinal) {
			hiding, pages = append(hiding, mark{ordinal, unmarked}), append(pages, h.pageOf(ordinal))
		}
	}
	if err != nil || len(hiding) == 0 {
		return err
	}
	h.recent = merge(h.recent, hiding, unmarked)
	if len(h.pages) == 0 {
		pages = nil
	}
	return h.save(w, slices.Compact(pages))
}
