package campaign

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/erasure"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/store"
)

// Spellings returns some ids as the channels have them.
func (v *Service) Spellings(ctx context.Context, ids [][]byte) (spellings [][]byte, err error) {
	all, err := v.channels.All(ctx)
	for i := 0; i < len(all) && err == nil; i++ {
		var spelled [][]byte
		spelled, err = erasure.Spell(ids, cmp.Or(all[i].State.Spelling, &idrule.Spelling{}).Rules)
		spellings = append(spellings, spelled...)
	}
	return spellings, err
}

// Blocklists returns the names of the lists that some channel blocks.
func (v *Service) Blocklists(ctx context.Context) (map[string]bool, error) {
	all, err := v.channels.All(ctx)
	names := map[string]bool{}
	for _, ch := range all {
		for _, name := range ch.State.Blocklists {
			names[name] = true
		}
	}
	return names, err
}

// Erase takes a job's ids out of every claim and every channel's sends. They must have left the streams and lists first.
func (v *Service) Erase(ctx context.Context, job *erasure.Job) error {
	channels, err := v.channels.All(ctx)
	for i := 0; i < len(channels) && err == nil; i++ {
		err = erasing{Service: v, ctx: ctx, job: job, ch: channels[i]}.run()
	}
	return err
}

// erasing is a job's work on one channel and its campaigns.
type erasing struct {
	*Service
	ctx context.Context
	job *erasure.Job
	ch  *channel
}

func (e erasing) newPart() (*erasure.Part, error) {
	spelling := cmp.Or(e.ch.State.Spelling, &idrule.Spelling{})
	if spelling.PersonsOf != "" {
		return e.job.NewPart(e.ctx, e.job.Spellings)
	}
	spellings, err := erasure.Spell(e.job.IDs, spelling.Rules)
	if err != nil {
		return nil, err
	}
	return e.job.NewPart(e.ctx, spellings)
}

func (e erasing) run() error {
	campaigns, err := e.campaigns.All(e.ctx)
	for i := 0; i < len(campaigns) && err == nil; i++ {
		if campaigns[i].State.Channel == e.ch.Name {
			err = e.fromClaims(campaigns[i])
		}
	}
	if err != nil {
		return err
	}
	return e.fromSends()
}

// rewrite counts each edit as a release, so that no real one writes back what it read before.
func (e erasing) rewrite(group string, wanted func(string) bool, edit func(key store.Key, value []byte) ([]byte, error)) error {
	return e.job.Rewrite(e.ctx, e.Shard, group, wanted, func(w *store.Write, key store.Key, value []byte) ([]byte, error) {
		rest, err := edit(key, value)
		if err != nil || slices.Equal(rest, value) {
			return rest, err
		}
		a, err := catalog.Load[activity](e.ctx, e.Catalog, activityKey(e.ch), store.TagPosition, w)
		a.Releases++
		w.Add(store.Put, activityKey(e.ch), catalog.Encode(store.TagPosition, a))
		return rest, err
	})
}

func (e erasing) hasChunk(name string) bool {
	return len(name) >= catalog.ChunkNameBytes && len(e.job.InChunk(catalog.ChunkOf(name[:catalog.ChunkNameBytes]))) > 0
}

func (e erasing) fromClaims(r *campaign) error {
	part, err := e.newPart()
	if err == nil {
		err = e.spareAudience(r, part)
	}
	if err == nil {
		err = e.rewrite(r.Group(claimIDsKeys), erasure.All, func(key store.Key, value []byte) ([]byte, error) {
			ordinals, err := decodeOrdinals(key, value)
			return encodeOrdinals(slices.DeleteFunc(ordinals, part.Takes)), err
		})
	}
	if err != nil {
		return err
	}
	err = e.rewrite(r.Group(claimedKeys), e.hasChunk, func(key store.Key, value []byte) ([]byte, error) {
		_, rest, err := part.Leaving(key, catalog.ChunkOf(key.Name), value)
		return rest, err
	})
	e.job.Erased("campaign", r.Name, len(part.Found))
	return err
}

// spareAudience is for an audience that still has some of the ids, since it is made of a list that some channel
// blocks. Those ids stay claimed, or become so, as they may have left a set that spared them.
func (e erasing) spareAudience(r *campaign, part *erasure.Part) error {
	held := slices.DeleteFunc(slices.Clone(part.Own), func(ordinal uint64) bool { return !e.job.Held[ordinal] })
	if len(held) == 0 || e.job.DryRun {
		return nil
	}
	audience, err := e.streams.Bind(e.ctx, r.State.Audience.API(), e.lists.Bind)
	isUnknown := errors.Is(err, api.ErrInvalid) || errors.Is(err, api.ErrNotFound)
	if err != nil && !isUnknown {
		return err
	}
	var staying idset.Sorted
	for _, ordinal := range held {
		isInside := isUnknown
		if !isUnknown {
			if isInside, err = idset.Has(e.ctx, audience, ordinal); err != nil {
				return err
			}
		}
		if isInside {
			staying = append(staying, ordinal)
		}
	}
	if len(staying) > 0 {
		e.job.Kept("campaign", r.Name, "its audience has the ids from a blocklist, so they count as claimed")
	}
	part.Own = slices.DeleteFunc(part.Own, staying.Has)
	return e.job.Apply(e.ctx, e.Shard, func(w *store.Write) error {
		for chunk, own := range staying.Chunks() {
			w.Add(store.Append, e.claimedBy(r).Key(chunk), idset.AppendDelta(nil, own))
		}
		return nil
	})
}

func (e erasing) fromSends() error {
	part, err := e.newPart()
	if err != nil {
		return err
	}
	s := e.sendsOf(e.ch, calendar{})
	err = e.rewrite(s.group, e.hasChunk, func(key store.Key, value []byte) ([]byte, error) { return eraseFromBulk(part, key, value) })
	if err != nil {
		return err
	}
	err = e.job.Apply(e.ctx, e.Shard, func(w *store.Write) error {
		histories, err := s.readAllowed(e.ctx, e.job.Ordinals)
		for i, h := range histories {
			if h.stored != nil && part.Takes(e.job.Ordinals[i]) {
				w.Add(store.Delete, h.key, nil)
			}
		}
		return err
	})
	e.job.Erased(channelNoun, e.ch.Name, len(part.Found))
	return err
}

func eraseFromBulk(part *erasure.Part, key store.Key, value []byte) ([]byte, error) {
	chunk, _, source, err := splitKey(key)
	switch {
	case err != nil:
		return nil, err
	case source == byTimedUpload:
		numbers, err := readNumbers(key, value)
		numbers = slices.DeleteFunc(numbers, func(number uint64) bool { return part.Takes(chunk<<idset.ChunkBits | number>>secondBits) })
		if len(numbers) == 0 {
			return nil, err
		}
		return encodeNumbers(numbers), err
	case source == byClaim:
		var leaving idset.Sorted
		err := eachClaimSet(key, value, func(set sendSet, _ []byte) error {
			own, _, err := part.Leaving(key, chunk, set.members)
			leaving = append(leaving, own...)
			return err
		})
		if err != nil || len(leaving) == 0 {
			return value, err
		}
		return withoutClaimed(key, value, "", idset.Sort(leaving))
	}
	_, rest, err := part.Leaving(key, chunk, value)
	return rest, err
}
