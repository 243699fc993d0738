package redisstore

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/internal/store"
)

// span is the entries from low up to, but not including, high.
type span struct {
	low, high string
	reverse   bool
}

var everything = span{high: strings.Repeat("\xff", 10)} // no uvarint starts so

func spanOf(r store.Range) span {
	group := entryOf(store.Key{Group: r.Group})
	if r.To == "" {
		return span{group + r.From, store.Successor(group), r.Reverse}
	}
	return span{group + r.From, group + r.To, r.Reverse}
}

// List implements [store.Store].
func (s *Store) List(ctx context.Context, shard int, r store.Range, visit func(name, value []byte) error) error {
	groupBytes := len(entryOf(store.Key{Group: r.Group}))
	return s.walk(ctx, &s.shards[shard], spanOf(r), r.Limit, r.NamesOnly, func(entry string, value []byte) error {
		return visit([]byte(entry[groupBytes:]), value)
	})
}

// Groups implements [store.Store]. It lists one key of each.
func (s *Store) Groups(ctx context.Context, shard int) ([]string, error) {
	return s.groups(ctx, &s.shards[shard])
}

func (s *Store) groups(ctx context.Context, shard *shard) (groups []string, err error) {
	for left := everything; ; {
		before := len(groups)
		err = s.walk(ctx, shard, left, 1, true, func(entry string, _ []byte) error {
			key, err := keyOf(entry)
			groups = append(groups, key.Group)
			return err
		})
		if err != nil || len(groups) == before {
			return groups, err
		}
		left.low = spanOf(store.Range{Group: groups[before]}).high
	}
}

// Scan implements [store.Store].
func (s *Store) Scan(ctx context.Context, shard int, visit func(store.Key, []byte) error) error {
	return s.scan(ctx, &s.shards[shard], everything, visit)
}

func (s *Store) scan(ctx context.Context, shard *shard, part span, visit func(store.Key, []byte) error) error {
	return s.walk(ctx, shard, part, 0, false, func(entry string, value []byte) error {
		key, err := keyOf(entry)
		if err != nil {
			return err
		}
		return visit(key, value)
	})
}

// pageEntries keeps one reply to some tens of megabytes, since a chunk of an exact set is up to 128 KB.
const pageEntries = 256

// walk finds a page of entries, and then reads their values. One that is deleted between the two does not count towards the limit.
func (s *Store) walk(ctx context.Context, shard *shard, left span, limit int, namesOnly bool, visit func(entry string, value []byte) error) error {
	for visited := 0; left.low < left.high && (limit == 0 || visited < limit); {
		size := pageEntries
		if limit > 0 {
			size = min(size, limit-visited)
		}
		entries, covered, err := s.nextPage(ctx, shard, left, size)
		if err != nil {
			return err
		}
		count := func(i int, value []byte) error {
			visited++
			return visit(entries[i], value)
		}
		if namesOnly {
			for i := 0; i < len(entries) && err == nil; i++ {
				err = count(i, nil)
			}
		} else if len(entries) > 0 {
			err = s.read(ctx, shard, entries, count)
		}
		if err != nil {
			return err
		}
		if left.reverse {
			left.high = covered.low
		} else {
			left.low = covered.high
		}
	}
	return ctx.Err()
}

// nextPage returns the first entries of a span, and the part of the span that they cover. The page ends after
// size entries, or with the first bin, so that only one bin has to be read for it.
func (s *Store) nextPage(ctx context.Context, shard *shard, part span, size int) (entries []string, _ span, err error) {
	bin, entries, err := s.readIndex(ctx, shard, part, size)
	if err == nil && bin != "" {
		if part.reverse {
			part.low = max(part.low, bin)
		} else {
			part.high = min(part.high, store.Successor(bin))
		}
		entries, err = s.entriesWithBin(ctx, shard, part, size, bin)
	}
	if err != nil || len(entries) < size {
		return entries, part, err
	}
	last := entries[size-1]
	if part.reverse {
		part.low = last
	} else {
		part.high = last + "\x00"
	}
	return entries[:size], part, nil
}

// entriesWithBin reads the index after the bin. Records only ever leave a bin for their own keys, so none is missed.
func (s *Store) entriesWithBin(ctx context.Context, shard *shard, part span, size int, bin string) ([]string, error) {
	stored, err := s.readBin(ctx, shard, bin)
	if err != nil {
		return nil, err
	}
	_, entries, err := s.readIndex(ctx, shard, part, size)
	if err != nil {
		return nil, err
	}
	var entry []byte
	err = eachRecord(bin, stored, func(rest, _ []byte) {
		entry = append(append(entry[:0], bin...), rest...)
		if string(entry) >= part.low && string(entry) < part.high {
			entries = append(entries, string(entry))
		}
	})
	slices.Sort(entries)
	if part.reverse {
		slices.Reverse(entries)
	}
	return slices.Compact(entries), err
}

var indexScript = newScript(`#!lua flags=no-writes
local found = redis.call(ARGV[1], KEYS[2], ARGV[4], ARGV[5], 'LIMIT', 0, ARGV[6])
table.insert(found, 1, redis.call(ARGV[1], KEYS[2], ARGV[2], ARGV[3], 'LIMIT', 0, 1)[1] or '')
table.insert(found, 1, redis.call('GET', KEYS[1]) or '')
return found`)

// indexBounds returns the bounds, as ZRANGEBYLEX takes them, of the bins that may have entries of a span, and of the entries' own keys.
func (part span) indexBounds() (bins, own []string) {
	bins = []string{"[" + binKind + cmp.Or(binOf(part.low), part.low), "(" + binKind + part.high}
	return bins, []string{"[" + ownKind + part.low, "(" + ownKind + part.high}
}

// readIndex returns the first bin that may have entries of a span, if there is one, and the first entries that have their own keys.
func (s *Store) readIndex(ctx context.Context, shard *shard, part span, size int) (bin string, entries []string, err error) {
	bin, entries, err = s.readSortedSet(ctx, shard, shard.index, part, size)
	if err != nil || shard.snapshot == "" {
		return bin, entries, err
	}
	// A snapshot, which is only read forwards, also has the keys that have left the index since its moment.
	changedBin, changed, err := s.readSortedSet(ctx, shard, shard.changed, part, size)
	if bin == "" || changedBin != "" && changedBin < bin {
		bin = changedBin
	}
	entries = slices.Compact(slices.Sorted(slices.Values(append(entries, changed...))))
	return bin, entries[:min(size, len(entries))], err
}

func (s *Store) readSortedSet(ctx context.Context, shard *shard, key string, part span, size int) (bin string, entries []string, err error) {
	command := "ZRANGEBYLEX"
	bins, own := part.indexBounds()
	if part.reverse {
		command = "ZREVRANGEBYLEX"
		slices.Reverse(bins)
		slices.Reverse(own)
	}
	found, err := s.texts(ctx, shard, unconfirmed, "evalsha", indexScript, 2, shard.mark, key, command, bins[0], bins[1], own[0], own[1], size)
	if err != nil {
		return "", nil, err
	}
	for i := range found {
		found[i] = found[i][min(1, len(found[i])):] // its kind
	}
	return found[0], found[1:], nil
}
