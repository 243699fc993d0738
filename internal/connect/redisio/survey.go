package redisio

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/redis/go-redis/v9"

	"github.com/uniques-dev/uniques/internal/input/rediskey"
	"github.com/uniques-dev/uniques/internal/period"
)

// Family is the keys of one type whose names follow one pattern.
type Family struct {
	Pattern string `json:"pattern"`
	Type    string `json:"type"` // one of Types, or text, or Redis's name for it
	Keys    int64  `json:"keys"`
	// Bytes is what MEMORY USAGE says, or nil where Redis refuses that.
	Bytes   *int64 `json:"bytes"`
	Example string `json:"example"`

	Serializer rediskey.Serializer `json:"serializer,omitempty"` // that seems to have written the ids
	Bit        string              `json:"bit,omitempty"`        // BitDay for check-ins

	// Name is the pattern's own words, as a name for a stream.
	Name string `json:"-"`
	// HasPeriod is set if the keys say which period they are of, and IsShared if the pattern fits keys of other types too.
	HasPeriod, IsShared bool `json:"-"`
}

// Survey returns the families of the keys that match a glob, the largest first. It sends no command that writes.
func Survey(ctx context.Context, c redis.UniversalClient, glob string) ([]Family, error) {
	names, err := scanNames(ctx, c, glob, func(string) bool { return true })
	if err != nil {
		return nil, fmt.Errorf("scan Redis: %w", err)
	}
	keys := make([]*sourceKey, len(names))
	for i, name := range names {
		keys[i] = &sourceKey{name: name}
	}
	bytes := map[*sourceKey]int64{}
	for some := range slices.Chunk(keys, pipelineKeys) {
		if err := inspect(ctx, c, some); err != nil {
			return nil, fmt.Errorf("read from Redis: %w", err)
		}
		if bytes != nil && !measure(ctx, c, some, bytes) {
			bytes = nil
		}
	}
	keys = slices.DeleteFunc(keys, func(key *sourceKey) bool { return key.kind == gone })
	families := []Family{}
	for _, g := range groupByName(keys) {
		families = append(families, g.families(bytes)...)
	}
	slices.SortFunc(families, func(a, b Family) int {
		size := func(f Family) int64 { return *cmp.Or(f.Bytes, &f.Keys) }
		return cmp.Or(cmp.Compare(size(b), size(a)), cmp.Compare(a.Pattern, b.Pattern), cmp.Compare(a.Type, b.Type))
	})
	return families, ctx.Err()
}

// measure reports false if Redis will not say how much memory keys take, as hosted services may not.
func measure(ctx context.Context, c redis.UniversalClient, keys []*sourceKey, bytes map[*sourceKey]int64) bool {
	pipe := c.Pipeline()
	sizes := make([]*redis.IntCmd, len(keys))
	for i, key := range keys {
		sizes[i] = pipe.MemoryUsage(ctx, key.name)
	}
	err := run(ctx, pipe)
	for i, key := range keys {
		bytes[key] = sizes[i].Val()
	}
	return err == nil
}

// families splits a group by type.
func (g *nameGroup) families(bytes map[*sourceKey]int64) (families []Family) {
	byType := map[string][]*sourceKey{}
	for _, key := range g.keys {
		byType[key.kind] = append(byType[key.kind], key)
	}
	for _, kind := range []string{Counter, text} {
		// Some short bitmaps read as digits or text by chance.
		if len(byType[kind]) > 0 && len(byType[Bitmap]) > len(byType[kind]) {
			byType[Bitmap] = append(byType[Bitmap], byType[kind]...)
			delete(byType, kind)
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(byType)) {
		keys := byType[kind]
		f := Family{Type: kind, Keys: int64(len(keys)), Example: shown(keys[0].name), Name: g.words(), HasPeriod: g.per != ""}
		f.IsShared = slices.ContainsFunc(g.keys, func(key *sourceKey) bool { return key.kind != kind })
		if kind == Bitmap && g.hasFields() && (g.per == period.Month && looksLikeCheckIns(keys, monthBytes) || g.year() >= 0 && looksLikeCheckIns(keys, yearBytes)) {
			f.Bit, f.HasPeriod = BitDay, true
		}
		f.Pattern = g.pattern(f.Bit == BitDay)
		if bytes != nil {
			f.Bytes = new(int64)
		}
		for _, key := range keys {
			if bytes != nil {
				*f.Bytes += bytes[key]
			}
			f.Serializer = cmp.Or(f.Serializer, key.members)
		}
		if kind == Sketch || kind == Counter {
			_, f.Serializer = rediskey.Name(keys[0].name)
		}
		families = append(families, f)
	}
	return families
}
