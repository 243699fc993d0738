package campaign

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/store"
)

// cappedSet is the ids that a channel's rules hold back at one moment, worked out a chunk at a time.
//
// Every window ends now, so each lies within the next longer one. A send is counted once, in the shortest window
// that has it, and each window's counts are then passed on to the next. A rule of one send needs no counting.
type cappedSet struct {
	sends
	hasAllowed bool    // whether there are any sends by allow
	from       int64   // no earlier send counts
	onceFrom   int64   // a single send from this time on caps an id
	counted    windows // those that reach further back than that, shortest first
	most       int     // the largest count among them
}

func (s sends) cappedAt(ctx context.Context, all windows) (c cappedSet, err error) {
	c = cappedSet{sends: s, from: all.from(), onceFrom: math.MaxInt64}
	for _, w := range all {
		if w.count == 1 {
			c.onceFrom = min(c.onceFrom, w.from)
		}
	}
	for _, w := range all {
		if w.from < c.onceFrom {
			c.counted, c.most = append(c.counted, w), max(c.most, w.count)
		}
	}
	slices.SortFunc(c.counted, func(a, b window) int { return cmp.Compare(b.from, a.from) })
	c.hasAllowed, err = store.HasKeys(ctx, s.Store, s.Shard, store.Range{Group: s.allowed})
	return c, err
}

// windowSends is a chunk's sends that lie in one window, and in no shorter one. Those that come few at a time wait
// in a list, so that they cost no pass over the whole chunk.
type windowSends struct {
	counters idset.Counters
	offsets  []uint32
}

func (s *windowSends) list(offsets []uint32) {
	const maxListed = 1 << 16
	s.offsets = offsets
	if len(offsets) > maxListed {
		s.counters.AddEach(offsets)
		s.offsets = offsets[:0]
	}
}

// load adds a chunk's members.
func (c cappedSet) load(ctx context.Context, chunk uint64, into *idset.Chunk) error {
	byWindow := make([]windowSends, len(c.counted))
	for i := range byWindow {
		byWindow[i].counters = idset.NewCounters(c.most)
		defer byWindow[i].counters.Release()
	}
	sendsAt := func(time int64) *windowSends {
		return &byWindow[slices.IndexFunc(c.counted, func(w window) bool { return time >= w.from })]
	}
	members := idset.NewChunk()
	defer members.Release()
	countSet := func(key store.Key, set sendSet) error {
		if set.time >= c.onceFrom {
			return into.AddStored(key, set.members)
		}
		if err := members.AddStored(key, set.members); err != nil {
			return err
		}
		s := sendsAt(set.time)
		s.list(members.TakeFew(s.offsets, set.members))
		s.counters.Take(members)
		return nil
	}
	countOne := func(offset uint32, time int64) {
		if time >= c.onceFrom {
			into.Add(offset)
		} else {
			s := sendsAt(time)
			s.list(append(s.offsets, offset))
		}
	}
	err := c.eachInBulk(ctx, chunk, c.from, countSet, countOne)
	if err == nil && c.hasAllowed {
		err = c.eachAllowed(ctx, chunk, c.from, countOne)
	}
	for i, w := range c.counted {
		sum := byWindow[0].counters
		if i > 0 {
			sum.Absorb(byWindow[i].counters)
		}
		sum.AddEach(byWindow[i].offsets)
		sum.AtLeast(w.count, into)
	}
	return err
}
