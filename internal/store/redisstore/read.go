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

// read is confirmed. A later write could not vouch for it: by then a replica that lacks what was read may be the primary.
func (s *Store) read(ctx context.Context, shard *shard, entries []string, visit func(int, []byte) error) error {
	command := append(make([]any, 0, 2+len(entries)), "mget", shard.mark)
	for _, entry := range entries {
		command = append(command, shard.values+entry)
	}
	values, err := s.texts(ctx, shard, confirmed, command...)
	var buffer []byte
	for i := 0; i < len(values) && err == nil; i++ {
		if values[i] != "" {
			buffer = append(buffer[:0], values[i]...)
			err = visit(i, buffer)
		}
	}
	return err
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

var listScript = newScript(`#!lua flags=no-writes
local entries = redis.call(ARGV[1], KEYS[2], ARGV[2], ARGV[3], 'LIMIT', 0, ARGV[4])
table.insert(entries, 1, redis.call('GET', KEYS[1]) or '')
return entries`)

// pageEntries keeps one reply to some tens of megabytes, since a chunk of an exact set is up to 128 KB.
const pageEntries = 256

// List implements [store.Store].
func (s *Store) List(ctx context.Context, shard int, r store.Range, visit func(name, value []byte) error) error {
	group := entryOf(store.Key{Group: r.Group})
	end := group + r.To
	if r.To == "" {
		end = store.Successor(group)
	}
	command, from, to := "ZRANGEBYLEX", "["+group+r.From, "("+end
	if r.Reverse {
		command, from, to = "ZREVRANGEBYLEX", to, from
	}
	return s.walk(ctx, &s.shards[shard], command, from, to, r.Limit, func(entry string, value []byte) error {
		return visit([]byte(entry[len(group):]), value)
	})
}

// Scan implements [store.Store].
func (s *Store) Scan(ctx context.Context, shard int, visit func(store.Key, []byte) error) error {
	return s.walk(ctx, &s.shards[shard], "ZRANGEBYLEX", "-", "+", 0, func(entry string, value []byte) error {
		key, err := keyOf(entry)
		if err != nil {
			return err
		}
		return visit(key, value)
	})
}

// walk reads a page of the index, and then those values. One that is deleted between the two does not count towards the limit.
func (s *Store) walk(ctx context.Context, shard *shard, command, from, to string, limit int, visit func(entry string, value []byte) error) error {
	for visited := 0; limit == 0 || visited < limit; {
		page := pageEntries
		if limit > 0 {
			page = min(page, limit-visited)
		}
		entries, err := s.texts(ctx, shard, unconfirmed, "evalsha", listScript, 2, shard.mark, shard.index, command, from, to, page)
		if err != nil || len(entries) == 0 {
			return err
		}
		err = s.read(ctx, shard, entries, func(i int, value []byte) error {
			visited++
			return visit(entries[i], value)
		})
		if err != nil || len(entries) < page {
			return err
		}
		from = "(" + entries[page-1]
	}
	return nil
}
