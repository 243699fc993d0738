package store

import (
	"bytes"
	"context"
	"math/rand/v2"
	"time"

	"github.com/uniques-dev/uniques/api"
)

// ReadOne returns a copy of a key's value, or nil if there is none.
func ReadOne(ctx context.Context, s Store, shard int, key Key) ([]byte, error) {
	values, err := ReadAll(ctx, s, shard, key)
	return values[0], err
}

// ReadAll returns a copy of each key's value, or nil where there is none.
func ReadAll(ctx context.Context, s Store, shard int, keys ...Key) ([][]byte, error) {
	values := make([][]byte, len(keys))
	if len(keys) == 0 {
		return nil, nil
	}
	return values, s.Read(ctx, shard, keys, func(i int, value []byte) error {
		values[i] = bytes.Clone(value)
		return nil
	})
}

// Ping reports whether a store is fit to serve. One that has no test of its own is read from.
func Ping(ctx context.Context, s Store) error {
	if own, ok := s.(interface{ Ping(context.Context) error }); ok {
		return own.Ping(ctx)
	}
	_, err := ReadOne(ctx, s, 0, Key{})
	return err
}

// pageKeys keeps each call of List short, however large a range is.
const pageKeys = 2000

// Walk visits a whole range, a page at a time. It ignores the range's Limit.
func Walk(ctx context.Context, s Store, shard int, r Range, visit func(name, value []byte) error) error {
	r.Limit = pageKeys
	for {
		count := 0
		err := s.List(ctx, shard, r, func(name, value []byte) error {
			count++
			if count == pageKeys {
				r.From = string(name) + "\x00"
			}
			return visit(name, value)
		})
		if err != nil || count < pageKeys {
			return err
		}
	}
}

// Entry is a key with its own copy of the value.
type Entry struct {
	Key   Key
	Value []byte
}

// EachPage visits a whole range in pages of the range's Limit. Unlike a visitor of Walk, this one may call the store.
func EachPage(ctx context.Context, s Store, shard int, r Range, visit func(page []Entry) error) error {
	for {
		var page []Entry
		err := s.List(ctx, shard, r, func(name, value []byte) error {
			page = append(page, Entry{Key{r.Group, string(name)}, bytes.Clone(value)})
			return nil
		})
		if err != nil || len(page) == 0 {
			return err
		}
		r.From = page[len(page)-1].Key.Name + "\x00"
		if err := visit(page); err != nil || len(page) < r.Limit {
			return err
		}
	}
}

// HasKeys reports whether a range has any key.
func HasKeys(ctx context.Context, s Store, shard int, r Range) (found bool, err error) {
	r.Limit, r.NamesOnly = 1, true
	err = s.List(ctx, shard, r, func(_, _ []byte) error {
		found = true
		return nil
	})
	return found, err
}

// Purge deletes ranges in every shard.
func Purge(ctx context.Context, s Store, ranges ...Range) error {
	for shard := range s.Info().Shards {
		if err := s.DeleteRanges(ctx, shard, ranges); err != nil {
			return err
		}
	}
	return nil
}

// Retry calls try again for as long as it fails on a guard. Each such failure means that another writer has made progress.
func Retry(ctx context.Context, try func() error) error {
	const maxTries = 200
	for tries := range maxTries {
		err := try()
		if !IsGuardError(err) {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(rand.N(time.Duration(1+tries) * 100 * time.Microsecond)):
		}
	}
	return api.Errorf(api.ErrUnavailable, "other writers keep getting there first; try again")
}
