package backup

import (
	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/engine/stream"
	"github.com/uniques-dev/uniques/internal/store"
)

// shardOf asks each feature where it keeps a key.
func shardOf(info store.Info, homes stream.Homes, key store.Key) (int, error) {
	if shard, ok := idset.DictionaryShard(info, key); ok {
		return shard, nil
	}
	if shard, ok := homes.ShardOf(info, key); ok {
		return shard, nil
	}
	if shard, ok := catalog.ShardOf(info, key); ok {
		return shard, nil
	}
	return 0, api.Errorf(api.ErrDamaged, "the key %.200s belongs to nothing that this release knows", key)
}
