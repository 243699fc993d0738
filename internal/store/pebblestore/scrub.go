package pebblestore

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/cockroachdb/pebble/v2"

	"github.com/uniques-dev/uniques/internal/store"
)

// Scrub implements [store.Scrubber]. Pebble keeps old bytes in three kinds of file: in tables, in logs that it
// saves to use again, and in manifests, which list the tables with the first and last key of each.
func (s *Store) Scrub(ctx context.Context) error {
	if err := s.checkRoom(&store.Write{Frees: true}, 0); err != nil {
		return err
	}
	defer s.monitor.exitOnPanic()
	if err := s.scrubTables(ctx); err != nil {
		return err
	}
	if s.monitor.hasDamage() {
		return errors.New("erased bytes cannot be removed from the store's files while one of them is damaged")
	}
	s.monitor.isScrubbing.Store(true)
	defer s.monitor.isScrubbing.Store(false)
	if err := s.renewManifest(ctx); err != nil {
		return err
	}
	return s.removeOldFiles()
}

// scrubTables compacts twice. The first time, a table that overlaps no other may be moved as it is, with the keys
// that it marks as deleted. Writing one of its keys again makes the second compaction rewrite it.
func (s *Store) scrubTables(ctx context.Context) error {
	if err := errors.Join(s.db.Flush(), s.compactAll(ctx)); err != nil {
		return err
	}
	levels, err := s.db.SSTables(pebble.WithProperties())
	for _, table := range slices.Concat(levels...) {
		if table.Properties.NumDeletions > 0 && err == nil {
			err = s.writeAgain(table.Smallest.UserKey)
		}
	}
	if err != nil {
		return err
	}
	return errors.Join(s.db.Flush(), s.compactAll(ctx))
}

// writeAgain writes a key as it is, present or absent.
func (s *Store) writeAgain(key []byte) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	value, closer, err := s.db.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return s.db.Delete(key, pebble.NoSync)
	}
	if err != nil {
		return explain(store.Key{}, err)
	}
	return errors.Join(s.db.Set(key, value, pebble.NoSync), closer.Close())
}

// renewManifest writes tiny tables until Pebble starts a new manifest, for which it has no call.
func (s *Store) renewManifest(ctx context.Context) (err error) {
	// One that is being written now may still list the old tables, so it takes two.
	for range 2 {
		for old := s.monitor.manifest.Load(); s.monitor.manifest.Load() == old && err == nil; {
			err = errors.Join(s.writeAgain(appendKey(nil, store.Key{})), s.db.Flush(), ctx.Err())
		}
	}
	return err
}

func (m *monitor) noteManifest(info pebble.ManifestCreateInfo) {
	if info.Err == nil {
		m.manifest.Store(uint64(info.FileNum))
	}
}

func (s *Store) removeOldFiles() error {
	manifest := s.monitor.manifest.Load()
	names, err := s.fs.List(s.dir)
	// A flush starts a new log, and once it has ended no earlier one is needed.
	if err = errors.Join(err, s.db.Flush()); err != nil {
		return err
	}
	for _, name := range names {
		digits, isManifest := strings.CutPrefix(name, "MANIFEST-")
		number, _ := strconv.ParseUint(digits, 10, 64)
		isOld := strings.HasSuffix(name, ".log") || isManifest && number < manifest
		if !isOld {
			continue
		}
		if err := s.fs.Remove(s.fs.PathJoin(s.dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
