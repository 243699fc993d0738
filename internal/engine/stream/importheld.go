package stream

import (
	"context"
	"slices"

	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/store"
)

// heldCells reads what a stream holds already, for the length of one import request. For an update, it
// looks at the finest cell that the update would go to. All that such a cell has is in the coarser ones too.
type heldCells struct {
	*Service
	ctx      context.Context
	s        *stream
	horizons [grainCount]int64

	buckets  map[store.Key]heldBucket
	admitted map[int64]*admitted // of the import's own dimension, by day
}

type heldBucket struct {
	stored []byte
	sums   map[string]*counts
}

func (v *Service) newHeldCells(ctx context.Context, s *stream) *heldCells {
	return &heldCells{Service: v, ctx: ctx, s: s, horizons: s.horizonsAt(v.now().Unix()), buckets: map[store.Key]heldBucket{}, admitted: map[int64]*admitted{}}
}

func (h *heldCells) finestCell(b *update) (grain int, start int64) {
	for grain = b.finest; ; grain++ {
		start = h.s.calendar(grain).At(b.hour).Start
		if start >= h.horizons[grain] || grain == months {
			return grain, start
		}
	}
}

// counts returns a cell's counts. A change to them is seen by later calls, and is not stored.
func (h *heldCells) counts(b *update) (*counts, error) {
	grain, start := h.finestCell(b)
	key := store.Key{Group: h.s.cellGroup(countKeys, grain, b.dim), Name: bucketName(start, b.label)}
	bucket, isRead := h.buckets[key]
	if !isRead {
		var err error
		if bucket.stored, err = store.ReadOne(h.ctx, h.store, h.s.home, key); err != nil {
			return nil, err
		}
		if bucket.sums, _, err = sumEntries(key, bucket.stored); err != nil {
			return nil, err
		}
		h.buckets[key] = bucket
	}
	if bucket.sums[b.label] == nil {
		bucket.sums[b.label] = new(counts)
	}
	return bucket.sums[b.label], nil
}

// hasIDs reports whether an update would add nothing to its cell's set.
//
// Ids are written before counts, so a write that failed may have left some that nothing counts. A set
// that is larger than its events is such a one, and is reported as lacking so that the write is made again.
func (h *heldCells) hasIDs(b *update, id int) (bool, error) {
	sums, err := h.counts(b)
	if err != nil || sums[0] == 0 && sums[importsColumn] == 0 {
		return false, err
	}
	most := sums[0]
	if sums[importsColumn] > 0 {
		most = unbounded
	}
	grain, start := h.finestCell(b)
	key := store.Key{Group: h.s.cellGroup(h.s.setKeys(), grain, b.dim), Name: setName(start, id, b.label)}
	if h.s.isExact() {
		return h.hasOrdinals(key, b.members[id], most)
	}
	return h.hasHashes(key, b, id, most)
}

func (h *heldCells) hasOrdinals(key store.Key, ordinals []uint64, most int64) (bool, error) {
	slices.Sort(ordinals)
	c := idset.NewChunk()
	defer c.Release()
	for i, ordinal := range ordinals {
		chunk := ordinal >> idset.ChunkBits
		if i == 0 || chunk != ordinals[i-1]>>idset.ChunkBits {
			c.Clear()
			shard, chunkKey := idset.ChunkKey(h.info, key, chunk)
			if err := c.Read(h.ctx, h.store, shard, chunkKey); err != nil {
				return false, err
			}
			most -= c.Count()
		}
		if !c.Has(idset.Offset(ordinal)) {
			return false, nil
		}
	}
	return most >= 0, nil
}

// hasHashes compares hashes while both sides have them, and otherwise registers: a sketch that raises none adds nothing.
func (h *heldCells) hasHashes(key store.Key, b *update, id int, most int64) (bool, error) {
	stored, err := store.ReadOne(h.ctx, h.store, catalog.LabelShard(h.info, h.s.home, b.label), key)
	if err != nil {
		return false, err
	}
	u := newUnion()
	defer u.release()
	if err := u.addStored(key, stored, *h.s.Settings.ExactBelow); err != nil {
		return false, err
	}
	u.hashes = u.withoutRepeats(u.hashes) // count would spoil them
	before, isExact := len(u.hashes), u.sketch == nil
	if isExact && int64(before) > most || u.hasImported && most != unbounded {
		return false, nil
	}
	if isExact && len(b.sketches) == 0 {
		u.hashes = append(u.hashes, b.members[id]...)
		after, _ := u.count()
		return after.Count == int64(before), nil
	}
	u.becomeEstimate()
	u.shrink()
	held := u.sketch.Clone()
	err = u.addStored(key, appendHashes(slices.Clip(b.sketches), b.members[id]), 0)
	return u.sketch.Equal(held), err
}
