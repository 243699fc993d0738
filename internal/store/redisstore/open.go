// Package redisstore is the shared store, on Redis or Valkey: one server, a Sentinel
// group or a Cluster. Any number of processes may have it open, and none leads.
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
	record   string
	shards   []shard

	evicts   atomic.Pointer[error]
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
	s := &Store{client: client, name: where.String(), replicas: options.Replicas}
	if err := s.open(ctx, options); err != nil {
		return nil, errors.Join(fmt.Errorf("open the store %q: %w", options.Prefix, err), client.Close())
	}
	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	s.watching.Go(func() { s.watch(ctx) })
	return s, nil
}

// A record has a random name, so that a store is never taken for one that was there before.
// It starts with unfinished until each shard has its mark. Whoever finds it so finishes it.
const recordText, unfinished = "uniques store, format %d, %d shards, %s", "unfinished "

func (s *Store) open(ctx context.Context, options Options) error {
	if err := s.checkPrimaries(ctx); errors.Is(err, errUnfit) {
		return err
	}
	key := options.Prefix + recordKey
	if err := s.checkRights(ctx, key); err != nil {
		return err
	}
	stored, err := s.get(ctx, key)
	if err == nil && stored == "" && !options.MustExist {
		stored, err = s.setOnce(ctx, key, unfinished+fmt.Sprintf(recordText, store.FormatVersion, cmp.Or(options.Shards, DefaultShards), rand.Text()))
	}
	if err != nil {
		return err
	} else if stored == "" {
		return fmt.Errorf("%s has none", s.name)
	}
	s.record = strings.TrimPrefix(stored, unfinished)
	count, err := shardsOf(s.record)
	if err != nil {
		return err
	} else if options.Shards != 0 && options.Shards != count {
		return fmt.Errorf("it has %d shards, not %d; to change that, restore a backup into a new store", count, options.Shards)
	}
	if s.shards = newShards(options.Prefix, count); s.record == stored {
		return nil
	}
	for _, shard := range s.shards {
		if mark, err := s.setOnce(ctx, shard.mark, s.record); err != nil {
			return err
		} else if mark != s.record {
			return fmt.Errorf("%s has only part of an earlier store; bring the rest back, or delete all keys with this prefix", s.name)
		}
	}
	_, err = s.call(ctx, key, confirmed, "set", key, s.record)
	return err
}

func shardsOf(record string) (shards int, err error) {
	var version int
	var name string
	_, err = fmt.Sscanf(record, recordText, &version, &shards, &name)
	if version > store.FormatVersion {
		return 0, fmt.Errorf("it has format %d, and this release reads up to %d; upgrade uniques", version, store.FormatVersion)
	} else if err != nil || shards < 1 || shards > MaxShards {
		return 0, errors.New("its record is damaged")
	}
	return shards, nil
}

// get returns "" for a missing key.
func (s *Store) get(ctx context.Context, key string) (string, error) {
	reply, err := s.call(ctx, key, unconfirmed, "get", key)
	if err != nil {
		return "", err
	}
	value, _ := reply.Text()
	return value, nil
}

// setOnce returns the value of the first caller.
func (s *Store) setOnce(ctx context.Context, key, value string) (string, error) {
	reply, err := s.call(ctx, key, confirmed, "set", key, value, "nx", "get")
	if err != nil {
		return "", err
	}
	earlier, _ := reply.Text()
	return cmp.Or(earlier, value), nil
}

// Info implements [store.Store].
func (s *Store) Info() store.Info {
	return store.Info{Shards: len(s.shards), Resends: true, Remote: true}
}

// Reclaim has nothing to do: Redis frees what is deleted.
func (*Store) Reclaim(context.Context, int, store.Range) error { return nil }

// Close implements [store.Store].
func (s *Store) Close() error {
	s.stop()
	err := s.client.Close()
	s.watching.Wait()
	return err
}
