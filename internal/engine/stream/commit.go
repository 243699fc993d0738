package stream

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/store"
)

// commit is one try at writing a group of requests, in three steps. Each is safe
// to repeat until the last has been made:
//
//  1. links and admitted values, which decide where ids go, in the home shard;
//  2. the ids, to their sets in any shard, where a repeat changes nothing;
//  3. the counts and the receipts together, in the home shard, guarded by the receipts.
//
// On one shard, the three are a single write. A batch with very many cells takes the first two steps piece by piece.
type commit struct {
	*Service
	ctx    context.Context
	writer *writer
	s      *stream
	now    int64

	decisions store.Write
	sets      []store.Write // by shard
	counts    store.Write
	importing *importing
	entries   map[bucket][]byte // what goes to each bucket of counts
	pastLimit int64
	// joint, if it is set, takes the write in place of the store. It is only for one shard.
	joint *jointWrite
}

// periodFinders finds periods for a zone.
type periodFinders [grainCount]period.Finder

func (c *commit) run(group []*request) error {
	if err := c.updateState(group[0]); err != nil {
		return err
	}
	if c.writer.periods == nil || c.writer.periods[hours].Zone.String() != c.s.zone.String() {
		c.writer.periods = &periodFinders{{Calendar: c.s.calendar(hours)}, {Calendar: c.s.calendar(days)}, {Calendar: c.s.calendar(months)}}
	}
	c.s.Guard(&c.counts)
	for _, r := range group {
		r.reply, r.replayed, r.err = r.counted, false, nil
		isReshaped := r.stream.Incarnation != c.s.Incarnation || len(r.stream.dims) != len(c.s.dims)
		if isReshaped || time.Unix(c.now, 0).Sub(r.readAt) > idset.MaxHold {
			r.err = errStale
		}
	}
	live, err := c.checkReceipts(group)
	if len(live) > 0 {
		c.importing = live[0].importing
	}
	if err == nil && c.s.Settings.Link != nil && c.importing == nil {
		err = c.link(live)
	}
	if err != nil {
		return err
	}
	c.entries = map[bucket][]byte{}
	var updates []*update
	if c.importing != nil {
		updates, err = c.importUpdates()
	} else {
		updates, err = c.sumByHour(live)
	}
	if err == nil {
		err = c.prepare(updates)
	}
	if err != nil {
		return err
	}
	return c.write()
}

// prepare turns updates into decisions, sets and entries.
func (c *commit) prepare(updates []*update) error {
	if err := c.admit(updates); err != nil {
		return err
	}
	for _, b := range updates {
		if b.label == otherLabel {
			c.pastLimit += b.events
		}
	}
	c.fillCells(updates)
	return nil
}

// writePiece takes the first two steps for some updates, so that their memory is free for the next.
func (c *commit) writePiece(updates []*update) error {
	if err := c.prepare(updates); err != nil {
		return err
	}
	if err := c.writeAhead(); err != nil {
		return err
	}
	c.noteSets()
	c.decisions, c.sets = store.Write{}, nil
	return nil
}

// updateState stores the stream's state if the commit depends on a change to it: horizons that have moved, since
// it skips the cells behind them, or the time that an import covers.
func (c *commit) updateState(first *request) (err error) {
	next := c.s.State
	next.Horizons = c.s.horizonsAt(c.now)
	if first.importing != nil && first.stream.Incarnation == c.s.Incarnation {
		for _, span := range first.importing.spans {
			next.Imported = withImported(next.Imported, span)
		}
	}
	if next.Horizons == c.s.State.Horizons && slices.Equal(next.Imported, c.s.State.Imported) {
		return nil
	}
	if err = c.replace(c.ctx, c.s, next); err == nil {
		c.s, err = c.load(c.ctx, c.s.Name)
	}
	return err
}

func (c *commit) write() error {
	buckets := c.bucketChanges()
	c.counts.Changes = append(c.counts.Changes, buckets...)
	if c.info.Shards == 1 {
		c.counts.Guards = append(c.counts.Guards, c.decisions.Guards...)
		c.counts.Changes = slices.Concat(c.counts.Changes, c.decisions.Changes, c.sets[0].Changes)
	} else if err := c.writeAhead(); err != nil {
		return err
	}
	// The write is made even if it has no changes, because a reply from an earlier receipt must wait until that is stored for good.
	if c.joint != nil {
		c.joint.add(&c.counts)
	} else if err := c.table.Commit(c.ctx, c.s.home, &c.counts); err != nil {
		return err
	}
	c.noteSets()
	c.compactor.Appended(c.s.home, buckets, foldCounts)
	return nil
}

// noteSets tells the compactor of the sets that have been written.
func (c *commit) noteSets() {
	foldSet := idset.Fold
	if !c.s.isExact() {
		foldSet = foldApprox(*c.s.Settings.ExactBelow)
	}
	for shard := range c.sets {
		c.compactor.Appended(shard, c.sets[shard].Changes, foldSet)
	}
}

func (c *commit) writeAhead() error {
	if len(c.decisions.Changes) > 0 {
		c.s.Guard(&c.decisions)
		if err := c.store.Write(c.ctx, c.s.home, &c.decisions); err != nil {
			return err
		}
	}
	var writes errgroup.Group
	for shard := range c.sets {
		if len(c.sets[shard].Changes) > 0 {
			writes.Go(func() error { return c.store.Write(c.ctx, shard, &c.sets[shard]) })
		}
	}
	return writes.Wait()
}
