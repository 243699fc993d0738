// Package keyspace is the engine's Redis keys: strings, bitmaps, sketches and sets, in 16 databases, with expiry.
// Package serve/resp turns each Redis command into calls on a [Session].
//
// A key has a head, which says what it is and holds a short string itself. Anything larger is cut into pages of
// some kilobytes: chunks of a string, buckets of a set, or the registers of a sketch. Heads and pages are read into
// a cache of fixed size and changed there, under one lock. All that changed while the last write was being synced
// is a group, and goes to the store as one atomic write. So a transaction is whole or absent after a crash.
//
// keys.go draws what is stored, commit.go and journal.go write it, and sweep.go gives space back.
package keyspace

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/uniques-dev/uniques/internal/store"
)

// Limits.
const (
	Databases      = 16
	MaxStringBytes = 512 << 20 // as in Redis
	MaxKeyBytes    = 64 << 10

	// The caches. Beside the store's own, they are most of a server's memory.
	headCacheBytes, pageCacheBytes = 24 << 20, 32 << 20
)

// The errors for which Redis has words of its own.
var (
	ErrWrongType     = errors.New("the key holds another type")
	ErrNotSketch     = errors.New("the string is not a sketch")
	ErrCorruptSketch = errors.New("the string is a damaged sketch")
	ErrTooLong       = errors.New("the string would be longer than 512 MB")
)

// Options is how a keyspace runs.
type Options struct {
	// SyncEverySecond lets a write be acknowledged up to a second before it is stored for good.
	SyncEverySecond bool
	// Feeder counts some writes as events too. It may be nil.
	Feeder Feeder
	// Report is told of failures in the background, which are tried again.
	Report func(error)
	// CacheBytes replaces the size of each cache, unless it is 0.
	CacheBytes int
}

// Keyspace is safe for concurrent use. A store may have only one open.
type Keyspace struct {
	store   store.Store
	now     func() time.Time
	options Options

	wake    chan struct{}
	stop    context.CancelFunc
	running sync.WaitGroup

	mu        sync.Mutex
	databases [Databases]*database
	pages     map[pageID]*page
	// headRoom and pageRoom are the bytes left in each cache. They are negative while it is too full.
	headRoom, pageRoom int
	// open takes changes, and writing, unless it is nil, is on its way to the store.
	open, writing *group
	refusal       error // why no more may be stored for now
	watchers      map[watchedKey][]*Session
	builds        []*build
	window        [windowChunks]chunk // room for chunks that are read past the cache
}

// Open starts a store's keyspace. On a store that other processes share, it only passes writes to the feeder.
func Open(ctx context.Context, s store.Store, now func() time.Time, options Options) (*Keyspace, error) {
	k := &Keyspace{
		store: s, now: now, options: options, wake: make(chan struct{}, 1), open: newGroup(1),
		pages: map[pageID]*page{}, watchers: map[watchedKey][]*Session{}, headRoom: headCacheBytes, pageRoom: pageCacheBytes,
	}
	if options.CacheBytes > 0 {
		k.headRoom, k.pageRoom = options.CacheBytes, options.CacheBytes
	}
	var err error
	if k.databases, err = loadDatabases(ctx, s); err != nil {
		return nil, err
	}
	if k.HoldsKeys() {
		if err := errors.Join(k.deleteListed(ctx, draftGroup), k.replayJournal(ctx)); err != nil {
			return nil, err
		}
	}
	ctx, k.stop = context.WithCancel(context.WithoutCancel(ctx))
	k.running.Go(func() { k.commitUntil(ctx) })
	if k.HoldsKeys() {
		k.running.Go(func() { k.sweepUntil(ctx) })
	}
	return k, nil
}

// HoldsKeys is false on a shared store, where one process's cache could not be trusted.
// There a session may only call [Session.Feed].
func (k *Keyspace) HoldsKeys() bool { return !k.store.Info().Remote }

// Close stores what is pending. No session may be in use.
func (k *Keyspace) Close() error {
	k.stop()
	k.running.Wait()
	stopped, cancel := context.WithCancel(context.Background())
	cancel()
	return k.commit(stopped, true)
}

// Usage is what one database holds.
type Usage struct {
	Database       int
	Keys, Expiring int64
	Bytes          int64 // an estimate of keys and values, before compression
}

// Usage returns the databases that have keys. The session need not have begun.
func (s *Session) Usage() []Usage {
	if !s.locked {
		s.k.mu.Lock()
		defer s.k.mu.Unlock()
	}
	var usage []Usage
	for _, db := range s.k.databases {
		if db.keys > 0 {
			usage = append(usage, Usage{Database: db.number, Keys: db.keys, Expiring: db.expiring, Bytes: db.bytes})
		}
	}
	return usage
}
