// Package redisstore is the shared store, on Redis or Valkey: one server, a Sentinel group or a Cluster. It
// implements [store.Store] for any number of processes at once, none of which leads. A shard is a hash tag, a write
// is one script, and a sorted set in each shard lists its keys. keys.go draws the keys, and bin.go explains how
// small appends share one.
package redisstore

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/redisurl"
)

// Defaults and limits.
const (
	DefaultPrefix = "uniques:"
	// DefaultShards is four or more for each of up to four primaries. Each shard adds a call to a batch's write.
	DefaultShards  = 16
	MaxShards      = 1024
	maxPrefixBytes = 100
)

// Options is how to open a store. The zero value has the defaults.
type Options struct {
	// Prefix starts every key.
	Prefix string
	// Shards is for a new store. If it is set, an existing one must have as many.
	Shards int
	// Replicas is how many replicas must have a value before its write succeeds, or it is read.
	Replicas int
	// MustExist refuses to make a new store.
	MustExist bool
}

// CheckPrefix refuses what cannot start a store's keys.
func CheckPrefix(prefix string) error {
	if len(prefix) > maxPrefixBytes || strings.ContainsAny(prefix, "{}") {
		return fmt.Errorf("want up to %d bytes and no braces, which would choose the keys' slot in a Cluster", maxPrefixBytes)
	}
	return nil
}

// Store implements [store.Store].
type Store struct {
	client   redis.UniversalClient
	name     string
	replicas int
	prefix   string
	record   string // as every shard's mark must have it; see record.go
	format   store.Format
	shards   []shard

	evicts   atomic.Pointer[error]
	health   atomic.Pointer[store.Health]
	lastFull atomic.Pointer[time.Time]
	stop     context.CancelFunc
	watching sync.WaitGroup
}

// Open opens the store under a prefix, or makes one.
func Open(ctx context.Context, where *redisurl.URL, options Options) (*Store, error) {
	options.Prefix = cmp.Or(options.Prefix, DefaultPrefix)
	if err := CheckPrefix(options.Prefix); err != nil {
		return nil, fmt.Errorf("the prefix %.200q: %w", options.Prefix, err)
	}
	own := *where
	own.Options.MaxRetries = -1 // see call
	own.Options.PoolSize, own.Options.PoolTimeout = maxConnections, callTimeout
	client, err := own.Connect(ctx)
	if err != nil {
		return nil, err
	}
	s := &Store{client: client, name: where.String(), prefix: options.Prefix, replicas: options.Replicas}
	if err := s.open(ctx, options); err != nil {
		return nil, errors.Join(fmt.Errorf("open the store %q: %w", options.Prefix, err), client.Close())
	}
	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.watching.Go(func() { s.watch(ctx) })
	return s, nil
}

func (s *Store) open(ctx context.Context, options Options) error {
	if err := s.checkPrimaries(ctx); errors.Is(err, errUnfit) {
		return err
	}
	if err := s.checkService(ctx, s.prefix+recordKey); err != nil {
		return err
	}
	// The random name keeps a store from being taken for one that was there before.
	details := fmt.Sprintf(detailsText, cmp.Or(options.Shards, DefaultShards), rand.Text())
	first := store.Format{Version: store.FormatVersion}.Describe(details)
	if options.MustExist {
		first = ""
	}
	if err := s.changeRecord(ctx, "", first); err != nil {
		return err
	}
	if options.Shards != 0 && options.Shards != len(s.shards) {
		return fmt.Errorf("it has %d shards, not %d; to change that, restore a backup into a new store", len(s.shards), options.Shards)
	}
	return nil
}

// Info implements [store.Store].
func (s *Store) Info() store.Info {
	return store.Info{Shards: len(s.shards), Resends: true, Remote: true}
}

// Close implements [store.Store].
func (s *Store) Close() error {
	s.stop()
	err := s.client.Close()
	s.watching.Wait()
	return err
}
