package idset

import (
	"context"
	"crypto/sha256"
	"maps"
	"slices"

	"github.com/uniques-dev/uniques/internal/store"
)

// An erased id loses its text at once, but not its ordinal. A writer on another server may hold that ordinal and be
// about to store it, say on a blocklist. If the id then came back under a new one, it would be counted twice, or be
// texted. So the entry moves to a hash of the id, and an id that comes back gets its ordinal again:
//
//	"o" / packedErased | 16 bytes of the packed id's SHA-256
//
// Its place in its page holds packedErased alone. A collection removes both, as it does any id that is not in use.
const packedErased = 2

func erasedName(name string) string {
	sum := sha256.Sum256([]byte(name))
	return string(append([]byte{packedErased}, sum[:16]...))
}

// findErased notes the ordinals of those names that were erased, and returns the other names. An id whose ordinal
// is going to be stored gets its text again.
func (d *Dictionary) findErased(ctx context.Context, s *search, names []string) (missing []string, err error) {
	hashed, erased := make([]string, len(names)), newSearch(s.toStore)
	for i, name := range names {
		hashed[i] = erasedName(name)
	}
	lacking, err := d.read(ctx, erased, hashed)
	for _, name := range lacking {
		delete(erased.found, name)
	}
	for i := 0; i < len(names) && err == nil; i++ {
		ordinal, wasErased := erased.found[hashed[i]]
		switch {
		case !wasErased:
			missing = append(missing, names[i])
		case s.toStore:
			s.found[names[i]] = ordinal
			err = d.revive(ctx, names[i], ordinal)
		default:
			s.found[names[i]], s.leaving[names[i]] = ordinal, true
		}
	}
	return missing, err
}

func (d *Dictionary) revive(ctx context.Context, name string, ordinal uint64) error {
	err := d.editPages(ctx, ordinal, ordinal+1, func(uint64, []byte) []byte { return []byte(name) })
	if err != nil {
		return err
	}
	w := store.Write{Lazy: d.isLazy()}
	w.Add(store.Put, store.Key{Group: ordinalGroup, Name: name}, entry{ordinal: ordinal}.encode(name))
	return d.Store.Write(ctx, d.Info.ShardOf(name), &w)
}

// Forget takes the text of some ids out of the dictionary, but for those whose ordinals are held. It is safe to repeat.
func (d *Dictionary) Forget(ctx context.Context, ids [][]byte, held map[uint64]bool) error {
	var names []string
	for _, id := range ids {
		if _, isNatural := naturalOrdinal(id); !isNatural {
			names = append(names, packID(id))
		}
	}
	// The entries must stay until they have moved, so a collection may not remove them meanwhile.
	s := newSearch(true)
	missing, err := d.read(ctx, s, slices.Compact(slices.Sorted(slices.Values(names))))
	for _, name := range missing {
		delete(s.found, name)
	}
	maps.DeleteFunc(s.found, func(_ string, ordinal uint64) bool { return held[ordinal] })
	if err != nil || len(names) == 0 {
		return err
	}
	if len(s.found) > 0 {
		if err := d.moveToHashes(ctx, s.found); err != nil {
			return err
		}
	}
	// Each process drops what it has cached meanwhile.
	return d.newVersion(ctx, func(*version) {})
}

func (d *Dictionary) moveToHashes(ctx context.Context, ordinals map[string]uint64) error {
	// From here on, every process looks for hashes too.
	if err := d.newVersion(ctx, func(v *version) { v.ErasedAt = d.Now().Unix() }); err != nil {
		return err
	}
	hashes, texts := make([]store.Write, d.Info.Shards), make([]store.Write, d.Info.Shards)
	for name, ordinal := range ordinals {
		hash := erasedName(name)
		hashes[d.Info.ShardOf(hash)].Add(store.Put, store.Key{Group: ordinalGroup, Name: hash}, entry{ordinal: ordinal}.encode(hash))
		texts[d.Info.ShardOf(name)].Add(store.Delete, store.Key{Group: ordinalGroup, Name: name}, nil)
	}
	if err := d.writeEach(ctx, hashes); err != nil {
		return err
	}
	// All pages are read, since the loser of a race to add an id has left its text in a page too.
	err := d.editPages(ctx, firstDictionary, Unknown, func(_ uint64, name []byte) []byte {
		if _, isErased := ordinals[string(name)]; isErased {
			return []byte{packedErased}
		}
		return name
	})
	if err != nil {
		return err
	}
	return d.writeEach(ctx, texts)
}

// writeEach makes a write that gives space back in each shard.
func (d *Dictionary) writeEach(ctx context.Context, byShard []store.Write) (err error) {
	for shard := 0; shard < len(byShard) && err == nil; shard++ {
		byShard[shard].Frees = true
		err = d.Store.Write(ctx, shard, &byShard[shard])
	}
	return err
}
