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

// Write copies a store to out as it was at one moment, while others may write to it. After an error, what
// out has been given lacks its checksum, and so is never restored.
func Write(ctx context.Context, s store.Store, out io.Writer, now time.Time) error {
	if err := CheckWhole(ctx, s); err != nil {
		return err
	}
	file, err := newFileWriter(out, now)
	if err != nil {
		return err
	}
	info := s.Info()
	add := func(key store.Key, value []byte) error {
		if key == takenKey {
			return nil
		}
		// A backup that could not be restored must fail now, and not when it is needed.
		if _, err := shardOf(info, key); err != nil {
			return err
		}
		return file.add(key, value)
	}
	if err := s.Snapshot(ctx, add); err != nil {
		return err
	}
	return file.finish()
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
