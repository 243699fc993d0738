package redisstore

import (
	"context"

	"github.com/uniques-dev/uniques/internal/store"
)

// Groups returns the groups that have a key in a shard. It reads one key of each.
func (s *Store) Groups(ctx context.Context, shard int) (groups []string, err error) {
	for from, more := "-", true; more && err == nil; {
		more = false
		err = s.walk(ctx, &s.shards[shard], "ZRANGEBYLEX", from, "+", 1, func(entry string, _ []byte) error {
			key, err := keyOf(entry)
			groups, from, more = append(groups, key.Group), "["+store.Successor(entryOf(store.Key{Group: key.Group})), true
			return err
		})
	}
	return groups, err
}
