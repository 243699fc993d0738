package pebblestore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/uniques-dev/uniques/internal/memory/cache"
	"github.com/uniques-dev/uniques/internal/store"
)

// Store implements [store.Store].
type Store struct {
	dir           string
	fs            vfs.FS
	format        store.Format
	lock          *pebble.Lock
	db            *pebble.DB
	settings      *pebble.Options
	monitor       *monitor
	reservedBytes uint64
	written       atomic.Uint64 // bytes since it was opened

	applied atomic.Uint64 // writes
	busy    atomic.Pointer[cache.Cache[store.Key, []byte]]
	known   *knownValues
	room    atomic.Pointer[room]

	writing sync.Mutex // from a write's guards until it is visible, but not while it is synced
}

// Info implements [store.Store].
func (*Store) Info() store.Info { return store.Info{Shards: 1} }

// appendKey writes: the group's length (uvarint) | group | name.
func appendKey(dst []byte, key store.Key) []byte {
	return append(store.AppendText(dst, key.Group), key.Name...)
}

func decodeKey(encoded []byte) (store.Key, error) {
	f := store.Fields{Rest: encoded}
	group := f.Text()
	if f.Failed {
		return store.Key{}, store.Damaged(store.Key{Name: string(encoded)}, errors.New("its key is cut off"))
	}
	return store.Key{Group: string(group), Name: string(f.Rest)}, nil
}

func bounds(r store.Range) (lower, upper []byte) {
	upper = appendKey(nil, store.Key{Group: r.Group, Name: r.To})
	if r.To == "" {
		upper = []byte(store.Successor(string(upper)))
	}
	return appendKey(nil, store.Key{Group: r.Group, Name: r.From}), upper
}

// explain names the key at which Pebble's own checksums have failed. Other errors are logged, so they name no key.
func explain(key store.Key, err error) error {
	if pebble.IsCorruptionError(err) {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return store.Damaged(key, errors.New(cause))
	}
	return fmt.Errorf("read the store: %w", err)
}

// Read implements [store.Store].
func (s *Store) Read(ctx context.Context, _ int, keys []store.Key, visit func(int, []byte) error) error {
	if err := ctx.Err(); err != nil || len(keys) == 0 {
		return err
	}
	if len(keys) != 1 || store.IsAtOneMoment(ctx) {
		return s.search(ctx, keys, visit)
	}
	if value := s.held(keys[0]); value != nil {
		return visit(0, value)
	}
	applied := s.applied.Load()
	return s.search(ctx, keys, func(_ int, value []byte) error {
		s.holdRead(keys[0], value, applied)
		return visit(0, value)
	})
}

// newIter returns an iterator of the present, or of the moment that ctx shares. That moment is held by another
// iterator, and not by one of Pebble's snapshots, for whose sake a compaction would keep values that have been erased.
func (s *Store) newIter(ctx context.Context, options *pebble.IterOptions) (*pebble.Iterator, error) {
	if !store.IsAtOneMoment(ctx) {
		return s.db.NewIter(options)
	}
	first, err := store.ViewOf(ctx, func() (*pebble.Iterator, error) { return s.db.NewIter(nil) })
	if err != nil {
		return nil, err
	}
	return first.Clone(pebble.CloneOptions{IterOptions: options})
}

func (s *Store) search(ctx context.Context, keys []store.Key, visit func(int, []byte) error) error {
	var ticket uint64 // none for a past moment, whose values may since have changed
	if !store.IsAtOneMoment(ctx) {
		ticket = s.known.beforeRead(keys)
	}
	// An iterator sees one moment. The last level has most keys, and so most of the misses that a filter spares.
	iter, err := s.newIter(ctx, &pebble.IterOptions{UseL6Filters: true})
	if err != nil {
		return err
	}
	defer func() { _ = iter.Close() }() // its error has been seen
	var encoded []byte
	for i, key := range keys {
		encoded = appendKey(encoded[:0], key)
		if !iter.SeekPrefixGE(encoded) {
			if err := iter.Error(); err != nil {
				return explain(key, err)
			}
			s.known.afterRead(ticket, key, nil)
			continue
		}
		value, err := iter.ValueAndErr()
		if err != nil {
			return explain(key, err)
		}
		s.known.afterRead(ticket, key, value)
		if err := visit(i, value); err != nil {
			return err
		}
	}
	return nil
}

// List implements [store.Store].
func (s *Store) List(ctx context.Context, _ int, r store.Range, visit func(name, value []byte) error) error {
	if err := ctx.Err(); err != nil || r.IsEmpty() {
		return err
	}
	lower, upper := bounds(r)
	iter, err := s.newIter(ctx, &pebble.IterOptions{LowerBound: lower, UpperBound: upper})
	if err != nil {
		return err
	}
	defer func() { _ = iter.Close() }() // its error has been seen
	step, next := iter.First, iter.Next
	if r.Reverse {
		step, next = iter.Last, iter.Prev
	}
	for count := 0; (r.Limit == 0 || count < r.Limit) && step(); count++ {
		var value []byte
		if !r.NamesOnly {
			if value, err = iter.ValueAndErr(); err != nil {
				break
			}
		}
		if err := visit(iter.Key()[len(lower)-len(r.From):], value); err != nil {
			return err
		}
		step = next
	}
	if err := iter.Error(); err != nil {
		return explain(store.Key{Group: r.Group, Name: r.From}, err)
	}
	return nil
}

// Groups implements [store.Store]. It reads one key of each.
func (s *Store) Groups(ctx context.Context, _ int) (groups []string, err error) {
	iter, err := s.db.NewIter(nil)
	if err != nil {
		return nil, err
	}
	for iter.First(); iter.Valid() && err == nil; {
		var key store.Key
		key, err = decodeKey(iter.Key())
		groups = append(groups, key.Group)
		_, end := bounds(store.Range{Group: key.Group})
		iter.SeekGE(end)
	}
	if failed := iter.Close(); failed != nil {
		return groups, explain(store.Key{}, failed)
	}
	return groups, cmp.Or(err, ctx.Err())
}

// Scan implements [store.Store].
func (s *Store) Scan(ctx context.Context, _ int, visit func(store.Key, []byte) error) error {
	return s.Snapshot(ctx, store.Pass{Visit: visit})
}

// Snapshot implements [store.Store]. An iterator sees one moment.
func (s *Store) Snapshot(ctx context.Context, passes ...store.Pass) error {
	iter, err := s.db.NewIter(nil)
	if err != nil {
		return err
	}
	defer func() { _ = iter.Close() }() // its error has been seen
	for i := 0; i < len(passes) && err == nil; i++ {
		err = makePass(ctx, iter, passes[i])
	}
	return err
}

func makePass(ctx context.Context, iter *pebble.Iterator, pass store.Pass) (err error) {
	var key store.Key
	for iter.First(); iter.Valid(); {
		if key, err = decodeKey(iter.Key()); err != nil {
			return err
		}
		if pass.Skips(key.Group) {
			_, end := bounds(store.Range{Group: key.Group})
			iter.SeekGE(end)
			continue
		}
		value, err := iter.ValueAndErr()
		if err != nil {
			break
		}
		if err := cmp.Or(ctx.Err(), pass.Visit(key, value)); err != nil {
			return err
		}
		iter.Next()
	}
	if err := iter.Error(); err != nil {
		return explain(key, err)
	}
	return nil
}

// Close writes the memory table out, so that the next start has no log to replay.
func (s *Store) Close() error {
	defer s.monitor.exitOnPanic()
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
	return s.compactAll(context.Background())
}

func (s *Store) compactAll(ctx context.Context) error {
	return s.compact(ctx, []byte{0}, []byte{0xff, 0xff}, true)
}

// maxTidyBytes keeps a stop to some seconds.
const maxTidyBytes = 1 << 30
