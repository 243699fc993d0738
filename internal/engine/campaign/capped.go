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

// load adds a chunk's members.
func (c cappedSet) load(ctx context.Context, chunk uint64, into *idset.Chunk) error {
	counters := make([]idset.Counters, len(c.counted))
	for i := range counters {
		counters[i] = idset.NewCounters(c.most)
		defer counters[i].Release()
	}
	counterOf := func(time int64) idset.Counters {
		return counters[slices.IndexFunc(c.counted, func(w window) bool { return time >= w.from })]
	}
	members := idset.NewChunk()
	defer members.Release()
	countSet := func(key store.Key, set sendSet) error {
		if set.time >= c.onceFrom {
			return into.AddStored(key, set.members)
		}
		err := members.AddStored(key, set.members)
		counterOf(set.time).Take(members)
		return err
	}
	countOne := func(offset uint32, time int64) {
		if time >= c.onceFrom {
			into.Add(offset)
		} else {
			counterOf(time).AddOne(offset)
		}
	}
	err := c.eachInBulk(ctx, chunk, c.from, countSet, countOne)
	if err == nil && c.hasAllowed {
		err = c.eachAllowed(ctx, chunk, c.from, countOne)
	}
	for i, w := range c.counted {
		if i > 0 {
			counters[i].Absorb(counters[i-1])
		}
		counters[i].AtLeast(w.count, into)
	}
	return err
}
