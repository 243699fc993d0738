package catalog

import (
	"context"
	"errors"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/store"
)

// Sweep gives back the space of all that has expired or been deleted. It gathers the ranges of every resource
// first, so that it needs few calls to the store. A failure in one resource does not stop the others. Sweeps may overlap.
func (c *Catalog) Sweep(ctx context.Context) error {
	now := c.Now().Unix()
	ranges, spent, err := c.dueTombstones(ctx, now)
	if failed := c.finishDeletion(ctx); failed != nil {
		// A tombstone may name the data of a resource whose record is still there.
		ranges, spent, err = nil, nil, errors.Join(err, failed)
	}
	ranges = append(ranges, OldReceipts(receiptGroup, now), store.Range{Group: sentGroup, To: Numbered(now/60 - sentMinutes)})
	for _, t := range c.tables {
		expired, failed := t.expire(ctx)
		ranges, err = append(ranges, expired...), errors.Join(err, failed)
	}
	if failed := store.Purge(ctx, c.Store, ranges...); failed != nil || len(spent) == 0 {
		return errors.Join(err, failed)
	}
	return errors.Join(err, c.Store.Write(ctx, c.Shard, &store.Write{Changes: spent, Lazy: true, Frees: true}))
}

// dueTombstones returns the groups that are to be deleted now, and changes that then delete the tombstones that are old enough.
func (c *Catalog) dueTombstones(ctx context.Context, now int64) (ranges []store.Range, spent []store.Change, err error) {
	failed := store.EachPage(ctx, c.Store, c.Shard, store.Range{Group: tombstoneGroup, Limit: 1000}, func(page []store.Entry) error {
		for _, entry := range page {
			t, failed := Decode[tombstone](entry.Key, entry.Value, store.TagSettings)
			if failed == nil && t.From <= now && !t.Begun {
				// The tombstone changes first, so that a stage can no longer be kept.
				t.Begun = true
				w := store.Write{Frees: true}
				w.Expect(entry.Key, entry.Value)
				w.Add(store.Put, entry.Key, Encode(store.TagSettings, t))
				failed = c.Store.Write(ctx, c.Shard, &w)
			}
			if !store.IsGuardError(failed) {
				err = errors.Join(err, failed)
			}
			if failed != nil || !t.Begun {
				continue
			}
			for _, group := range t.Groups {
				ranges = append(ranges, store.Range{Group: string(group)})
			}
			if now >= t.From+tombstoneSeconds {
				spent = append(spent, store.Change{Key: entry.Key, Action: store.Delete})
			}
		}
		return nil
	})
	return ranges, spent, errors.Join(err, failed)
}

func (t *Table[State]) expire(ctx context.Context) (ranges []store.Range, err error) {
	if t.kind.Expire == nil {
		return nil, nil
	}
	all, err := t.All(ctx)
	for _, r := range all {
		expired, failed := t.kind.Expire(ctx, r)
		if failed == nil {
			ranges = append(ranges, expired...)
		} else if !errors.Is(failed, api.ErrNotFound) { // it may have been deleted meanwhile
			err = errors.Join(err, failed)
		}
	}
	return ranges, err
}

// swept is a resource's group for the day that it has been swept up to.
const swept = Shared + "w"

// SweepUpTo runs a sweep that is too long to run every minute, unless one has finished for this day or a later one.
func (c *Catalog) SweepUpTo(ctx context.Context, incarnation string, day int64, sweep func() error) error {
	key := store.Key{Group: swept.Group(incarnation)}
	last, err := Load[int64](ctx, c, key, store.TagSettings, nil)
	if err != nil || last >= day {
		return err
	}
	if err := sweep(); err != nil {
		return err
	}
	w := store.Write{Lazy: true, Frees: true}
	w.Add(store.Put, key, Encode(store.TagSettings, day))
	return c.Store.Write(ctx, c.Shard, &w)
}
