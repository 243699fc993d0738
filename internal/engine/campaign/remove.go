package campaign

import (
	"context"
	"slices"

	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/store"
)

// withoutClaimed returns a byClaim value less some ordinals of its chunk. With a claim's name, only that claim loses them.
func withoutClaimed(key store.Key, value []byte, claim string, ordinals idset.Sorted) (rest []byte, err error) {
	members := idset.NewChunk()
	defer members.Release()
	err = eachClaimSet(key, value, func(set sendSet, payload []byte) error {
		if claim != "" && set.claim != claim {
			rest = store.AppendFrame(rest, store.TagSends, payload)
			return nil
		}
		members.Clear()
		err := members.AddStored(key, set.members)
		members.RemoveAll(ordinals)
		var offsets idset.Sorted
		for offset := range members.From(0) {
			offsets = append(offsets, uint64(offset))
		}
		if len(offsets) > 0 {
			set.setMembers(offsets)
			rest = set.appendTo(rest)
		}
		return err
	})
	return rest, err
}

// expireSends deletes the sends that are no longer kept. It lists every key, so it runs once a day.
func (v *Service) expireSends(ctx context.Context, ch *channel) ([]store.Range, error) {
	rules, err := rulesOf(ch.State.ChannelSettings)
	if err != nil {
		return nil, err
	}
	now, s := v.Now().UnixMilli(), v.sendsOf(ch, rules.calendar)
	before := now/day - MaxCapDays - 1 // a zone's day is within one of UTC's
	return nil, v.SweepUpTo(ctx, ch.Incarnation, before, func() error {
		if err := s.expireBulk(ctx, before); err != nil {
			return err
		}
		return s.expireAllowed(ctx, ch, rules.firstKept(now))
	})
}

const sweptKeys = 500 // at a time

func (s sends) expireBulk(ctx context.Context, before int64) error {
	batch := store.Batch{Store: s.Store, Shard: s.Shard, Write: store.Write{Frees: true}}
	return store.EachPage(ctx, s.Store, s.Shard, store.Range{Group: s.group, Limit: sweptKeys, NamesOnly: true}, func(page []store.Entry) error {
		for _, entry := range page {
			day := entry.Key.Name[min(catalog.ChunkNameBytes, len(entry.Key.Name)):]
			if day < catalog.Numbered(before) {
				batch.Write.Add(store.Delete, entry.Key, nil)
			}
		}
		return batch.Flush(ctx)
	})
}

// expireAllowed deletes the ids whose sends by allow are all from before a time. The others lose their old sends
// as they get new ones. A page that is being written to, or whose rules have just changed, is left for the next sweep.
func (s sends) expireAllowed(ctx context.Context, ch *channel, before int64) error {
	return store.EachPage(ctx, s.Store, s.Shard, store.Range{Group: s.allowed, Limit: sweptKeys}, func(page []store.Entry) error {
		w := store.Write{Lazy: true, Frees: true}
		for _, entry := range page {
			times, err := readNumbers(entry.Key, entry.Value)
			if err != nil {
				return err
			}
			if !slices.ContainsFunc(times, func(time uint64) bool { return int64(time) >= before }) {
				w.Expect(entry.Key, entry.Value)
				w.Add(store.Delete, entry.Key, nil)
			}
		}
		if len(w.Changes) == 0 {
			return nil
		}
		ch.Guard(&w)
		if err := s.Store.Write(ctx, s.Shard, &w); !store.IsGuardError(err) {
			return err
		}
		return nil
	})
}
