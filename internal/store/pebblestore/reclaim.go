package pebblestore

import (
	"context"

	"github.com/uniques-dev/uniques/internal/store"
)

// Reclaim implements [store.Reclaimer].
func (s *Store) Reclaim(ctx context.Context, r store.Range) error {
	if err := s.checkRoom(&store.Write{Frees: true}, 0); err != nil {
		return err
	}
	lower, upper := bounds(r)
	return s.compact(ctx, lower, upper, false)
}
