package redisstore

import (
	"context"
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/internal/store"
)

// One call of findScript looks at up to findRanges ranges and returns up to findKeys keys, which holds Redis up for about a millisecond.
const findRanges, findKeys = 200, 1000

// findScript takes a limit, and then pairs of bounds. It returns the shard's mark, and the members of the index within the bounds.
var findScript = newScript(`#!lua flags=no-writes
local found, limit = {redis.call('GET', KEYS[1]) or ''}, tonumber(ARGV[1])
for i = 2, #ARGV, 2 do
  if #found > limit then break end
  for _, member in ipairs(redis.call('ZRANGEBYLEX', KEYS[2], ARGV[i], ARGV[i + 1], 'LIMIT', 0, limit + 1 - #found)) do
    found[#found + 1] = member
  end
end
return found`)

// DeleteRanges implements [store.Store]. One call finds what many ranges have, so a sweep with nothing to do costs one call for each shard.
func (s *Store) DeleteRanges(ctx context.Context, number int, ranges []store.Range) error {
	shard := &s.shards[number]
	for some := range slices.Chunk(ranges, findRanges) {
		var spans []span
		command := []any{"evalsha", findScript, 2, shard.mark, shard.index, findKeys}
		for _, r := range some {
			part := spanOf(r)
			bins, own := part.indexBounds()
			spans, command = append(spans, part), append(command, bins[0], bins[1], own[0], own[1])
		}
		// Each range leaves at most two bins in place, which is far from filling a page.
		for isFull := true; isFull; {
			found, err := s.texts(ctx, shard, unconfirmed, command...)
			if err == nil {
				err = s.deleteFound(ctx, shard, spans, found)
			}
			if err != nil {
				return err
			}
			isFull = len(found) == findKeys
		}
	}
	return nil
}

// deleteFound deletes members of the index with their keys. Of a bin that reaches past a span's end, only the span's records go.
func (s *Store) deleteFound(ctx context.Context, shard *shard, spans []span, found []string) error {
	p := &plan{script: freeingScript}
	for _, member := range found {
		bin, isBin := strings.CutPrefix(member, binKind)
		isInside := func(part span) bool { return part.low <= bin && store.Successor(bin) <= part.high }
		if !isBin || slices.ContainsFunc(spans, isInside) {
			p.change(member, store.Change{Action: store.Delete})
		} else if err := s.deleteRecords(ctx, shard, spans, bin); err != nil {
			return err
		}
	}
	if len(p.changes) == 0 {
		return nil
	}
	return s.apply(ctx, shard, p)
}

func (s *Store) deleteRecords(ctx context.Context, shard *shard, spans []span, bin string) error {
	stored, err := s.readBin(ctx, shard, bin)
	if err != nil {
		return err
	}
	held, err := decodeRecords(bin, stored)
	w := store.Write{Lazy: true, Frees: true}
	for rest := range held {
		entry := bin + rest
		if slices.ContainsFunc(spans, func(part span) bool { return part.low <= entry && entry < part.high }) {
			key, _ := keyOf(entry) // a bin's name has a whole group in it
			w.Add(store.Delete, key, nil)
		}
	}
	if err != nil || len(w.Changes) == 0 {
		return err
	}
	return s.writeWithBins(ctx, shard, &w)
}
