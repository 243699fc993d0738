package idset

import (
	"bytes"
	"context"
	"sync"
	"time"

	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/store"
)

const (
	cacheBytes = 24 << 20 // for each of two generations
	entryBytes = 64       // of a map, beside the id
	// versionLease is how long the version is trusted on a remote store, where reading it for each call would be slow.
	versionLease = time.Second
)

// version is how a process tells all others to drop their caches. It is JSON in a TagSettings frame.
type version struct {
	Number int64 `json:"number"`
	// ErasedAt is the Unix time of the last erasure. It is 0 while no id is kept under its hash.
	ErasedAt int64 `json:"erased_at,omitempty"`
}

var versionKey = store.Key{Group: stateGroup, Name: "version"}

// cache has the ordinals of the packed ids that were used lately, under one version.
type cache struct {
	sync.Mutex
	recent, older map[string]uint64
	recentBytes   int

	version      version
	stored       []byte // the version's value
	trustedUntil time.Time
}

// get returns Unknown for a name that is not there.
func (c *cache) get(name string) uint64 {
	if ordinal, ok := c.recent[name]; ok {
		return ordinal
	}
	ordinal, ok := c.older[name]
	if !ok {
		return Unknown
	}
	c.set(name, ordinal)
	return ordinal
}

func (c *cache) set(name string, ordinal uint64) {
	c.recentBytes += len(name) + entryBytes
	if c.recent == nil || c.recentBytes > cacheBytes {
		c.older, c.recent, c.recentBytes = c.recent, map[string]uint64{}, 0
	}
	c.recent[name] = ordinal
}

// currentVersion drops the cache if the version has changed.
func (d *Dictionary) currentVersion(ctx context.Context) (version, error) {
	asked, c := time.Now(), &d.cache
	c.Lock()
	known, isTrusted := c.version, d.Info.Remote && asked.Before(c.trustedUntil)
	c.Unlock()
	if isTrusted {
		return known, nil
	}
	stored, err := store.ReadOne(ctx, d.Store, 0, versionKey)
	if err != nil {
		return known, err
	}
	c.Lock()
	defer c.Unlock()
	if !bytes.Equal(stored, c.stored) {
		changed, err := catalog.Decode[version](versionKey, stored, store.TagSettings)
		if err != nil {
			return known, err
		}
		c.version, c.stored, c.recent, c.older, c.recentBytes = changed, stored, nil, nil, 0
	}
	c.trustedUntil = asked.Add(versionLease)
	return c.version, nil
}

// newVersion stores a new version, as change leaves it, and returns once no process trusts the old one.
func (d *Dictionary) newVersion(ctx context.Context, change func(*version)) error {
	err := store.Retry(ctx, func() error {
		stored, err := store.ReadOne(ctx, d.Store, 0, versionKey)
		if err != nil {
			return err
		}
		next, err := catalog.Decode[version](versionKey, stored, store.TagSettings)
		if err != nil {
			return err
		}
		next.Number++
		change(&next)
		w := store.Write{Frees: true}
		w.Expect(versionKey, stored)
		w.Add(store.Put, versionKey, catalog.Encode(store.TagSettings, next))
		return d.Store.Write(ctx, 0, &w)
	})
	if err != nil || !d.Info.Remote {
		return err
	}
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(versionLease):
		return nil
	}
}
