package idset

import (
	"context"
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/uniques-dev/uniques/internal/store"
)

// The dictionary is stored as:
//
//	"o" / packed id     -> TagOrdinal | place (uvarint) | 2 bytes of the CRC of the name and all that
//	"i" / ordinal (8)   -> a TagIDs frame: for it and the next ordinals, length (uvarint) | packed id
//	"dictionary" / ""   -> a TagCounter frame: the places given out (uvarint)
//
// The first kind has no frame, since there is one for each id.
const ordinalGroup, idGroup = "o", "i"

var counterKey = store.Key{Group: "dictionary"}

const (
	// blockOrdinals are reserved at a time, and their pages share a shard.
	blockOrdinals = 4096
	pageIDs       = 128
	cacheBytes    = 24 << 20 // for each of two generations
	entryBytes    = 64       // of a map, beside the id
)

// Dictionary gives each id one ordinal, for good. It is safe for concurrent use, and beside other processes.
type Dictionary struct {
	store store.Store

	adding    sync.Mutex
	next, end uint64 // this process's reserved ordinals

	caching       sync.Mutex
	recent, older map[string]uint64
	recentBytes   int
	erasures      int64 // see forget.go
	trustedUntil  time.Time
}

// NewDictionary returns the dictionary of a store.
func NewDictionary(s store.Store) *Dictionary {
	return &Dictionary{store: s, recent: map[string]uint64{}}
}

// Unknown is what FindAll gives for an id that has no ordinal. It is in no set.
const Unknown = math.MaxUint64

// Find returns an id's ordinal, if it has one. It never adds to the dictionary.
func (d *Dictionary) Find(ctx context.Context, id []byte) (ordinal uint64, ok bool, err error) {
	ordinals, err := d.FindAll(ctx, [][]byte{id})
	if err != nil {
		return 0, false, err
	}
	return ordinals[0], ordinals[0] != Unknown, nil
}

// FindAll is Find for many ids.
func (d *Dictionary) FindAll(ctx context.Context, ids [][]byte) ([]uint64, error) {
	return d.lookUp(ctx, ids, false)
}

// Ordinals returns the ordinal of each id that is not nil, and gives one to those that have none.
func (d *Dictionary) Ordinals(ctx context.Context, ids [][]byte) ([]uint64, error) {
	return d.lookUp(ctx, ids, true)
}

func (d *Dictionary) lookUp(ctx context.Context, ids [][]byte, add bool) ([]uint64, error) {
	ordinals, packed := make([]uint64, len(ids)), map[int]string{}
	wanted := map[string]uint64{}
	var erasures int64
	if slices.ContainsFunc(ids, needsDictionary) {
		var err error
		if erasures, err = d.refresh(ctx); err != nil {
			return nil, err
		}
	}
	d.caching.Lock()
	for i, id := range ids {
		var ok bool
		ordinals[i], ok = naturalOrdinal(id)
		if ok || id == nil {
			continue
		}
		name := packID(id)
		ordinals[i], ok = d.recent[name]
		if ok {
			continue
		}
		ordinals[i], ok = d.older[name]
		if ok {
			d.remember(name, ordinals[i])
			continue
		}
		packed[i], wanted[name] = name, Unknown
	}
	d.caching.Unlock()
	if len(wanted) == 0 {
		return ordinals, nil
	}
	// In order, a store finds neighbours without starting its search again.
	missing, err := d.read(ctx, slices.Sorted(maps.Keys(wanted)), wanted)
	var uncached map[string]bool // erased ids that have not got their text back
	if err == nil && len(missing) > 0 && erasures != 0 {
		uncached = map[string]bool{}
		for _, name := range missing {
			uncached[name] = !add
		}
		missing, err = d.findErased(ctx, missing, wanted, add)
	}
	if err == nil && len(missing) > 0 && add {
		err = d.add(ctx, missing, wanted)
	}
	if err != nil {
		return nil, err
	}
	d.caching.Lock()
	defer d.caching.Unlock()
	for i, name := range packed {
		ordinals[i] = wanted[name]
		if ordinals[i] != Unknown && !uncached[name] && erasures == d.erasures {
			d.remember(name, ordinals[i])
		}
	}
	return ordinals, nil
}

func needsDictionary(id []byte) bool {
	_, isNatural := naturalOrdinal(id)
	return id != nil && !isNatural
}

func (d *Dictionary) remember(name string, ordinal uint64) {
	d.recentBytes += len(name) + entryBytes
	if d.recentBytes > cacheBytes {
		d.older, d.recent, d.recentBytes = d.recent, map[string]uint64{}, 0
	}
	d.recent[name] = ordinal
}

func (d *Dictionary) byShard(names []string) map[int][]store.Key {
	keys := map[int][]store.Key{}
	for _, name := range names {
		shard := d.store.Info().ShardOf(name)
		keys[shard] = append(keys[shard], store.Key{Group: ordinalGroup, Name: name})
	}
	return keys
}

func encodeOrdinal(name string, ordinal uint64) []byte {
	text := binary.AppendUvarint(append([]byte(name), byte(store.TagOrdinal)), ordinal-firstDictionary)
	return binary.LittleEndian.AppendUint16(text[len(name):], uint16(store.Checksum(text)))
}

// read puts the ordinals that are stored in found, and returns the names that have none.
func (d *Dictionary) read(ctx context.Context, names []string, found map[string]uint64) (missing []string, err error) {
	for shard, keys := range d.byShard(names) {
		present := make([]bool, len(keys))
		err := d.store.Read(ctx, shard, keys, func(i int, value []byte) error {
			place, _ := binary.Uvarint(value[1:])
			if !slices.Equal(value, encodeOrdinal(keys[i].Name, firstDictionary+place)) {
				return store.Damaged(keys[i], store.ErrPayload)
			}
			found[keys[i].Name], present[i] = firstDictionary+place, true
			return nil
		})
		if err != nil {
			return nil, err
		}
		for i, key := range keys {
			if !present[i] {
				missing = append(missing, key.Name)
			}
		}
	}
	return missing, nil
}

// add writes ordinal -> id first, so that any ordinal in a set can be named. It
// then writes id -> ordinal where there is none. The loser of a race takes the winner's.
func (d *Dictionary) add(ctx context.Context, names []string, found map[string]uint64) error {
	// On one shard, the write of the set that follows stores these for good too.
	lazy := d.store.Info().Shards == 1
	if err := d.writePages(ctx, names, found, lazy); err != nil {
		return err
	}
	return store.Retry(ctx, func() error {
		for shard, keys := range d.byShard(names) {
			w := store.Write{Lazy: lazy}
			for _, key := range keys {
				w.Expect(key, nil)
				w.Add(store.Put, key, encodeOrdinal(key.Name, found[key.Name]))
			}
			err := d.store.Write(ctx, shard, &w)
			if store.IsGuardError(err) {
				var readErr error
				if names, readErr = d.read(ctx, names, found); readErr != nil {
					return readErr
				}
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// DictionaryShard returns the shard of a key of the dictionary, or false for any other key.
func DictionaryShard(info store.Info, key store.Key) (shard int, ok bool) {
	switch {
	case key.Group == ordinalGroup:
		return info.ShardOf(key.Name), true
	case key.Group == idGroup && len(key.Name) == 8:
		return pageShard(info, binary.BigEndian.Uint64([]byte(key.Name))), true
	}
	return 0, key == counterKey || key == erasuresKey
}

// DictionaryGroups returns the dictionary's groups.
func DictionaryGroups() []string { return []string{ordinalGroup, idGroup, counterKey.Group} }
