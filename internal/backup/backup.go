package backup

import (
	"context"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/uniques-dev/uniques/internal/store"
)

// Write copies a store to out, while others may write to it. After an error, what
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
		// A backup that could not be restored must fail now, and not when it is needed.
		if _, err := shardOf(info, nil, key); err != nil {
			return err
		}
		return file.add(key, value)
	}
	if isEmbedded := info == (store.Info{Shards: 1}); isEmbedded {
		err = s.Scan(ctx, 0, add)
	} else {
		err = copyInPasses(ctx, s, add)
	}
	if err != nil {
		return err
	}
	return file.finish()
}

// copyInPasses is for a store that cannot be seen at one moment. Each pass ends in every shard before the next
// starts, and looks for groups anew, since one may have been made for what an earlier pass has copied.
func copyInPasses(ctx context.Context, s store.Store, add func(store.Key, []byte) error) error {
	for pass := range passes {
		for shard := range s.Info().Shards {
			groups, err := groupsOf(ctx, s, shard)
			for _, group := range groups {
				if err == nil && passOf(group) == pass {
					err = s.List(ctx, shard, store.Range{Group: group}, func(name, value []byte) error {
						return add(store.Key{Group: group, Name: string(name)}, value)
					})
				}
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// grouped is a store that can name its groups without reading all their values.
type grouped interface {
	Groups(ctx context.Context, shard int) ([]string, error)
}

func groupsOf(ctx context.Context, s store.Store, shard int) ([]string, error) {
	if quick, ok := s.(grouped); ok {
		return quick.Groups(ctx, shard)
	}
	groups := map[string]bool{}
	err := s.Scan(ctx, shard, func(key store.Key, _ []byte) error {
		groups[key.Group] = true
		return nil
	})
	return slices.Sorted(maps.Keys(groups)), err
}
