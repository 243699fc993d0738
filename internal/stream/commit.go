package stream

import (
	"bytes"
	"context"
	"slices"

	"github.com/uniques-dev/uniques/hll"
	"github.com/uniques-dev/uniques/internal/idset"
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
// On one shard, the three are a single write.
type commit struct {
	*Service
	ctx  context.Context
	flow *flow
	s    *stream
	now  int64

	decisions store.Write
	sets      []store.Write // by shard
	counts    store.Write
	importing *importing
	ledgers   int // how many of the changes in counts are to ledgers; they come last
}

// bundle is a group's events of one hour and one value of a dimension.
type bundle struct {
	dim     int
	hour    int64
	label   string
	events  int64
	members [][]uint64 // for each id
	deltas  [][]byte   // for each id: the members as a frame of an approx set, once made

	// These are for ids that are imported, with no events.
	imports  int64
	finest   int    // the first grain that they go to
	sketches []byte // frames of an approx set
}

// periodFinders finds periods for a zone.
type periodFinders [grainCount]period.Finder

func (c *commit) run(group []*request) error {
	if err := c.updateState(group[0]); err != nil {
		return err
	}
	if c.flow.periods == nil || c.flow.periods[hours].Zone.String() != c.s.zone.String() {
		c.flow.periods = &periodFinders{{Calendar: c.s.calendar(hours)}, {Calendar: c.s.calendar(days)}, {Calendar: c.s.calendar(months)}}
	}
	c.counts.Expect(stateKey(c.s.name), c.s.stored)
	for _, r := range group {
		r.reply, r.replayed, r.err = r.counted, false, nil
		if !bytes.Equal(r.stream.Incarnation, c.s.Incarnation) || len(r.stream.dims) != len(c.s.dims) {
			r.err = errReshaped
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
	bundles := c.bundle(live)
	if err := c.admit(bundles); err != nil {
		return err
	}
	c.fillCells(bundles)
	return c.write()
}

// updateState stores first what the write rests on: that it may skip what has expired, and what it imports.
func (c *commit) updateState(first *request) (err error) {
	next := c.s.state
	if next.Horizons = c.s.horizonsAt(c.now); first.importing != nil && bytes.Equal(first.stream.Incarnation, c.s.Incarnation) {
		for _, span := range first.importing.spans {
			next.Imported = withImported(next.Imported, span)
		}
	}
	if next.Horizons == c.s.Horizons && slices.Equal(next.Imported, c.s.Imported) {
		return nil
	}
	if err = c.replace(c.ctx, c.s, next); err == nil {
		c.s, err = c.load(c.ctx, c.s.name)
	}
	return err
}

func (c *commit) bundle(requests []*request) []*bundle {
	if c.importing != nil {
		return c.importing.newBundles()
	}
	var bundles []*bundle
	var name []byte
	ids := len(c.s.idNames)
	for dim := range c.s.dims {
		byName := map[string]*bundle{}
		for _, r := range requests {
			for i, t := range r.events.Times {
				hour := c.flow.periods[hours].Start(t)
				if name = append(appendPeriod(name[:0], hour), 'v'); dim > 0 {
					name = append(name, r.events.Groups[dim-1][i]...)
				}
				b := byName[string(name)]
				if b == nil {
					key := string(name)
					b = &bundle{dim: dim, hour: hour, label: key[periodBytes:], members: make([][]uint64, ids), deltas: make([][]byte, ids)}
					byName[key], bundles = b, append(bundles, b)
				}
				b.events++
				for id := range b.members {
					if r.events.IDs[id][i] != nil {
						b.members[id] = append(b.members[id], r.members[id][i])
					}
				}
			}
		}
	}
	return bundles
}

// merge adds the events of another bundle.
func (b *bundle) merge(other *bundle) {
	b.events, b.imports, b.sketches = b.events+other.events, b.imports+other.imports, append(b.sketches, other.sketches...)
	for id := range b.members {
		b.members[id] = append(b.members[id], other.members[id]...)
	}
}

// fillCells appends to each cell once, however many bundles it has.
func (c *commit) fillCells(bundles []*bundle) {
	type place struct {
		dim   int
		start int64
		label string
	}
	c.sets = make([]store.Write, c.info.Shards)
	before := len(c.counts.Changes)
	for grain := range grainCount {
		places := make(map[place]int, len(bundles))
		cells, starts, merged := make([]*bundle, 0, len(bundles)), make([]int64, 0, len(bundles)), map[int]bool{}
		for _, b := range bundles {
			start := c.flow.periods[grain].Start(b.hour)
			if start < c.s.Horizons[grain] || grain < b.finest {
				continue
			}
			at, known := places[place{b.dim, start, b.label}]
			if !known {
				places[place{b.dim, start, b.label}], cells, starts = len(cells), append(cells, b), append(starts, start)
				continue
			}
			if first := cells[at]; !merged[at] { // the bundles serve the other grains too
				cells[at], merged[at] = &bundle{dim: b.dim, label: b.label, members: make([][]uint64, len(b.members)), deltas: make([][]byte, len(b.members))}, true
				cells[at].merge(first)
			}
			cells[at].merge(b)
		}
		c.appendCells(grain, cells, starts)
	}
	c.ledgers = len(c.counts.Changes) - before
}

func (c *commit) appendCells(grain int, cells []*bundle, starts []int64) {
	type bucket struct {
		dim    int
		start  int64
		number byte
	}
	entries, setGroups := map[bucket][]byte{}, make([]string, len(c.s.dims))
	tag := ledgerTag(c.importing != nil)
	for dim := range setGroups {
		setGroups[dim] = c.s.cellGroup(setKind, grain, dim)
	}
	for i, cell := range cells {
		setKey := func(id int) store.Key {
			return store.Key{Group: setGroups[cell.dim], Name: setName(starts[i], id, cell.label)}
		}
		sums := counts{0: cell.events, importsColumn: cell.imports}
		for id, members := range cell.members {
			if c.importing != nil && id == c.importing.id {
				c.appendImported(setKey(id), cell, id)
			} else if sums[1+id] = cell.events - int64(len(members)); len(members) > 0 {
				c.appendSet(setKey(id), cell, id)
			}
		}
		at := bucket{cell.dim, starts[i], bucketOf(cell.label)}
		entries[at] = appendEntry(entries[at], tag, len(cell.members), cell.label, &sums)
	}
	for at, payload := range entries {
		key := store.Key{Group: c.s.cellGroup(ledgerKind, grain, at.dim), Name: string(append(appendPeriod(nil, at.start), at.number))}
		c.counts.Add(store.Append, key, store.AppendFrame(make([]byte, 0, len(payload)+8), tag, payload))
	}
}

func (c *commit) appendSet(key store.Key, cell *bundle, id int) {
	members := cell.members[id]
	if !c.s.isExact() {
		if cell.deltas[id] == nil {
			cell.deltas[id] = appendHashes(make([]byte, 0, 8*len(members)+8), members)
			// As a value's first frame this would pass for a base, and never be folded.
			if 8*len(members) > hll.Registers {
				cell.deltas[id], _ = foldApprox(*c.s.Settings.ExactBelow)(key, cell.deltas[id]) // it was just made
			}
		}
		c.sets[approxShard(c.info, c.s.home, cell.label)].Add(store.Append, key, cell.deltas[id])
		return
	}
	for slices.Sort(members); len(members) > 0; {
		chunk := members[0] >> idset.ChunkBits
		n, _ := slices.BinarySearch(members, (chunk+1)<<idset.ChunkBits)
		shard, chunkKey := idset.ChunkKey(c.info, key, chunk)
		c.sets[shard].Add(store.Append, chunkKey, idset.AppendDelta(make([]byte, 0, 3*n+8), members[:n]))
		members = members[n:]
	}
}

func (c *commit) write() error {
	ledgers := c.counts.Changes[len(c.counts.Changes)-c.ledgers:]
	if c.info.Shards == 1 {
		c.counts.Guards = append(c.counts.Guards, c.decisions.Guards...)
		c.counts.Changes = slices.Concat(c.counts.Changes, c.decisions.Changes, c.sets[0].Changes)
	} else if err := c.writeAhead(); err != nil {
		return err
	}
	// This is made even with no changes: a reply that rests on an earlier receipt must wait until that is stored for good.
	if err := c.catalog.Commit(c.ctx, c.s.home, &c.counts); err != nil {
		return err
	}
	foldSet := idset.Fold
	if !c.s.isExact() {
		foldSet = foldApprox(*c.s.Settings.ExactBelow)
	}
	for shard := range c.sets {
		c.folder.Appended(shard, c.sets[shard].Changes, foldSet)
	}
	c.folder.Appended(c.s.home, ledgers, foldLedger)
	return nil
}

func (c *commit) writeAhead() error {
	if len(c.decisions.Changes) > 0 {
		c.decisions.Expect(stateKey(c.s.name), c.s.stored)
		if err := c.store.Write(c.ctx, c.s.home, &c.decisions); err != nil {
			return err
		}
	}
	failures := make(chan error, len(c.sets))
	for shard := range c.sets {
		go func() {
			if len(c.sets[shard].Changes) == 0 {
				failures <- nil
			} else {
				failures <- c.store.Write(c.ctx, shard, &c.sets[shard])
			}
		}()
	}
	var first error
	for range c.sets {
		if err := <-failures; first == nil {
			first = err
		}
	}
	return first
}
