package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/engine/keyspace"
	"github.com/uniques-dev/uniques/internal/store"
)

// Storage reads every key, so nothing is left out of its total, and the catalog says whose each is.
func (e *Engine) Storage(ctx context.Context) (api.StorageReport, error) {
	owners, err := e.catalog.Owners(ctx)
	if err != nil {
		return api.StorageReport{}, err
	}
	footprint := store.FootprintOf(e.Store)
	parts := map[catalog.Owner]*api.StoragePart{}
	add := func(key store.Key, value []byte) error {
		owner, ok := owners.Of(key)
		switch {
		case ok:
		case idset.IsDictionary(key.Group):
			owner.Noun = "dictionary"
		case keyspace.Owns(key):
			owner.Noun = "keyspace"
		default:
			owner.Noun = "bookkeeping"
		}
		if parts[owner] == nil {
			parts[owner] = &api.StoragePart{Kind: owner.Noun, Name: owner.Name}
		}
		parts[owner].Keys++
		parts[owner].Bytes += footprint.Of(key, value)
		return nil
	}
	for shard := range e.Store.Info().Shards {
		if err := e.Store.Scan(ctx, shard, add); err != nil {
			return api.StorageReport{}, err
		}
	}
	report := api.StorageReport{DiskBytes: footprint.DiskBytes, Parts: []api.StoragePart{}}
	for _, part := range parts {
		report.Bytes += part.Bytes
		report.Parts = append(report.Parts, *part)
	}
	slices.SortFunc(report.Parts, func(a, b api.StoragePart) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	return report, nil
}
