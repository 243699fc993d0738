package backup

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/migrate"
	"github.com/uniques-dev/uniques/internal/store"
)

// While a restore is unfinished, this key has the backup's checksum. It is put in
// shard 0 first and taken from there last. In each shard it guards the restore's writes.
var unfinishedKey = store.Key{Group: "restoring"}

// A write is small enough not to hold Redis up, and large enough to be worth a sync.
const writeKeys, writeBytes = 1000, 512 << 10

// File is a backup that has been found whole.
type File struct {
	Taken time.Time
	Keys  int64

	content *io.SectionReader
	sum     []byte
	older   migrate.Translator // it leaves the keys of the current format as they are
}

// Open reads all of a backup. It refuses one that is cut off, altered or of a newer format, or has a key with no place.
func Open(ctx context.Context, content io.ReaderAt, size int64) (f *File, err error) {
	f = &File{content: io.NewSectionReader(content, 0, size)}
	var unplaced error // told last, since the likelier cause is a wrong checksum
	f.sum, f.Taken, err = readFile(f.content, func(key store.Key, value []byte) error {
		f.Keys++
		f.older.Note(key, value)
		e, keep := f.older.Translate(store.Entry{Key: key, Value: value})
		if keep && unplaced == nil {
			_, unplaced = shardOf(store.Info{Shards: 1}, e.Key)
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	return f, unplaced
}

// CheckWhole refuses a store that a restore has not finished filling.
func CheckWhole(ctx context.Context, s store.Store) error {
	value, err := store.ReadOne(ctx, s, 0, unfinishedKey)
	if err == nil && value != nil {
		return api.Errorf(api.ErrConflict, "a restore into this store has not finished; if it was stopped, run it again with the same backup")
	}
	return err
}

// Restore fills an empty store, or finishes an earlier restore of this same backup. Nobody else may be using the store.
func (f *File) Restore(ctx context.Context, s store.Store) error {
	if err := store.Retry(ctx, func() error { return f.begin(ctx, s) }); err != nil {
		return err
	}
	err := f.fill(ctx, s)
	if store.IsGuardError(err) {
		return api.Errorf(api.ErrConflict, "another restore has finished first, or the store has been emptied meanwhile")
	}
	for shard := s.Info().Shards - 1; shard >= 0 && err == nil; shard-- {
		w := store.Write{Frees: true}
		w.Add(store.Delete, unfinishedKey, nil)
		err = s.Write(ctx, shard, &w)
	}
	if err != nil {
		return fmt.Errorf("%w; run the same restore again to finish it", err)
	}
	return nil
}

func (f *File) begin(ctx context.Context, s store.Store) error {
	value, err := store.ReadOne(ctx, s, 0, unfinishedKey)
	switch {
	case err != nil:
	case value == nil:
		err = checkEmpty(ctx, s)
	case !bytes.Equal(value, f.sum):
		err = api.Errorf(api.ErrConflict, "the store has part of another backup; finish that restore, or name an empty store")
	}
	for shard := 0; shard < s.Info().Shards && err == nil; shard++ {
		var w store.Write
		w.Add(store.Put, unfinishedKey, f.sum)
		if shard == 0 {
			w.Expect(unfinishedKey, value)
		}
		err = s.Write(ctx, shard, &w)
	}
	return err
}

func checkEmpty(ctx context.Context, s store.Store) (err error) {
	for shard := 0; shard < s.Info().Shards && err == nil; shard++ {
		err = s.Scan(ctx, shard, func(key store.Key, _ []byte) error {
			if key == takenKey {
				return nil
			}
			return api.Errorf(api.ErrConflict, "the store has data, which a restore never overwrites; name an empty one")
		})
	}
	return err
}

// batch is what waits to be written to one shard. A write may change a key only once, whatever the file has.
type batch struct {
	values map[store.Key][]byte
	bytes  int
}

func (f *File) fill(ctx context.Context, s store.Store) error {
	info := s.Info()
	batches := make([]batch, info.Shards)
	flush := func(shard int) error {
		var w store.Write
		w.Expect(unfinishedKey, f.sum)
		for key, value := range batches[shard].values {
			w.Add(store.Put, key, value)
		}
		batches[shard] = batch{}
		return s.Write(ctx, shard, &w)
	}
	sum, _, err := readFile(f.content, func(key store.Key, value []byte) error {
		e, keep := f.older.Translate(store.Entry{Key: key, Value: value})
		if !keep {
			return nil
		}
		shard, err := shardOf(info, e.Key)
		if err != nil {
			return err
		}
		b := &batches[shard]
		if b.values == nil {
			b.values = map[store.Key][]byte{}
		}
		b.values[e.Key] = e.Value
		b.bytes += len(key.Group) + len(key.Name) + len(value)
		if len(b.values) < writeKeys && b.bytes < writeBytes {
			return nil
		}
		return flush(shard)
	})
	if err == nil && !slices.Equal(sum, f.sum) {
		err = errors.New("the backup has changed since it was checked")
	}
	for shard := 0; shard < info.Shards && err == nil; shard++ {
		err = flush(shard)
	}
	return err
}
