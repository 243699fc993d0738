// Package backup copies a store to one file, and that file into a store of any kind and any number of shards.
// It works on keys and values, beside the engine rather than through it. All that it needs to know of
// the features is the shard of each key, which the catalog's key scheme gives.
package backup

import (
	"context"
	"io"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/store"
)

// Write copies a store to out as it was at one moment, while others may write to it. It leaves out the data of deleted
// resources, and the ids that nothing else refers to. After an error, what out has been given lacks its checksum, and so
// is never restored.
func Write(ctx context.Context, s store.Store, referrers idset.Referrers, out io.Writer, now time.Time) error {
	if err := CheckWhole(ctx, s); err != nil {
		return err
	}
	file, err := newFileWriter(out, now)
	if err != nil {
		return err
	}
	c := copier{file: file, info: s.Info(), referrers: referrers, used: idset.References{}}
	deleted := map[string]bool{}
	isLive := func(group string) bool {
		return !deleted[group] && !idset.IsDictionary(group) && group != takenKey.Group
	}
	err = s.Snapshot(ctx, catalog.FindDeleted(deleted), store.Pass{Wants: isLive, Visit: c.addData}, store.Pass{Wants: idset.IsDictionary, Visit: c.addIDs})
	if err != nil {
		return err
	}
	return file.finish()
}

type copier struct {
	file      *fileWriter
	info      store.Info
	referrers idset.Referrers
	used      idset.References
	// hasDamage means that some references could not be read, so every id must be kept.
	hasDamage bool
}

func (c *copier) addData(key store.Key, value []byte) error {
	addReferences := c.referrers.Of(key.Group)
	if addReferences != nil && addReferences(c.used, key, value) != nil {
		c.hasDamage = true
	}
	return c.add(key, value)
}

func (c *copier) addIDs(key store.Key, value []byte) error {
	if !c.hasDamage {
		value = c.used.ForBackup(key, value)
	}
	if value == nil {
		return nil
	}
	return c.add(key, value)
}

func (c *copier) add(key store.Key, value []byte) error {
	// A backup that could not be restored must fail now, and not when it is needed.
	if _, err := shardOf(c.info, key); err != nil {
		return err
	}
	return c.file.add(key, value)
}

func shardOf(info store.Info, key store.Key) (int, error) {
	shard, ok := idset.DictionaryShard(info, key)
	if !ok {
		shard, ok = catalog.ShardOf(info, key)
	}
	if !ok {
		return 0, api.Errorf(api.ErrDamaged, "the key %.200s belongs to nothing that this release knows", key)
	}
	return shard, nil
}
