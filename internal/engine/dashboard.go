package engine

import (
	"context"
	"time"

	"github.com/uniques-dev/uniques/internal/engine/stream"
)

// Kept returns the time that a stream can answer for, from which the dashboard makes its controls.
func (e *Engine) Kept(ctx context.Context, name string) (stream.Kept, error) {
	return e.streams.Kept(ctx, name)
}

// LastClaim returns when a campaign last handed out ids, so that the dashboard can show those that are sending first.
func (e *Engine) LastClaim(ctx context.Context, campaign string) (time.Time, error) {
	return e.campaigns.LastClaim(ctx, campaign)
}
