package store

import (
	"context"
)

// Batch is writes to one shard that need not be atomic, sent in pieces that keep a store responsive.
type Batch struct {
	Store Store
	Shard int
	// Write takes the changes. Call FlushIfFull after adding some, and Flush after the last.
	Write Write

	measured, bytes int
}

// FlushIfFull sends the changes if there are enough.
func (b *Batch) FlushIfFull(ctx context.Context) error {
	const maxKeys, maxBytes = 500, 1 << 20
	for ; b.measured < len(b.Write.Changes); b.measured++ {
		b.bytes += len(b.Write.Changes[b.measured].Value)
	}
	if b.measured < maxKeys && b.bytes < maxBytes {
		return nil
	}
	return b.Flush(ctx)
}

// Flush sends the changes. They are stored for good once a later write to the shard is.
func (b *Batch) Flush(ctx context.Context) error {
	w := b.Write
	b.Write, b.measured, b.bytes = Write{}, 0, 0
	if len(w.Changes) == 0 {
		return nil
	}
	// A store that resends may fail over, and so lose a lazy write even though a later one succeeds.
	w.Lazy = !b.Store.Info().Resends
	return b.Store.Write(ctx, b.Shard, &w)
}
