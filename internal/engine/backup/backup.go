package backup

import (
	"context"
	"io"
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
		err = (&liveCopy{ctx, s, add}).run()
	}
	if err != nil {
		return err
	}
	return file.finish()
}
