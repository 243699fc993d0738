package redisstore

import (
	"context"

	"github.com/uniques-dev/uniques/internal/store"
)

// Read implements [store.Store].
func (s *Store) Read(ctx context.Context, shard int, keys []store.Key, visit func(int, []byte) error) error {
	entries := make([]string, len(keys))
	for i, key := range keys {
		entries[i] = entryOf(key)
	}
	return s.read(ctx, &s.shards[shard], entries, visit)
}

func (s *Store) read(ctx context.Context, shard *shard, entries []string, visit func(int, []byte) error) error {
	seen, err := s.fetch(ctx, shard, entries)
	var value []byte
	for i := 0; i < len(entries) && err == nil; i++ {
		value = seen.appendValue(value[:0], entries[i])
		if len(value) > 0 {
			err = visit(i, value)
		}
	}
	return err
}

// fetched is some values as they were at one moment, by entry.
type fetched struct {
	own    map[string]string
	binned records           // by the whole entry, and for each one
	bins   map[string][]byte // as they are stored
}

func (seen *fetched) appendValue(dst []byte, entry string) []byte {
	return append(append(dst, seen.own[entry]...), *seen.binned[entry]...)
}

// fetch waits until the replicas have what it read. Waiting at a later write would not do, since by then
// a replica that lacks those values may have become the primary.
func (s *Store) fetch(ctx context.Context, shard *shard, entries []string) (*fetched, error) {
	seen := &fetched{own: map[string]string{}, binned: make(records, len(entries)), bins: map[string][]byte{}}
	bins, tails := binsOf(entries), make([][]byte, len(entries))
	keys, asked := make([]any, 0, len(entries)+len(bins)), make([]string, 0, len(entries))
	for i, entry := range entries {
		if seen.binned[entry] == nil {
			seen.binned[entry], asked, keys = &tails[i], append(asked, entry), append(keys, shard.start+ownKind+entry)
		}
	}
	for _, bin := range bins {
		keys = append(keys, shard.start+binKind+bin)
	}
	values, err := s.values(ctx, shard, confirmed, keys...)
	if err != nil {
		return nil, err
	}
	for i, entry := range asked {
		if values[i] != "" {
			seen.own[entry] = values[i]
		}
	}
	var entry []byte
	for i, bin := range bins {
		seen.bins[bin] = []byte(values[len(asked)+i])
		err := eachRecord(bin, seen.bins[bin], func(rest, value []byte) {
			entry = append(append(entry[:0], bin...), rest...)
			if tail := seen.binned[string(entry)]; tail != nil {
				*tail = append(*tail, value...)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return seen, nil
}

func (s *Store) readBin(ctx context.Context, shard *shard, bin string) ([]byte, error) {
	values, err := s.values(ctx, shard, unconfirmed, shard.start+binKind+bin)
	if err != nil {
		return nil, err
	}
	return []byte(values[0]), nil
}

// values returns what some keys hold, with "" for a missing one.
func (s *Store) values(ctx context.Context, shard *shard, confirm bool, keys ...any) ([]string, error) {
	if shard.snapshot != "" {
		return s.pastValues(ctx, shard, keys)
	}
	return s.texts(ctx, shard, confirm, append([]any{"mget", shard.mark}, keys...)...)
}

// texts calls a command whose reply is a shard's mark, and then more.
func (s *Store) texts(ctx context.Context, shard *shard, confirm bool, command ...any) ([]string, error) {
	reply, err := s.call(ctx, shard.mark, confirm, command...)
	if err != nil {
		return nil, err
	}
	values, err := reply.Slice()
	if err != nil || len(values) == 0 {
		return nil, s.unavailable("its reply has an unknown shape")
	}
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i], _ = value.(string) // or nil
	}
	return texts[1:], s.checkMark(texts[0])
}
