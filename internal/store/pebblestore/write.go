package pebblestore

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/store"
)

// Write implements [store.Store].
func (s *Store) Write(ctx context.Context, _ int, w *store.Write) error {
	batch := s.db.NewBatch()
	defer func() { _ = batch.Close() }() // it only returns the batch to a pool
	var key []byte
	// A batch with no changes would not wait for earlier ones to be synced.
	err := batch.LogData(nil, nil)
	// In order, each key's place in the memory table is found from the last one's.
	changes := make([]*store.Change, len(w.Changes))
	for i := range changes {
		changes[i] = &w.Changes[i]
	}
	slices.SortFunc(changes, func(a, b *store.Change) int {
		if a.Key.Group != b.Key.Group {
			return strings.Compare(a.Key.Group, b.Key.Group)
		}
		return strings.Compare(a.Key.Name, b.Key.Name)
	})
	for i := 0; i < len(changes) && err == nil; i++ {
		key = appendKey(key[:0], changes[i].Key)
		switch changes[i].Action {
		case store.Put:
			err = batch.Set(key, changes[i].Value, nil)
		case store.Append:
			err = batch.Merge(key, changes[i].Value, nil)
		case store.Delete:
			err = batch.Delete(key, nil)
		}
	}
	if err == nil {
		err = s.checkRoom(w, batch.Len())
	}
	if err == nil {
		err = s.apply(ctx, w, batch)
	}
	if err != nil || w.Lazy {
		return err
	}
	if err := batch.SyncWait(); err != nil {
		s.monitor.Fatalf("write the log: %v", err)
	}
	return nil
}

// room is how much was free at a moment.
type room struct {
	bytes uint64
	at    time.Time
}

func (s *Store) checkRoom(w *store.Write, bytes int) error {
	need := s.reservedBytes + 3*uint64(bytes)
	// Nothing writes a gigabyte in so short a time, and asking for each write is slow.
	if last := s.room.Load(); last != nil && last.bytes > need+1<<30 && time.Since(last.at) < 10*time.Millisecond {
		return nil
	}
	usage, err := s.fs.GetDiskUsage(s.dir)
	s.room.Store(&room{usage.AvailBytes, time.Now()})
	if w.Frees || len(w.Changes) == 0 {
		need /= 4
	}
	// A file system that cannot say what is free is trusted.
	if err == nil && usage.AvailBytes < need {
		return api.Errorf(api.ErrFull, "the store's disk is full: it has %d MB free, and writing needs %d MB; nothing was written", usage.AvailBytes/1e6, need/1e6)
	}
	return nil
}

func (s *Store) apply(ctx context.Context, w *store.Write, batch *pebble.Batch) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	if err := s.checkGuards(ctx, w, batch); err != nil {
		return err
	}
	defer s.known.afterWrite(w.Changes)
	s.written.Add(uint64(batch.Len()))
	return s.changing(w, func() error {
		defer s.monitor.exitOnPanic()
		if w.Lazy {
			return s.db.Apply(batch, pebble.NoSync)
		}
		return s.db.ApplyNoSyncWait(batch, pebble.Sync)
	})
}

// checkGuards also adds the changes that replace the start of a value, since those need the value that it reads.
func (s *Store) checkGuards(ctx context.Context, w *store.Write, batch *pebble.Batch) error {
	var unknown []int
	var keys []store.Key
	holds := make([]bool, len(w.Guards))
	for i := range w.Guards {
		g := &w.Guards[i]
		holds[i] = s.known.holds(g)
		if holds[i] {
			continue
		}
		if value := s.held(g.Key); value != nil && g.Test == store.Equals {
			holds[i] = g.Holds(value)
			continue
		}
		unknown, keys, holds[i] = append(unknown, i), append(keys, g.Key), g.Holds(nil)
	}
	err := s.Read(ctx, 0, keys, func(at int, value []byte) error {
		i := unknown[at]
		holds[i] = w.Guards[i].Holds(value)
		if !holds[i] || w.Guards[i].Test != store.StartsWith {
			return nil
		}
		for _, change := range w.Changes {
			if change.Action == store.ReplaceStart && change.Key == keys[at] {
				return batch.Set(appendKey(nil, change.Key), slices.Concat(change.Value, value[change.Size:]), nil)
			}
		}
		return nil
	})
	if failed := slices.Index(holds, false); failed >= 0 && err == nil {
		return store.GuardError{Index: failed}
	}
	return err
}

// DeleteRanges implements [store.Store].
func (s *Store) DeleteRanges(ctx context.Context, _ int, ranges []store.Range) error {
	for _, r := range ranges {
		// A range's tombstone slows reads until it is compacted, so an empty range gets none.
		hasKeys, err := store.HasKeys(ctx, s, 0, r)
		if hasKeys || errors.Is(err, api.ErrDamaged) { // deleting is a way to be rid of damage
			err = s.deleteRange(ctx, r)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) deleteRange(ctx context.Context, r store.Range) error {
	if err := s.checkRoom(&store.Write{Frees: true}, 0); err != nil {
		return err
	}
	defer s.monitor.exitOnPanic()
	lower, upper := bounds(r)
	s.writing.Lock()
	if isBusy(store.Key{Group: r.Group}) {
		s.emptyCache()
	}
	err := s.db.DeleteRange(lower, upper, pebble.NoSync)
	s.applied.Add(1)
	if isGuarded(store.Key{Group: r.Group}) {
		s.known.forgetAll()
	}
	s.writing.Unlock()
	if err != nil {
		return err
	}
	if err := s.compact(ctx, lower, upper, false); err != nil || !s.monitor.hasDamage() {
		return err
	}
	// This cuts the range out of the tables, with no need to read it.
	err = s.db.Excise(ctx, pebble.KeyRange{Start: lower, End: upper})
	if pebble.IsCorruptionError(err) {
		return nil // the range is deleted all the same
	}
	return err
}
