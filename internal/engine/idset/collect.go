package idset

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/store"
)

// A collection removes the ids that nothing refers to. A writer on any server may have looked one of them up, and be
// about to store its ordinal. So a collection has two steps, with a wait between them that outlasts such writers:
//
//  1. It reads all references at one moment, marks the entries of the other ids as unused, and has every cache dropped.
//     From then on, a writer that wants one of those ordinals takes the mark off first.
//  2. It reads all references again. It deletes the entries that have none and still have its mark, each by a write
//     that is guarded on the mark. Then it empties their places in the pages.
//
// Any process may take either step, and a step that is cut short is taken again. An id that comes back gets a new ordinal.
type collection struct {
	// NextAt is the Unix time of the next step. Whoever takes a step moves it first, which keeps others from doing the same work.
	NextAt int64 `json:"next_at"`
	Tries  int   `json:"tries,omitempty"` // at that step

	// These are what the first step leaves for the second.
	Mark     []byte            `json:"mark,omitempty"`
	MarkedAt int64             `json:"marked_at,omitempty"`
	Unused   map[uint64][]byte `json:"unused,omitempty"` // stored chunks, by their numbers
	HasMore  bool              `json:"has_more,omitempty"`
}

var collectionKey = store.Key{Group: stateGroup, Name: "collection"}

const (
	// MaxHold is how long a writer may take from looking ordinals up to starting the write that stores them.
	MaxHold = 3 * time.Minute
	// markedWait leaves that write its time too, and lets reads name the ordinals that they have found.
	markedWait = catalog.ReadersGrace

	// Between collections lies a hundred times what a step takes, within these bounds.
	minPause, maxPause = 10 * time.Minute, 24 * time.Hour
	// maxUnusedBytes bounds what the first step stores. A bit for each ordinal is the most that it takes.
	maxUnusedBytes = 4 << 20
)

// Collect takes the next step of a collection, if one is due.
func (d *Dictionary) Collect(ctx context.Context, referrers Referrers) error {
	values, err := store.ReadAll(ctx, d.Store, 0, counterKey, collectionKey)
	if err != nil || values[0] == nil {
		return err
	}
	c := collector{Dictionary: d, ctx: ctx, referrers: referrers, stored: values[1]}
	state, err := catalog.Decode[collection](collectionKey, c.stored, store.TagSettings)
	switch {
	case c.stored == nil || err != nil: // nothing is lost with a damaged one
		err = c.save(collection{}, minPause)
	case d.Now().Unix() >= state.NextAt:
		err = c.step(state)
	}
	if store.IsGuardError(err) { // another process has taken over
		return nil
	}
	return err
}

type collector struct {
	*Dictionary
	ctx       context.Context
	referrers Referrers
	stored    []byte // the collection's value
}

func (c *collector) save(state collection, pause time.Duration) error {
	state.NextAt = c.Now().Add(min(pause, maxPause)).Unix()
	next := catalog.Encode(store.TagSettings, state)
	w := store.Write{Frees: true}
	w.Expect(collectionKey, c.stored)
	w.Add(store.Put, collectionKey, next)
	c.stored = next
	return c.Commit(c.ctx, 0, &w)
}

func (c *collector) step(state collection) error {
	if isHeld, err := c.isHeldSince(state.MarkedAt); err != nil || isHeld {
		return err
	}
	began := time.Now()
	state.Tries++
	if err := c.save(state, minPause<<min(state.Tries-1, 10)); err != nil {
		return err
	}
	var next collection
	var err error
	if state.Mark == nil {
		next, err = c.markUnused()
	} else {
		err = c.removeUnused(state)
	}
	switch {
	case err != nil:
		return err
	case next.Mark != nil:
		return c.save(next, markedWait)
	case state.HasMore:
		return c.save(next, 0)
	}
	return c.save(next, max(minPause, 100*time.Since(began)))
}

// findUnused returns the ordinals that the pages have, and that nothing refers to.
func (c *collector) findUnused() (References, error) {
	unused, used := References{}, References{}
	err := c.Store.Snapshot(c.ctx, store.Pass{
		Wants: func(group string) bool { return group == idGroup || c.referrers.Of(group) != nil },
		Visit: func(key store.Key, value []byte) error {
			if key.Group != idGroup {
				return c.referrers.Of(key.Group)(used, key, value)
			}
			return eachInPage(key, value, func(ordinal uint64, name []byte) {
				if len(name) > 0 {
					unused.Add(ordinal)
				}
			})
		},
	})
	unused.remove(used)
	return unused, err
}

func (c *collector) markUnused() (next collection, err error) {
	unused, err := c.findUnused()
	if err != nil || len(unused) == 0 {
		return next, err
	}
	next = collection{Mark: []byte(catalog.RandomID()), Unused: map[uint64][]byte{}}
	bytes := 0
	for _, number := range slices.Sorted(maps.Keys(unused)) {
		if bytes >= maxUnusedBytes {
			next.HasMore = true
			delete(unused, number)
			continue
		}
		next.Unused[number] = unused[number].encode()
		bytes += len(next.Unused[number])
	}
	err = c.editEntries(store.Range{}, func(key store.Key, e entry) []byte {
		if unused.has(e.ordinal) {
			e.unusedIn = string(next.Mark)
		}
		return e.encode(key.Name)
	})
	if err == nil {
		err = c.newVersion(c.ctx, func(*version) {})
	}
	next.MarkedAt = c.Now().Unix()
	return next, err
}

func (c *collector) removeUnused(state collection) error {
	stillUnused, err := c.findUnused()
	unused, inUse := References{}, References{}
	for number, value := range state.Unused {
		if stillUnused[number] != nil && err == nil {
			err = unused.AddStored(collectionKey, number, value)
			unused[number].and(stillUnused[number], false)
		}
	}
	hasHashes := false
	remove := func(key store.Key, e entry) []byte {
		if unused.has(e.ordinal) && e.unusedIn == string(state.Mark) {
			return nil
		}
		if unused.has(e.ordinal) {
			inUse.Add(e.ordinal)
		}
		hasHashes = hasHashes || key.Name[0] == packedErased
		return entry{ordinal: e.ordinal}.encode(key.Name)
	}
	// An erasure stores a hash before it deletes the text. So in this order, one of the two is seen.
	firstHash := string([]byte{packedErased})
	for _, r := range []store.Range{{To: firstHash}, {From: firstHash}} {
		if err == nil {
			err = c.editEntries(r, remove)
		}
	}
	unused.remove(inUse)
	for number := range unused {
		if err == nil {
			err = c.editPages(c.ctx, number<<ChunkBits, (number+1)<<ChunkBits, func(ordinal uint64, name []byte) []byte {
				if unused.has(ordinal) {
					return nil
				}
				return name
			})
		}
	}
	if err != nil || hasHashes {
		return err
	}
	return c.stopLookingForHashes(state.MarkedAt)
}

// editEntries replaces each entry of a range with what edit returns, or for nil deletes it.
func (c *collector) editEntries(r store.Range, edit func(store.Key, entry) []byte) (err error) {
	r.Group = ordinalGroup
	for shard := 0; shard < c.Info.Shards && err == nil; shard++ {
		err = c.editRange(c.ctx, shard, r, func(key store.Key, value []byte) ([]byte, error) {
			e, err := decodeEntry(key, value)
			if err != nil {
				return nil, err
			}
			return edit(key, e), nil
		})
	}
	return err
}

// stopLookingForHashes spares each new id a second look-up, unless there has been an erasure since a time.
func (c *collector) stopLookingForHashes(since int64) error {
	isOld := func(v version) bool { return v.ErasedAt != 0 && v.ErasedAt <= since }
	current, err := c.currentVersion(c.ctx)
	if err != nil || !isOld(current) {
		return err
	}
	return c.newVersion(c.ctx, func(v *version) {
		if isOld(*v) {
			v.ErasedAt = 0
		}
	})
}

// A hold is a key that has the Unix time at which a long write began, under this and a random name.
const holdPrefix = "hold "

// maxLongHold is less than a stage is left alone, so a list's change ends before any part of it is swept.
const maxLongHold = catalog.MaxStaging - 10*time.Minute

// Hold is for a writer that may need longer than [MaxHold], such as an upload. The ordinals that it looks up under
// the returned context stay in the dictionary until it calls release.
func (d *Dictionary) Hold(ctx context.Context) (_ context.Context, release func(), err error) {
	key := store.Key{Group: stateGroup, Name: holdPrefix + catalog.RandomID()}
	w := store.Write{Lazy: d.isLazy()}
	w.Add(store.Put, key, catalog.Encode(store.TagSettings, d.Now().Unix()))
	held, cancel := context.WithTimeoutCause(ctx, maxLongHold, api.Invalid("the file took over %v to arrive; send it in parts", maxLongHold))
	release = func() {
		cancel()
		last, end := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer end()
		w := store.Write{Lazy: true, Frees: true}
		w.Add(store.Delete, key, nil)
		_ = d.Store.Write(last, 0, &w) // if this fails, it expires
	}
	return held, release, d.Store.Write(ctx, 0, &w)
}

// isHeldSince reports whether a long write that began by a time goes on. It deletes the holds that have expired.
func (c *collector) isHeldSince(by int64) (isHeld bool, err error) {
	const clockSeconds = 60 // that another server's may be ahead
	err = c.editRange(c.ctx, 0, store.Prefixed(stateGroup, holdPrefix), func(key store.Key, value []byte) ([]byte, error) {
		began, err := catalog.Decode[int64](key, value, store.TagSettings)
		if c.Now().Sub(time.Unix(began, 0)) > catalog.MaxStaging {
			return nil, err
		}
		isHeld = isHeld || began <= by+clockSeconds
		return value, err
	})
	return isHeld, err
}
