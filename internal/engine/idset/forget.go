package idset

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"time"

	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/store"
)

// An erased id loses its text, but not its ordinal. A writer on another server may hold that ordinal and be about
// to store it, say on a blocklist. If the id then came back under a new one, it would be counted twice, or be
// texted. So the ordinal stays under a hash of the id, and an id that comes back gets it again:
//
//	"o" / packedErased | 16 bytes of the packed id's SHA-256   -> as for any id
//	"dictionary" / "erasures"                                  -> a number that each erasure changes
//
// Its place in its page holds packedErased alone. A process drops its cache when the number changes.
const packedErased = 2

var erasuresKey = store.Key{Group: counterKey.Group, Name: "erasures"}

// erasuresLease is how long the number is trusted on a remote store, where reading it for each call would be slow.
const erasuresLease = time.Second

func erasedName(name string) string {
	sum := sha256.Sum256([]byte(name))
	return string(append([]byte{packedErased}, sum[:16]...))
}

// refresh drops the cache if there has been an erasure, and returns the number, which is 0 if there never was one.
func (d *Dictionary) refresh(ctx context.Context) (int64, error) {
	asked := time.Now()
	d.caching.Lock()
	erasures, isTrusted := d.erasures, d.store.Info().Remote && asked.Before(d.trustedUntil)
	d.caching.Unlock()
	if isTrusted {
		return erasures, nil
	}
	value, err := store.ReadOne(ctx, d.store, 0, erasuresKey)
	if err == nil {
		erasures, err = catalog.Decode[int64](erasuresKey, value, store.TagSettings)
	}
	if err != nil {
		return 0, err
	}
	d.caching.Lock()
	defer d.caching.Unlock()
	if erasures != d.erasures {
		d.erasures, d.recent, d.older, d.recentBytes = erasures, map[string]uint64{}, nil, 0
	}
	d.trustedUntil = asked.Add(erasuresLease)
	return erasures, nil
}

// findErased puts in found the ordinals of those names that were erased, and with revive gives them their text
// again. It returns the other names.
func (d *Dictionary) findErased(ctx context.Context, names []string, found map[string]uint64, revive bool) (missing []string, err error) {
	hashed, erased := make([]string, len(names)), map[string]uint64{}
	for i, name := range names {
		hashed[i] = erasedName(name)
	}
	_, err = d.read(ctx, hashed, erased)
	for i := 0; i < len(names) && err == nil; i++ {
		ordinal, wasErased := erased[hashed[i]]
		if !wasErased {
			missing = append(missing, names[i])
			continue
		}
		found[names[i]] = ordinal
		if !revive {
			continue
		}
		if err = d.rename(ctx, ordinal, names[i]); err == nil {
			err = d.setOrdinal(ctx, store.Put, names[i], encodeOrdinal(names[i], ordinal))
		}
	}
	return missing, err
}

func (d *Dictionary) setOrdinal(ctx context.Context, action store.Action, name string, value []byte) error {
	w := store.Write{Lazy: d.store.Info().Shards == 1, Frees: true}
	w.Add(action, store.Key{Group: ordinalGroup, Name: name}, value)
	return d.store.Write(ctx, d.store.Info().ShardOf(name), &w)
}

// rename changes what a page has for an ordinal.
func (d *Dictionary) rename(ctx context.Context, ordinal uint64, name string) error {
	shard := pageShard(d.store.Info(), ordinal)
	r := store.Range{Group: idGroup, From: pageKey(ordinal &^ (pageIDs - 1)).Name, To: pageKey(ordinal + 1).Name, Reverse: true, Limit: 1}
	return store.Retry(ctx, func() error {
		w := store.Write{Lazy: d.store.Info().Shards == 1, Frees: true}
		err := d.store.List(ctx, shard, r, func(first, value []byte) error {
			key := pageKey(binary.BigEndian.Uint64(first))
			payload, err := store.Payload(key, value, store.TagIDs)
			if err != nil {
				return err
			}
			f := store.Fields{Rest: payload}
			for range ordinal - binary.BigEndian.Uint64(first) {
				f.Text()
			}
			before := slices.Clone(payload[:len(payload)-len(f.Rest)])
			f.Text()
			w.Expect(key, slices.Clone(value))
			w.Add(store.Put, key, store.AppendFrame(nil, store.TagIDs, append(store.AppendText(before, name), f.Rest...)))
			return f.Err(key)
		})
		if err != nil {
			return err
		}
		return d.store.Write(ctx, shard, &w)
	})
}

// Forget takes the text of some ids out of the dictionary, but for those whose ordinals are held. It is safe to repeat.
func (d *Dictionary) Forget(ctx context.Context, ids [][]byte, held map[uint64]bool) error {
	var names []string
	for _, id := range ids {
		if _, isNatural := naturalOrdinal(id); !isNatural {
			names = append(names, packID(id))
		}
	}
	if len(names) == 0 {
		return nil
	}
	found := map[string]uint64{}
	if _, err := d.read(ctx, names, found); err != nil {
		return err
	}
	// The first announcement has every process look for hashes, and the second has it drop what it cached meanwhile.
	if err := d.announceErasure(ctx); err != nil {
		return err
	}
	for name, ordinal := range found {
		if held[ordinal] {
			continue
		}
		err := d.setOrdinal(ctx, store.Put, erasedName(name), encodeOrdinal(erasedName(name), ordinal))
		if err == nil {
			err = d.rename(ctx, ordinal, string([]byte{packedErased}))
		}
		if err == nil {
			err = d.setOrdinal(ctx, store.Delete, name, nil)
		}
		if err != nil {
			return err
		}
	}
	return d.announceErasure(ctx)
}

// announceErasure returns once no process trusts the old number.
func (d *Dictionary) announceErasure(ctx context.Context) error {
	w := store.Write{Frees: true}
	w.Add(store.Put, erasuresKey, catalog.Encode(store.TagSettings, int64(binary.BigEndian.Uint64([]byte(catalog.RandomID()))|1)))
	if err := d.store.Write(ctx, 0, &w); err != nil || !d.store.Info().Remote {
		return err
	}
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(erasuresLease):
		return nil
	}
}
