package stream

import (
	"slices"

	"github.com/uniques-dev/uniques/hll"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/store"
)

// update is what a commit adds to one cell. A commit first makes one for each hour and value of each dimension,
// and then merges those into days and months.
type update struct {
	dim     int
	hour    int64
	label   string
	events  int64
	members [][]uint64 // for each id
	deltas  [][]byte   // for each id: the members as a frame of an approx set, once made

	// These are for what is imported.
	imports  int64
	finest   int    // the first grain that they go to
	sketches []byte // frames of an approx set
}

// sumByHour returns the updates of some requests. Whenever they grow to pieceBytes, it writes them as a piece and goes on.
func (c *commit) sumByHour(requests []*request) ([]*update, error) {
	var updates []*update
	var name []byte
	ids, bytes := len(c.s.idNames), 0
	for dim := range c.s.dims {
		byName := map[string]*update{}
		for _, r := range requests {
			for i, t := range r.events.Times {
				if bytes > pieceBytes && c.joint == nil {
					if err := c.writePiece(updates); err != nil {
						return nil, err
					}
					updates, byName, bytes = nil, map[string]*update{}, 0
				}
				bytes += ids * memberBytes
				hour := c.writer.periods[hours].Start(t)
				name = append(appendPeriod(name[:0], hour), 'v')
				if dim > 0 {
					name = append(name, r.events.Groups[dim-1][i]...)
				}
				b := byName[string(name)]
				if b == nil {
					key := string(name)
					b = &update{dim: dim, hour: hour, label: key[periodBytes:], members: make([][]uint64, ids), deltas: make([][]byte, ids)}
					byName[key], updates = b, append(updates, b)
					bytes += c.s.updateBytes() + len(key)*(1+ids*grainCount*2)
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
	return updates, nil
}

// merge adds the events of another update.
func (b *update) merge(other *update) {
	b.events, b.imports, b.sketches = b.events+other.events, b.imports+other.imports, append(b.sketches, other.sketches...)
	for id := range b.members {
		b.members[id] = append(b.members[id], other.members[id]...)
	}
}

// fillCells appends to each cell once, however many updates it has.
func (c *commit) fillCells(updates []*update) {
	type place struct {
		dim   int
		start int64
		label string
	}
	c.sets = make([]store.Write, c.info.Shards)
	for grain := range grainCount {
		places := make(map[place]int, len(updates))
		cells, starts, merged := make([]*update, 0, len(updates)), make([]int64, 0, len(updates)), map[int]bool{}
		for _, b := range updates {
			start := c.writer.periods[grain].Start(b.hour)
			if start < c.s.State.Horizons[grain] || grain < b.finest {
				continue
			}
			at, known := places[place{b.dim, start, b.label}]
			if !known {
				places[place{b.dim, start, b.label}], cells, starts = len(cells), append(cells, b), append(starts, start)
				continue
			}
			if !merged[at] { // a copy is made, since the other grains need the first update as it is
				first := cells[at]
				cells[at], merged[at] = &update{dim: b.dim, label: b.label, members: make([][]uint64, len(b.members)), deltas: make([][]byte, len(b.members))}, true
				cells[at].merge(first)
			}
			cells[at].merge(b)
		}
		c.appendCells(grain, cells, starts)
	}
}

// bucket names one key of counts.
type bucket struct {
	grain, dim int
	start      int64
	number     byte
}

func (c *commit) appendCells(grain int, cells []*update, starts []int64) {
	setGroups := make([]string, len(c.s.dims))
	tag := countsTag(c.importing != nil)
	for dim := range setGroups {
		setGroups[dim] = c.s.cellGroup(c.s.setKeys(), grain, dim)
	}
	for i, cell := range cells {
		setKey := func(id int) store.Key {
			return store.Key{Group: setGroups[cell.dim], Name: setName(starts[i], id, cell.label)}
		}
		sums := counts{0: cell.events, importsColumn: cell.imports}
		for id, members := range cell.members {
			if c.importing != nil && id == c.importing.id {
				c.appendImported(setKey(id), cell, id)
				continue
			}
			sums[1+id] = cell.events - int64(len(members))
			if len(members) > 0 {
				c.appendSet(setKey(id), cell, id)
			}
		}
		at := bucket{grain, cell.dim, starts[i], bucketOf(cell.label)}
		c.entries[at] = appendEntry(c.entries[at], tag, len(cell.members), cell.label, &sums)
	}
}

// bucketChanges returns an append for each bucket that has entries.
func (c *commit) bucketChanges() []store.Change {
	var w store.Write
	for at, payload := range c.entries {
		key := store.Key{Group: c.s.cellGroup(countKeys, at.grain, at.dim), Name: string(append(appendPeriod(nil, at.start), at.number))}
		w.Add(store.Append, key, store.AppendFrame(make([]byte, 0, len(payload)+8), countsTag(c.importing != nil), payload))
	}
	return w.Changes
}

func (c *commit) appendSet(key store.Key, cell *update, id int) {
	members := cell.members[id]
	if !c.s.isExact() {
		if cell.deltas[id] == nil {
			cell.deltas[id] = appendHashes(make([]byte, 0, 8*len(members)+8), members)
			// As a value's first frame this would pass for a base, and never be folded.
			if 8*len(members) > hll.Registers {
				cell.deltas[id], _ = foldApprox(*c.s.Settings.ExactBelow)(key, cell.deltas[id]) // it was just made
			}
		}
		c.sets[catalog.LabelShard(c.info, c.s.home, cell.label)].Add(store.Append, key, cell.deltas[id])
		return
	}
	slices.Sort(members) // repeats stay, since the number of members tells how many events had this id
	for chunk, own := range idset.Sorted(members).Chunks() {
		shard, chunkKey := idset.ChunkKey(c.info, key, chunk)
		c.sets[shard].Add(store.Append, chunkKey, idset.AppendDelta(make([]byte, 0, 3*len(own)+8), own))
	}
}
