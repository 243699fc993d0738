package engine

import (
	"context"

	"github.com/uniques-dev/uniques/internal/engine/keyspace"
	"github.com/uniques-dev/uniques/internal/engine/stream"
)

// OpenKeyspace starts the keyspace that Redis clients use, with the streams' feeds. note is told what becomes
// of the ids that are written to a feed's keys. The caller closes the keyspace before the store.
func (e *Engine) OpenKeyspace(ctx context.Context, options keyspace.Options, note func(stream.FeedOutcome)) (*keyspace.Keyspace, error) {
	options.Feeder = e.streams.Feeds(note)
	return keyspace.Open(ctx, e.Store, e.Now, options)
}
