package redisstore

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/uniques-dev/uniques/internal/store"
)

// The record is the line that describes the store: its format, its number of shards and a random name. Each shard
// has a copy, called its mark, and every call compares that with the record that this process knows. So a process
// notices at once when Redis has lost a shard, and can neither read nor write once the format has changed.
//
// The shards cannot be changed together. So while a change is on its way, the record's key holds:
//
//	unfinished NEW[ after OLD]
//
// Whoever finds it so brings the marks from OLD to NEW, and then stores NEW. In a new store there is no OLD.
const detailsText, unfinished, after = "%d shards, %s", "unfinished ", " after "

// Format implements [store.Versioned].
func (s *Store) Format() store.Format { return s.format }

// SetFormat implements [store.Versioned].
func (s *Store) SetFormat(ctx context.Context, format store.Format) error {
	_, details, _ := store.ParseDescription(s.record) // it was checked when it was read
	return s.changeRecord(ctx, s.record, format.Describe(details))
}

// changeRecord changes the record if it is old, unless next is empty. It then adopts whichever record holds.
func (s *Store) changeRecord(ctx context.Context, old, next string) error {
	key := s.prefix + recordKey
	stored, err := s.get(ctx, key)
	if err == nil && stored == old && next != old && next != "" {
		stored, err = s.swap(ctx, key, old, strings.TrimSuffix(unfinished+next+after+old, after))
	}
	for err == nil {
		if stored == "" {
			return fmt.Errorf("%s has none", s.name)
		}
		change, isUnfinished := strings.CutPrefix(stored, unfinished)
		record, previous, _ := strings.Cut(change, after)
		if err := s.adopt(record); err != nil || !isUnfinished {
			return err
		}
		stored, err = s.finishChange(ctx, stored, previous)
	}
	return err
}

func (s *Store) adopt(record string) error {
	format, details, err := store.ParseDescription(record)
	if err != nil {
		return err
	}
	var count int
	if _, err := fmt.Sscanf(details, detailsText, &count, new(string)); err != nil || count < 1 || count > MaxShards {
		return errors.New("its record is damaged")
	}
	s.record, s.format, s.shards = record, format, newShards(s.prefix, count)
	return nil
}

// finishChange brings each mark to the adopted record, and returns what the record's key then holds.
func (s *Store) finishChange(ctx context.Context, stored, previous string) (string, error) {
	key := s.prefix + recordKey
	for _, shard := range s.shards {
		mark, err := s.swap(ctx, shard.mark, previous, s.record)
		if err != nil {
			return "", err
		}
		if mark == s.record {
			continue
		}
		// Another process may have finished this change and begun the next.
		latest, err := s.get(ctx, key)
		if err == nil && latest == stored {
			err = fmt.Errorf("%s has only part of an earlier store; bring the rest back, or delete all keys with this prefix", s.name)
		}
		return latest, err
	}
	return s.swap(ctx, key, stored, s.record)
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

var swapScript = newScript(`#!lua flags=allow-oom
local value = redis.call('GET', KEYS[1]) or ''
if value ~= ARGV[1] then return value end
redis.call('SET', KEYS[1], ARGV[2])
return ARGV[2]`)

// swap sets a key if it holds old, where "" stands for a missing key. It returns what the key then holds.
func (s *Store) swap(ctx context.Context, key, old, next string) (string, error) {
	reply, err := s.call(ctx, key, confirmed, "evalsha", swapScript, 1, key, old, next)
	if err != nil {
		return "", err
	}
	return reply.Text()
}
