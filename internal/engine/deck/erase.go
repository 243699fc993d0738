package deck

import (
	"context"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/erasure"
	"github.com/uniques-dev/uniques/internal/store"
)

// Erase takes a job's ids out of every deck, with their queues. Others' queues are only hints, and expire in minutes.
func (v *Service) Erase(ctx context.Context, job *erasure.Job) error {
	all, err := v.decks.All(ctx)
	for i := 0; i < len(all) && err == nil; i++ {
		err = v.deckOf(all[i]).erase(ctx, job)
	}
	return err
}

func (d deck) erase(ctx context.Context, job *erasure.Job) error {
	part, err := job.NewPart(ctx, job.IDs)
	if err != nil {
		return err
	}
	err = job.Apply(ctx, d.home, func(w *store.Write) error {
		leaving := map[uint64]*api.Profile{}
		err := d.readProfiles(ctx, job.Ordinals, func(i int, _ profile, _ []byte) {
			if part.Takes(job.Ordinals[i]) {
				leaving[job.Ordinals[i]] = nil
			}
		})
		if err != nil || len(leaving) == 0 {
			return err
		}
		return d.replace(ctx, w, leaving)
	})
	erased := erasure.TextSet(job.IDs)
	isOwn := func(name string) bool {
		f := store.Fields{Rest: []byte(name)}
		f.Bytes(4) // the period
		return erased[string(f.Text())]
	}
	for shard := 0; shard < d.Info.Shards && err == nil; shard++ {
		err = job.Rewrite(ctx, shard, d.queues, isOwn, func(*store.Write, store.Key, []byte) ([]byte, error) { return nil, nil })
	}
	job.Erased("deck", d.Name, len(part.Found))
	return err
}
