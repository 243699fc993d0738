package store

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/uniques-dev/uniques/api"
)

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

// Ping reports whether a store is fit to serve. One that depends on other machines has its own test; any other is read from.
func Ping(ctx context.Context, s Store) error {
	if remote, ok := s.(interface{ Ping(context.Context) error }); ok {
		return remote.Ping(ctx)
	}
	_, err := ReadAll(ctx, s, 0, Key{})
	return err
}

// pageKeys keeps each call of List short, however large a range is.
const pageKeys = 2000

// Walk visits a whole range, a page at a time.
func Walk(ctx context.Context, s Store, shard int, r Range, visit func(name, value []byte) error) error {
	for r.Limit = pageKeys; ; {
		count := 0
		err := s.List(ctx, shard, r, func(name, value []byte) error {
			if count++; count == pageKeys {
				r.From = string(name) + "\x00"
			}
			return visit(name, value)
		})
		if err != nil || count < pageKeys {
			return err
		}
	}
}

// Purge deletes a range in every shard, and gives its space back.
func Purge(ctx context.Context, s Store, r Range) error {
	for shard := range s.Info().Shards {
		page, deleted := r, false
		for page.Limit = pageKeys; ; deleted = true {
			w := Write{Lazy: true, Frees: true}
			err := s.List(ctx, shard, page, func(name, _ []byte) error {
				w.Add(Delete, Key{r.Group, string(name)}, nil)
				return nil
			})
			if err != nil {
				return err
			}
			if len(w.Changes) == 0 {
				break
			}
			if err := s.Write(ctx, shard, &w); err != nil {
				return err
			}
			page.From = w.Changes[len(w.Changes)-1].Key.Name + "\x00"
		}
		if deleted {
			if err := s.Reclaim(ctx, shard, r); err != nil {
				return err
			}
		}
	}
	return nil
}

// Retry calls try again for as long as it fails on a guard. Each such failure means that another writer has got on.
func Retry(ctx context.Context, try func() error) error {
	const maxTries = 200
	for tries := range maxTries {
		err := try()
		if _, lost := errors.AsType[GuardError](err); !lost {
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
