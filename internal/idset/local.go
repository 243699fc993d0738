package idset

import (
	"context"
	"encoding/binary"
	"iter"
	"slices"

	"github.com/uniques-dev/uniques/internal/store"
)

// Local is a set that has a group to itself in one shard, so that one write can change many of its chunks.
type Local struct {
	Store store.Store
	Shard int
	Group string
}

// Key returns where a chunk is stored.
func (l Local) Key(chunk uint64) store.Key { return store.Key{Group: l.Group, Name: ChunkName(chunk)} }

// Find implements [Set].
func (l Local) Find(ctx context.Context, from uint64, limit int) (chunks []uint64, err error) {
	visit := func(name, _ []byte) error {
		if len(name) != ChunkNameBytes {
			return store.Damaged(store.Key{Group: l.Group, Name: string(name)}, store.ErrPayload)
		}
		chunks = append(chunks, chunkOfName(name))
		return nil
	}
	r := store.Range{Group: l.Group, From: ChunkName(from), Limit: limit}
	if limit == 0 {
		err = store.Walk(ctx, l.Store, l.Shard, r, visit)
	} else {
		err = l.Store.List(ctx, l.Shard, r, visit)
	}
	return chunks, err
}

func chunkOfName(name []byte) uint64 {
	var number [8]byte
	copy(number[8-ChunkNameBytes:], name)
	return binary.BigEndian.Uint64(number[:])
}

// Load implements [Set]. It needs no Find.
func (l Local) Load(ctx context.Context, chunk uint64, into *Chunk) error {
	return into.Read(ctx, l.Store, l.Shard, l.Key(chunk))
}

// Fill stores a set in an empty group, and returns its size. It is stored for good once a later write to the shard is.
func (l Local) Fill(ctx context.Context, set Set) (size int64, err error) {
	chunks, err := set.Find(ctx, 0, 0)
	batch, members := store.Batch{Store: l.Store, Shard: l.Shard}, NewChunk()
	defer members.Release()
	for i := 0; i < len(chunks) && err == nil; i++ {
		members.Clear()
		if err = set.Load(ctx, chunks[i], members); err == nil {
			size += members.Count()
			members.Save(&batch.Write, l.Key(chunks[i]))
			err = batch.Pace(ctx)
		}
	}
	if err != nil {
		return 0, err
	}
	return size, batch.Flush(ctx)
}

// Read adds the members of stored chunks.
func (c *Chunk) Read(ctx context.Context, s store.Store, shard int, keys ...store.Key) error {
	return s.Read(ctx, shard, keys, func(i int, value []byte) error { return c.AddStored(keys[i], value) })
}

// Save makes a write put the chunk in place of what a key has.
func (c *Chunk) Save(w *store.Write, key store.Key) {
	if c.Count() == 0 {
		w.Add(store.Delete, key, nil)
	} else {
		w.Add(store.Put, key, c.encode())
	}
}

// Sorted is a set in memory, in order and with no repeats.
type Sorted []uint64

// Sort makes a set of ordinals, in their own memory.
func Sort(ordinals []uint64) Sorted {
	slices.Sort(ordinals)
	return slices.Compact(ordinals)
}

// Has reports whether an ordinal is a member.
func (s Sorted) Has(ordinal uint64) bool {
	_, has := slices.BinarySearch(s, ordinal)
	return has
}

func (s Sorted) from(chunk uint64) Sorted {
	start, _ := slices.BinarySearch(s, chunk<<ChunkBits)
	return s[start:]
}

// Chunks yields each chunk's number and members.
func (s Sorted) Chunks() iter.Seq2[uint64, Sorted] {
	return func(yield func(uint64, Sorted) bool) {
		for rest := s; len(rest) > 0; {
			chunk := rest[0] >> ChunkBits
			later := rest.from(chunk + 1)
			if !yield(chunk, rest[:len(rest)-len(later)]) {
				return
			}
			rest = later
		}
	}
}

// Find implements [Set].
func (s Sorted) Find(_ context.Context, from uint64, limit int) (chunks []uint64, _ error) {
	for chunk := range s.from(from).Chunks() {
		if chunks = append(chunks, chunk); len(chunks) == limit {
			break
		}
	}
	return chunks, nil
}

// Load implements [Set].
func (s Sorted) Load(_ context.Context, chunk uint64, into *Chunk) error {
	for _, ordinal := range s.from(chunk) {
		if ordinal>>ChunkBits != chunk {
			break
		}
		into.Add(Offset(ordinal))
	}
	return nil
}

// Append appends each ordinal less the one before, as a uvarint.
func (s Sorted) Append(dst []byte) []byte {
	var last uint64
	for _, ordinal := range s {
		dst, last = binary.AppendUvarint(dst, ordinal-last), ordinal
	}
	return dst
}

// ReadSorted undoes [Sorted.Append], to the end of a payload.
func ReadSorted(f *store.Fields) Sorted {
	s := make(Sorted, 0, len(f.Rest))
	for last := uint64(0); len(f.Rest) > 0; {
		last += f.Number()
		s = append(s, last)
	}
	return s
}
