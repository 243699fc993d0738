package idset

import (
	"context"

	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/store"
)

// Local is a set that has a group to itself in one shard, so that one write can change many of its chunks.
type Local struct {
	Store store.Store
	Shard int
	Group string
}

// Key returns where a chunk is stored.
func (l Local) Key(chunk uint64) store.Key {
	return store.Key{Group: l.Group, Name: catalog.ChunkName(chunk)}
}

// Find implements [Set].
func (l Local) Find(ctx context.Context, from uint64, limit int) (chunks []uint64, err error) {
	visit := func(name, _ []byte) error {
		if len(name) != catalog.ChunkNameBytes {
			return store.Damaged(store.Key{Group: l.Group, Name: string(name)}, store.ErrPayload)
		}
		chunks = append(chunks, catalog.ChunkOf(string(name)))
		return nil
	}
	r := store.Range{Group: l.Group, From: catalog.ChunkName(from), Limit: limit, NamesOnly: true}
	if limit == 0 {
		err = store.Walk(ctx, l.Store, l.Shard, r, visit)
	} else {
		err = l.Store.List(ctx, l.Shard, r, visit)
	}
	return chunks, err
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
			err = batch.FlushIfFull(ctx)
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
