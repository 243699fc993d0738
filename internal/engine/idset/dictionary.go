package idset

import (
	"context"
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/store"
)

// The dictionary is stored as:
//
//	"o" / packed id     -> an [entry]
//	"i" / ordinal (8)   -> a page, which is a TagIDs frame: for it and the next ordinals, length (uvarint) | packed id
//	"dictionary" / ""   -> a TagCounter frame: the places given out (uvarint)
//
// The last group also has the keys of cache.go and collect.go. A place in a page is empty once its id has been removed.
const ordinalGroup, idGroup, stateGroup = "o", "i", "dictionary"

var counterKey = store.Key{Group: stateGroup}

const (
	// blockOrdinals are reserved at a time, and their pages share a shard.
	blockOrdinals = 4096
	pageIDs       = 128
)

// Dictionary gives each id one ordinal, for as long as anything stored refers to it. No ordinal is given twice.
// It is safe for concurrent use, and beside other processes.
type Dictionary struct {
	*catalog.Catalog
	cache cache

	adding    sync.Mutex
	next, end uint64 // this process's reserved ordinals
}

// NewDictionary returns the dictionary of a catalog's store.
func NewDictionary(c *catalog.Catalog) *Dictionary { return &Dictionary{Catalog: c} }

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
// They must be stored within [MaxHold], or under [Dictionary.Hold].
func (d *Dictionary) Ordinals(ctx context.Context, ids [][]byte) ([]uint64, error) {
	return d.lookUp(ctx, ids, true)
}

// search is one look for some packed ids in the store.
type search struct {
	// toStore is set if the ordinals are going to be stored, so that their entries must stay.
	toStore bool
	found   map[string]uint64
	// leaving has the names whose entries are marked as unused or erased. They must not be cached.
	leaving map[string]bool
}

func newSearch(toStore bool) *search {
	return &search{toStore: toStore, found: map[string]uint64{}, leaving: map[string]bool{}}
}

func (d *Dictionary) lookUp(ctx context.Context, ids [][]byte, add bool) ([]uint64, error) {
	ordinals, names := make([]uint64, len(ids)), map[int]string{}
	var others []int
	for i, id := range ids {
		var isNatural bool
		ordinals[i], isNatural = naturalOrdinal(id)
		if !isNatural && id != nil {
			others = append(others, i)
		}
	}
	if len(others) == 0 {
		return ordinals, nil
	}
	v, err := d.currentVersion(ctx)
	if err != nil {
		return nil, err
	}
	s := newSearch(add)
	d.cache.Lock()
	for _, i := range others {
		name := packID(ids[i])
		ordinals[i] = d.cache.get(name)
		if ordinals[i] == Unknown {
			names[i], s.found[name] = name, Unknown
		}
	}
	d.cache.Unlock()
	if len(names) == 0 {
		return ordinals, nil
	}
	// In order, a store finds neighbours without starting its search again.
	missing, err := d.read(ctx, s, slices.Sorted(maps.Keys(s.found)))
	if err == nil && len(missing) > 0 && v.ErasedAt != 0 {
		missing, err = d.findErased(ctx, s, missing)
	}
	if err == nil && len(missing) > 0 && add {
		err = d.add(ctx, s, missing)
	}
	if err != nil {
		return nil, err
	}
	d.cache.Lock()
	defer d.cache.Unlock()
	for i, name := range names {
		ordinals[i] = s.found[name]
		if ordinals[i] != Unknown && !s.leaving[name] && v == d.cache.version {
			d.cache.set(name, ordinals[i])
		}
	}
	return ordinals, nil
}

func (d *Dictionary) byShard(names []string) map[int][]store.Key {
	keys := map[int][]store.Key{}
	for _, name := range names {
		shard := d.Info.ShardOf(name)
		keys[shard] = append(keys[shard], store.Key{Group: ordinalGroup, Name: name})
	}
	return keys
}

// entry is what is stored under an id. There is one for each, so it has no frame:
//
//	TagOrdinal | place (uvarint) | unusedIn, if any | 2 bytes of the CRC of the name and all that
type entry struct {
	ordinal uint64
	// unusedIn names the collection that has found nothing to refer to the ordinal. See collect.go.
	unusedIn string
}

func (e entry) encode(name string) []byte {
	text := binary.AppendUvarint(append([]byte(name), byte(store.TagOrdinal)), e.ordinal-firstDictionary)
	text = append(text, e.unusedIn...)
	return binary.LittleEndian.AppendUint16(text[len(name):], uint16(store.Checksum(text)))
}

func decodeEntry(key store.Key, value []byte) (entry, error) {
	f := store.Fields{Rest: value}
	f.Bytes(1)
	e := entry{ordinal: firstDictionary + f.Number()}
	e.unusedIn = string(f.Rest[:max(len(f.Rest)-2, 0)])
	if !slices.Equal(value, e.encode(key.Name)) {
		return e, store.Damaged(key, store.ErrPayload)
	}
	return e, nil
}

// isLazy reports whether the dictionary's writes need not wait for a sync. On one shard, the write of the set that follows stores them for good too.
func (d *Dictionary) isLazy() bool { return d.Info.Shards == 1 && !d.Info.Resends }

// read notes the ordinals that are stored, and returns the names that have none, in order.
func (d *Dictionary) read(ctx context.Context, s *search, names []string) (missing []string, err error) {
	for shard, keys := range d.byShard(names) {
		var present []bool
		err := store.Retry(ctx, func() (err error) {
			present, err = d.readShard(ctx, s, shard, keys)
			return err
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
	slices.Sort(missing) // so that new ids get their ordinals in the same order on every store
	return missing, nil
}

// readShard takes the mark off the entries that are marked as unused, if their ordinals are going to be stored.
func (d *Dictionary) readShard(ctx context.Context, s *search, shard int, keys []store.Key) (present []bool, err error) {
	present = make([]bool, len(keys))
	unmark := store.Write{Lazy: d.isLazy(), Frees: true}
	err = d.Store.Read(ctx, shard, keys, func(i int, value []byte) error {
		key := keys[i]
		e, err := decodeEntry(key, value)
		s.found[key.Name], present[i] = e.ordinal, true
		switch {
		case e.unusedIn == "":
		case s.toStore:
			unmark.Expect(key, slices.Clone(value))
			unmark.Add(store.Put, key, entry{ordinal: e.ordinal}.encode(key.Name))
		default:
			s.leaving[key.Name] = true
		}
		return err
	})
	if err != nil || len(unmark.Changes) == 0 {
		return present, err
	}
	return present, d.Store.Write(ctx, shard, &unmark)
}

// add writes ordinal -> id first, so that any ordinal in a set can be named. It
// then writes id -> ordinal where there is none. The loser of a race takes the winner's.
func (d *Dictionary) add(ctx context.Context, s *search, names []string) error {
	own, err := d.writePages(ctx, names)
	if err != nil {
		return err
	}
	return store.Retry(ctx, func() error {
		for shard, keys := range d.byShard(names) {
			w := store.Write{Lazy: d.isLazy()}
			for _, key := range keys {
				s.found[key.Name] = own[key.Name]
				w.Expect(key, nil)
				w.Add(store.Put, key, entry{ordinal: own[key.Name]}.encode(key.Name))
			}
			err := d.Store.Write(ctx, shard, &w)
			if store.IsGuardError(err) {
				var readErr error
				if names, readErr = d.read(ctx, s, names); readErr != nil {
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
	return 0, key.Group == stateGroup
}

// DictionaryGroups returns the dictionary's groups.
func DictionaryGroups() []string { return []string{ordinalGroup, idGroup, stateGroup} }

// IsDictionary reports whether a group is one of the dictionary's.
func IsDictionary(group string) bool {
	return group == ordinalGroup || group == idGroup || group == stateGroup
}
