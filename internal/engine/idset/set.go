package idset

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/parallel"
	"github.com/uniques-dev/uniques/internal/memory/inflight"
	"github.com/uniques-dev/uniques/internal/store"
)

// Set is ordinals that are read a chunk at a time.
type Set interface {
	// Find returns in order the first chunks, from a given one on, that may have
	// members: as many as limit, or with 0 all. Only those may be loaded until the next Find.
	Find(ctx context.Context, from uint64, limit int) ([]uint64, error)
	// Load adds a chunk's members. It is safe for concurrent use.
	Load(ctx context.Context, chunk uint64, into *Chunk) error
}

// ChunkKey returns where a chunk of the set under a prefix is stored. No prefix may start another.
func ChunkKey(info store.Info, prefix store.Key, chunk uint64) (shard int, key store.Key) {
	return catalog.ChunkShard(info, prefix.Name, chunk), store.Key{Group: prefix.Group, Name: prefix.Name + catalog.ChunkName(chunk)}
}

// Stored is the union of the sets under some prefixes.
type Stored struct {
	Store    store.Store
	Prefixes []store.Key
	found    map[uint64][]located
	charged  int // the most bytes that found has had
}

// KeyBytes is about the memory of a key that a query holds, but for its label.
const KeyBytes = 150

type located struct {
	shard int
	key   store.Key
}

// Find implements [Set].
func (s *Stored) Find(ctx context.Context, from uint64, limit int) ([]uint64, error) {
	s.found = map[uint64][]located{}
	bytes := 0
	for _, prefix := range s.Prefixes {
		r := store.Prefixed(prefix.Group, prefix.Name)
		r.From, r.Limit, r.NamesOnly = r.From+catalog.ChunkName(from), limit, true
		for shard := range s.Store.Info().Shards {
			err := s.Store.List(ctx, shard, r, func(name, _ []byte) error {
				key := store.Key{Group: prefix.Group, Name: string(name)}
				if len(name) != len(prefix.Name)+catalog.ChunkNameBytes {
					return store.Damaged(key, store.ErrPayload)
				}
				chunk := catalog.ChunkOf(key.Name)
				s.found[chunk] = append(s.found[chunk], located{shard, key})
				bytes += KeyBytes + len(name)
				return nil
			})
			if err != nil {
				return nil, err
			}
		}
		if err := inflight.Charge(ctx, max(bytes-s.charged, 0)); err != nil {
			return nil, err
		}
		s.charged = max(s.charged, bytes)
	}
	return first(slices.Collect(maps.Keys(s.found)), limit), nil
}

func first(chunks []uint64, limit int) []uint64 {
	slices.Sort(chunks)
	chunks = slices.Compact(chunks)
	if limit > 0 {
		return chunks[:min(limit, len(chunks))]
	}
	return chunks
}

// Load implements [Set].
func (s *Stored) Load(ctx context.Context, chunk uint64, into *Chunk) error {
	byShard := map[int][]store.Key{}
	for _, at := range s.found[chunk] {
		byShard[at.shard] = append(byShard[at.shard], at.key)
	}
	for shard, keys := range byShard {
		if err := into.Read(ctx, s.Store, shard, keys...); err != nil {
			return err
		}
	}
	return nil
}

// Has reads only the one chunk that could hold an ordinal.
func (s *Stored) Has(ctx context.Context, ordinal uint64) (bool, error) {
	chunk := ordinal >> ChunkBits
	s.found = map[uint64][]located{}
	for _, prefix := range s.Prefixes {
		shard, key := ChunkKey(s.Store.Info(), prefix, chunk)
		s.found[chunk] = append(s.found[chunk], located{shard, key})
	}
	c := NewChunk()
	defer c.Release()
	err := s.Load(ctx, chunk, c)
	return c.Has(Offset(ordinal)), err
}

// Expression is the ordinals that are in all of All, in one of Any, and in none of None. All or Any must have a set.
type Expression struct{ All, Any, None []Set }

// Find implements [Set].
func (e *Expression) Find(ctx context.Context, from uint64, limit int) ([]uint64, error) {
	return FindAll(ctx, slices.Concat(e.All, e.Any, e.None), from, limit)
}

// FindAll is Find for several sets that will be loaded together.
func FindAll(ctx context.Context, sets []Set, from uint64, limit int) ([]uint64, error) {
	var chunks []uint64
	for _, set := range sets {
		found, err := set.Find(ctx, from, limit)
		if err != nil {
			return nil, err
		}
		chunks = append(chunks, found...)
	}
	return first(chunks, limit), nil
}

// Load implements [Set].
func (e *Expression) Load(ctx context.Context, chunk uint64, into *Chunk) error {
	result, other := into, NewChunk()
	defer other.Release()
	if into.used != 0 && len(e.All)+len(e.None) > 0 {
		result = NewChunk()
		defer result.Release()
		defer into.or(result)
	}
	start, rest := e.Any, e.All
	if len(start) == 0 {
		start, rest = rest[:1], rest[1:]
	}
	for _, set := range start {
		if err := set.Load(ctx, chunk, result); err != nil {
			return err
		}
	}
	for i, set := range slices.Concat(rest, e.None) {
		if result.used == 0 {
			break
		}
		other.Clear()
		if err := set.Load(ctx, chunk, other); err != nil {
			return err
		}
		result.and(other, i >= len(rest))
	}
	return nil
}

// Count returns the size of a set, working on all cores.
func Count(ctx context.Context, set Set) (int64, error) {
	chunks, err := set.Find(ctx, 0, 0)
	if err != nil {
		return 0, err
	}
	var total atomic.Int64
	err = parallel.Each(len(chunks), 4, func(i int) error {
		c := NewChunk()
		defer c.Release()
		err := set.Load(ctx, chunks[i], c)
		total.Add(c.Count())
		return err
	})
	return total.Load(), err
}

// Page returns the first members from an ordinal on, as many as limit.
func Page(ctx context.Context, set Set, from uint64, limit int) ([]uint64, error) {
	var ordinals []uint64
	c := NewChunk()
	defer c.Release()
	// Most pages lie in a chunk or two. Sparse sets need more at a time.
	for next, step := from>>ChunkBits, 2; ; step = min(4*step, 1024) {
		chunks, err := set.Find(ctx, next, step)
		if err != nil || len(chunks) == 0 {
			return ordinals, err
		}
		for _, chunk := range chunks {
			c.Clear()
			if err := set.Load(ctx, chunk, c); err != nil {
				return nil, err
			}
			for offset := range c.From(uint32(max(from, chunk<<ChunkBits) & offsetMask)) {
				ordinals = append(ordinals, chunk<<ChunkBits|uint64(offset))
				if len(ordinals) == limit {
					return ordinals, nil
				}
			}
			next = chunk + 1
		}
	}
}

// CountByFirst returns for each i and j >= i how many members of set j are in set i but in none before it.
func CountByFirst(ctx context.Context, sets []Set) ([][]int64, error) {
	chunks, err := FindAll(ctx, sets, 0, 0)
	if err != nil {
		return nil, err
	}
	met := make([][]int64, len(sets))
	for i := range met {
		met[i] = make([]int64, len(sets))
	}
	firstSet := make([]uint16, 1<<ChunkBits) // for the offsets that are in seen
	seen, c := NewChunk(), NewChunk()
	defer seen.Release()
	defer c.Release()
	for _, chunk := range chunks {
		seen.Clear()
		for j, set := range sets {
			c.Clear()
			if err := set.Load(ctx, chunk, c); err != nil {
				return nil, err
			}
			for offset := range c.From(0) {
				if !seen.Has(offset) {
					firstSet[offset] = uint16(j)
				}
				met[firstSet[offset]][j]++
			}
			seen.or(c)
		}
	}
	return met, nil
}
