package campaign

import (
	"context"
	"sync"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/erasure"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/engine/list"
	"github.com/uniques-dev/uniques/internal/engine/parallel"
	"github.com/uniques-dev/uniques/internal/engine/stream"
	"github.com/uniques-dev/uniques/internal/store"
)

// funnel is a campaign's audience, with the three sets that are taken out of it: the claimed, the blocked and the
// capped. It implements [idset.Set] as the ids that are left, which are those that can be reached.
type funnel struct {
	audience                  stream.Bound
	audienceLists, blocklists []*list.Record
	claimed                   idset.Local
	blocked                   []string // the blocklists' groups
	capped                    cappedSet
	windows                   windows
	erasing                   idset.Sorted // the ids that are being erased, which count as blocked
	now                       int64
}

// funnelOf guards w, if there is one, against the start or the end of an erasure.
func (v *Service) funnelOf(ctx context.Context, r *campaign, ch *channel, w *store.Write) (*funnel, error) {
	rules, err := v.rulesOf(ch)
	if err != nil {
		return nil, err
	}
	now := v.Now().UnixMilli()
	f := &funnel{claimed: v.claimedBy(r), windows: rules.at(now), now: now}
	if f.capped, err = v.sendsOf(ch, rules.calendar).cappedAt(ctx, f.windows); err != nil {
		return nil, err
	}
	plan, err := catalog.Load[erasure.Plan](ctx, v.Catalog, erasure.PlanKey, store.TagSettings, w)
	if err != nil {
		return nil, err
	}
	f.erasing = plan.Ordinals
	f.audience, err = v.streams.Bind(ctx, r.State.Audience.API(), func(ctx context.Context, name string) (stream.Bound, error) {
		return catalog.ShowOne(ctx, v.lists.Table, name, func(l *list.Record) stream.Bound {
			f.audienceLists = append(f.audienceLists, l)
			return v.lists.Bound(l)
		})
	})
	if err != nil {
		return nil, err
	}
	if err := v.streams.CheckExclusions(ctx, r.State.Audience.API()); err != nil {
		return nil, err
	}
	// In a store of format 1, a stream may have been deleted and made again with other rules.
	if err := new(ch.State).adopt(f.audience.Spelling, "the audience"); err != nil {
		return nil, err
	}
	for _, name := range ch.State.Blocklists {
		l, err := v.lists.Table.Get(ctx, name)
		if err != nil {
			return nil, err
		}
		f.blocklists, f.blocked = append(f.blocklists, l), append(f.blocked, v.lists.Set(l).Group)
	}
	return f, nil
}

func (v *Service) claimedBy(r *campaign) idset.Local {
	return idset.Local{Store: v.Store, Shard: v.Shard, Group: r.Group(claimedKeys)}
}

func (f *funnel) loadBlocked(ctx context.Context, chunk uint64, into *idset.Chunk) error {
	if err := f.erasing.Load(ctx, chunk, into); err != nil || len(f.blocked) == 0 {
		return err
	}
	keys := make([]store.Key, len(f.blocked))
	for i, group := range f.blocked {
		keys[i] = idset.Local{Group: group}.Key(chunk)
	}
	return into.Read(ctx, f.claimed.Store, f.claimed.Shard, keys...)
}

type load func(ctx context.Context, chunk uint64, into *idset.Chunk) error

// steps returns what loads the claimed, the blocked and the capped.
func (f *funnel) steps() [3]load { return [3]load{f.claimed.Load, f.loadBlocked, f.capped.load} }

// Find implements [idset.Set].
func (f *funnel) Find(ctx context.Context, from uint64, limit int) ([]uint64, error) {
	return f.audience.Find(ctx, from, limit)
}

// Load implements [idset.Set], for a chunk that is empty.
func (f *funnel) Load(ctx context.Context, chunk uint64, into *idset.Chunk) error {
	taken := idset.NewChunk()
	defer taken.Release()
	for _, load := range f.steps() {
		if err := load(ctx, chunk, taken); err != nil {
			return err
		}
	}
	err := f.audience.Load(ctx, chunk, into)
	into.Remove(taken)
	return err
}

// count returns a chunk's audience, and what is left of it after each step.
func (f *funnel) count(ctx context.Context, chunk uint64) (left [4]int64, err error) {
	members, taken := idset.NewChunk(), idset.NewChunk()
	defer members.Release()
	defer taken.Release()
	if err := f.audience.Load(ctx, chunk, members); err != nil {
		return left, err
	}
	left[0] = members.Count()
	for i, load := range f.steps() {
		if left[i] == 0 {
			break
		}
		taken.Clear()
		if err := load(ctx, chunk, taken); err != nil {
			return left, err
		}
		left[i+1] = left[i] - members.Remove(taken)
	}
	return left, nil
}

// Reach returns how many ids a campaign can claim now, and why not the others.
func (v *Service) Reach(ctx context.Context, name string) (reach api.Reach, err error) {
	r, err := v.campaigns.Get(ctx, name)
	if err != nil {
		return reach, err
	}
	ch, err := v.channels.Get(ctx, r.State.Channel)
	if err != nil {
		return reach, err
	}
	f, err := v.funnelOf(ctx, r, ch, nil)
	if err != nil {
		return reach, err
	}
	chunks, err := f.Find(ctx, 0, 0)
	if err != nil {
		return reach, err
	}
	var adding sync.Mutex
	reach.Warnings = f.audience.Warnings
	err = parallel.Each(len(chunks), 4, func(i int) error {
		left, err := f.count(ctx, chunks[i])
		adding.Lock()
		defer adding.Unlock()
		reach.Audience += left[0]
		reach.Claimed += left[0] - left[1]
		reach.Blocked += left[1] - left[2]
		reach.Capped += left[2] - left[3]
		reach.Reachable += left[3]
		return err
	})
	return reach, err
}
