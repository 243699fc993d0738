package store

import "context"

// Reclaimer is a store in which a deleted key goes on taking space until its part of the store is next rewritten.
type Reclaimer interface {
	// Reclaim rewrites a range now. It costs as much as the keys that are left in it.
	Reclaim(ctx context.Context, r Range) error
}

// Scrubber is a store whose files are its own, and may hold what has been deleted or replaced.
type Scrubber interface {
	// Scrub removes from every file all that was deleted or replaced before the call. It may rewrite the whole store.
	// A file that a read still has open goes when that read ends.
	Scrub(ctx context.Context) error
}
