package backup

import (
	"context"
	"time"

	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/store"
)

// takenKey, in shard 0, has the Unix time of the store's last backup. It is about this one store, so no backup holds it.
var takenKey = store.Key{Group: "backed up"}

// NoteTaken records the time of a backup that was written whole.
func NoteTaken(ctx context.Context, s store.Store, began time.Time) error {
	w := store.Write{Frees: true}
	w.Add(store.Put, takenKey, catalog.Encode(store.TagSettings, began.Unix()))
	return s.Write(ctx, 0, &w)
}

// LastTaken returns the time that was last noted, or the zero time.
func LastTaken(ctx context.Context, s store.Store) (time.Time, error) {
	value, err := store.ReadOne(ctx, s, 0, takenKey)
	if err != nil || value == nil {
		return time.Time{}, err
	}
	seconds, err := catalog.Decode[int64](takenKey, value, store.TagSettings)
	return time.Unix(seconds, 0), err
}
