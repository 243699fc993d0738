package store

import "context"

// Batch is changes to one shard that need not be atomic. It sends them in pieces, so that other writers are not held up.
type Batch struct {
	Store Store
	Shard int
	// Write collects the changes. Its guards and flags apply to every piece. Call Flush after the last change.
	Write Write

	measured, bytes int
}

// Add adds a change, and sends a piece if there is enough for one.
func (b *Batch) Add(ctx context.Context, action Action, key Key, value []byte) error {
	b.Write.Add(action, key, value)
	return b.FlushIfFull(ctx)
}

// FlushIfFull sends a piece if there is enough for one. It is for callers that add to Write themselves.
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
	b.Write.Changes, b.measured, b.bytes = nil, 0, 0
	if len(w.Changes) == 0 {
		return nil
	}
	// A store that resends may fail over, and so lose a lazy write even though a later one succeeds.
	w.Lazy = !b.Store.Info().Resends
	return b.Store.Write(ctx, b.Shard, &w)
}
