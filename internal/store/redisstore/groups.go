package redisstore

import (
	"context"

	"github.com/uniques-dev/uniques/internal/store"
)

// Groups returns the groups that have a key in a shard. It reads one key of each.
func (s *Store) Groups(ctx context.Context, shard int) (groups []string, err error) {
	for left, more := everything, true; more && err == nil; {
		more = false
		err = s.walk(ctx, &s.shards[shard], left, 1, func(entry string, _ []byte) error {
			key, err := keyOf(entry)
			groups, left.low, more = append(groups, key.Group), store.Successor(entryOf(store.Key{Group: key.Group})), true
			return err
		})
	}
	return groups, err
}
