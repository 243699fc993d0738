package engine

import (
	"context"

	"github.com/uniques-dev/uniques/api"
)

func (e *Engine) Hit(ctx context.Context, stream, origin string, hit api.Hit) error {
	if err := e.CheckOrigin(ctx, stream, origin); err != nil {
		return err
	}
	return e.HitRaw(ctx, stream, hit)
}

// CheckOrigin fails unless a stream is open to the pages of an origin.
func (e *Engine) CheckOrigin(ctx context.Context, stream, origin string) error {
	return e.streams.CheckOrigin(ctx, stream, origin)
}

// HitRaw is Hit for a server, which has checked the origin before it read the body.
func (e *Engine) HitRaw(ctx context.Context, stream string, hit api.Hit) error {
	return e.streams.Hit(ctx, stream, hit)
}

func (e *Engine) Counter(ctx context.Context, stream, page string) (api.Counter, error) {
	return e.streams.Counter(ctx, stream, page)
}
