package catalog

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/internal/store"
)

// Composite is a family of keys that are written together with their parts, and mean nothing without them. A backup
// of a running store copies each such key and its parts at one moment.
type Composite struct {
	Family, PartFamily Family
	// Parts returns the names of a key's parts, which are in its shard. Some may not exist.
	Parts func(key store.Key, value []byte) []string
}

// CopySettings returns all records and tombstones, as they agree with each other. A tombstone from before or after
// a list's record could name the list's ids, which a sweep would then delete.
func CopySettings(ctx context.Context, s store.Store) (values map[store.Key][]byte, err error) {
	read := func(into map[store.Key][]byte, shard int, groups ...string) (err error) {
		for i := 0; i < len(groups) && err == nil; i++ {
			err = store.Walk(ctx, s, shard, store.Range{Group: groups[i]}, func(name, value []byte) error {
				into[store.Key{Group: groups[i], Name: string(name)}] = bytes.Clone(value)
				return nil
			})
		}
		return err
	}
	shared := s.Info().ShardOf("")
	err = store.Retry(ctx, func() error {
		values = map[store.Key][]byte{}
		before, after := map[store.Key][]byte{}, map[store.Key][]byte{}
		if err := read(before, shared, tombstoneGroup, revisionGroup); err != nil {
			return err
		}
		for shard := range s.Info().Shards {
			groups, err := s.Groups(ctx, shard)
			if err == nil {
				err = read(values, shard, slices.DeleteFunc(groups, func(group string) bool { return !strings.HasPrefix(group, SettingsOwner) })...)
			}
			if err != nil {
				return err
			}
		}
		err := read(after, shared, tombstoneGroup, revisionGroup)
		if err == nil && !maps.EqualFunc(before, after, bytes.Equal) {
			return store.GuardError{}
		}
		return err
	})
	return values, err
}
