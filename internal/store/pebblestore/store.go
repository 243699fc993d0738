package pebblestore

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/memory/cache"
	"github.com/uniques-dev/uniques/internal/store"
)

// Store implements [store.Store].
type Store struct {
	dir           string
	fs            vfs.FS
	lock          *pebble.Lock
	db            *pebble.DB
	settings      *pebble.Options
	reservedBytes uint64
	written       atomic.Uint64 // bytes since it was opened

	applied atomic.Uint64 // writes
	busy    *cache.Cache[store.Key, []byte]
	room    atomic.Pointer[room]

	writing sync.Mutex // from a write's guards until it is visible, but not while it is synced
}

// Info implements [store.Store].
func (*Store) Info() store.Info { return store.Info{Shards: 1} }

// appendKey writes: the group's length (uvarint) | group | name.
func appendKey(dst []byte, key store.Key) []byte {
	return append(append(binary.AppendUvarint(dst, uint64(len(key.Group))), key.Group...), key.Name...)
}

func bounds(r store.Range) (lower, upper []byte) {
	if upper = appendKey(nil, store.Key{Group: r.Group, Name: r.To}); r.To == "" {
		upper = []byte(store.Successor(string(upper)))
	}
	return appendKey(nil, store.Key{Group: r.Group, Name: r.From}), upper
}

// explain names the key at which Pebble's own checksums have failed.
func explain(key store.Key, err error) error {
	if pebble.IsCorruptionError(err) {
		return store.Damaged(key, err)
	}
	return fmt.Errorf("read %s: %w", key, err)
}

// Read implements [store.Store].
func (s *Store) Read(ctx context.Context, _ int, keys []store.Key, visit func(int, []byte) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if len(keys) != 1 {
		return s.search(keys, visit)
	}
	if value := s.held(keys[0]); value != nil {
		return visit(0, value)
	}
	applied := s.applied.Load()
	return s.search(keys, func(_ int, value []byte) error {
		s.holdRead(keys[0], value, applied)
		return visit(0, value)
	})
}

func (s *Store) search(keys []store.Key, visit func(int, []byte) error) error {
	// An iterator sees one moment. The last level has most keys, and so most of the misses that a filter spares.
	iter, err := s.db.NewIter(&pebble.IterOptions{UseL6Filters: true})
	if err != nil {
		return err
	}
	defer func() { _ = iter.Close() }() // its error has been seen
	var encoded []byte
	for i, key := range keys {
		if encoded = appendKey(encoded[:0], key); !iter.SeekPrefixGE(encoded) {
			if err := iter.Error(); err != nil {
				return explain(key, err)
			}
			continue
		}
		value, err := iter.ValueAndErr()
		if err != nil {
			return explain(key, err)
		}
		if err := visit(i, value); err != nil {
			return err
		}
	}
	return nil
}

// List implements [store.Store].
func (s *Store) List(ctx context.Context, _ int, r store.Range, visit func(name, value []byte) error) error {
	if err := ctx.Err(); err != nil || r.To != "" && r.From >= r.To {
		return err
	}
	lower, upper := bounds(r)
	iter, err := s.db.NewIter(&pebble.IterOptions{LowerBound: lower, UpperBound: upper})
	if err != nil {
		return err
	}
	defer func() { _ = iter.Close() }() // its error has been seen
	step := iter.First
	if r.Reverse {
		step = iter.Last
	}
	for count := 0; (r.Limit == 0 || count < r.Limit) && step(); count++ {
		value, err := iter.ValueAndErr()
		if err != nil {
			break
		}
		if err := visit(iter.Key()[len(lower)-len(r.From):], value); err != nil {
			return err
		}
		if step = iter.Next; r.Reverse {
			step = iter.Prev
		}
	}
	if err := iter.Error(); err != nil {
		return explain(store.Key{Group: r.Group, Name: r.From}, err)
	}
	return nil
}

// Scan implements [store.Store].
func (s *Store) Scan(ctx context.Context, _ int, visit func(store.Key, []byte) error) error {
	iter, err := s.db.NewIter(nil)
	if err != nil {
		return err
	}
	defer func() { _ = iter.Close() }() // its error has been seen
	var key store.Key
	for iter.First(); iter.Valid(); iter.Next() {
		length, n := binary.Uvarint(iter.Key())
		if n <= 0 || length > uint64(len(iter.Key())-n) {
			return store.Damaged(store.Key{Name: string(iter.Key())}, errors.New("its key is cut off"))
		}
		text := string(iter.Key()[n:])
		key = store.Key{Group: text[:length], Name: text[length:]}
		value, err := iter.ValueAndErr()
		if err != nil {
			break
		}
		if err := cmp.Or(ctx.Err(), visit(key, value)); err != nil {
			return err
		}
	}
	if err := iter.Error(); err != nil {
		return explain(key, err)
	}
	return nil
}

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
		switch key = appendKey(key[:0], changes[i].Key); changes[i].Action {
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
	return batch.SyncWait()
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
	if full := err == nil && usage.AvailBytes < need; full {
		return api.Errorf(api.ErrFull, "the store's disk is full: it has %d MB free, and writing needs %d MB; nothing was written", usage.AvailBytes/1e6, need/1e6)
	}
	return nil
}

func (s *Store) apply(ctx context.Context, w *store.Write, batch *pebble.Batch) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	keys, holds := make([]store.Key, len(w.Guards)), make([]bool, len(w.Guards))
	for i := range w.Guards {
		keys[i], holds[i] = w.Guards[i].Key, w.Guards[i].Holds(nil)
	}
	err := s.Read(ctx, 0, keys, func(i int, value []byte) error {
		if holds[i] = w.Guards[i].Holds(value); !holds[i] || w.Guards[i].Test != store.StartsWith {
			return nil
		}
		for _, change := range w.Changes {
			if change.Action == store.ReplaceStart && change.Key == keys[i] {
				return batch.Set(appendKey(nil, change.Key), slices.Concat(change.Value, value[change.Size:]), nil)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if failed := slices.Index(holds, false); failed >= 0 {
		return store.GuardError{Index: failed}
	}
	s.written.Add(uint64(batch.Len()))
	return s.changing(w, func() error {
		if w.Lazy {
			return s.db.Apply(batch, pebble.NoSync)
		}
		return s.db.ApplyNoSyncWait(batch, pebble.Sync)
	})
}

// Reclaim implements [store.Store].
func (s *Store) Reclaim(ctx context.Context, _ int, r store.Range) error {
	lower, upper := bounds(r)
	return s.db.Compact(ctx, lower, upper, false)
}

// Close writes the memory table out, so that the next start has no log to replay.
func (s *Store) Close() error {
	if s.checkRoom(&store.Write{}, 0) != nil { // on a full disk the flush would try for ever
		return errors.Join(s.db.Close(), s.lock.Close())
	}
	err := errors.Join(s.db.Flush(), s.tidy(), s.db.Close())
	if err == nil && s.written.Load() > s.settings.MemTableSize/2 {
		// Pebble keeps old logs to use again, and deletes them only as it opens.
		if s.db, err = pebble.Open(s.dir, s.settings); err == nil {
			err = s.db.Close()
		}
	}
	return errors.Join(err, s.lock.Close())
}

// tidy drops the deltas that folds have replaced, which compactions would get to
// only with further writes. It does so only where that costs less than the writes have.
func (s *Store) tidy() error {
	size := s.db.Metrics().DiskSpaceUsage()
	if written := s.written.Load(); written < s.settings.MemTableSize || written < size || size > maxTidyBytes {
		return nil
	}
	return s.db.Compact(context.Background(), []byte{0}, []byte{0xff, 0xff}, true)
}

// maxTidyBytes keeps a stop to some seconds.
const maxTidyBytes = 1 << 30
