package store

import "context"

// Reclaimer is a store in which a deleted key goes on taking space until its part of the store is next rewritten.
type Reclaimer interface {
	// Reclaim rewrites a range now. It costs as much as the keys that are left in it.
	Reclaim(ctx context.Context, r Range) error
}
