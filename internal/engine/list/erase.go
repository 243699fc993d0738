package list

import (
	"context"
	"errors"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/erasure"
	"github.com/uniques-dev/uniques/internal/store"
)

// Spellings returns some ids as the lists have them.
func (v *Service) Spellings(ctx context.Context, ids [][]byte) (spellings [][]byte, err error) {
	all, err := v.Table.All(ctx)
	for i := 0; i < len(all) && err == nil; i++ {
		var spelled [][]byte
		spelled, err = erasure.Spell(ids, all[i].State.Rules)
		spellings = append(spellings, spelled...)
	}
	return spellings, err
}

// Erase takes a job's ids out of every list but the blocklists.
func (v *Service) Erase(ctx context.Context, job *erasure.Job, isBlocklist map[string]bool) error {
	all, err := v.Table.All(ctx)
	for i := 0; i < len(all) && err == nil; i++ {
		err = v.eraseFrom(ctx, job, all[i], isBlocklist[all[i].Name])
	}
	return err
}

func (v *Service) eraseFrom(ctx context.Context, job *erasure.Job, r *Record, isBlocklist bool) error {
	spellings, err := erasure.Spell(job.IDs, r.State.Rules)
	if err != nil {
		return err
	}
	part, err := job.NewPart(ctx, spellings)
	if err != nil {
		return err
	}
	if isBlocklist {
		keeps := false
		err := v.Set(r).EachMember(ctx, job.Ordinals, func(i int) {
			job.Held[job.Ordinals[i]] = true
			keeps = keeps || part.Own.Has(job.Ordinals[i])
		})
		if keeps {
			job.Kept(Noun, r.Name, "it is a blocklist, and without the ids an opt-out could be texted")
		}
		return err
	}
	for chunk := range job.Ordinals.Chunks() {
		err := job.Apply(ctx, job.Shard, func(w *store.Write) error { return v.eraseFromChunk(ctx, w, part, r.Name, chunk) })
		if err != nil && !errors.Is(err, api.ErrNotFound) { // it may have been deleted meanwhile
			return err
		}
	}
	job.Erased(Noun, r.Name, len(part.Found))
	return nil
}

func (v *Service) eraseFromChunk(ctx context.Context, w *store.Write, part *erasure.Part, name string, chunk uint64) error {
	r, err := v.Table.Get(ctx, name)
	if err != nil {
		return err
	}
	key := v.Set(r).Key(chunk)
	value, err := store.ReadOne(ctx, part.Store, part.Shard, key)
	if err != nil {
		return err
	}
	leaving, rest, err := part.Leaving(key, chunk, value)
	if len(leaving) == 0 {
		return err
	}
	next := r.State
	next.Size, next.Changes, next.Losses = next.Size-int64(len(leaving)), next.Changes+1, next.Losses+1
	r.Set(w, next)
	w.PutOrDelete(key, rest)
	return nil
}
