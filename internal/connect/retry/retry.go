// Package retry waits out a server, a store or a broker that is away. The client and the
// connectors all use it, so they agree on which failures are worth another try, and how soon.
package retry

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/uniques-dev/uniques/api"
)

const firstPause, longestPause = 20 * time.Millisecond, 5 * time.Second

// IsFinal reports whether the same request would only be refused again.
func IsFinal(err error) bool {
	status := api.StatusFor(err)
	return api.IsRefusal(err) && status != http.StatusRequestTimeout && status != http.StatusTooManyRequests
}

// Backoff is the pauses in one run of failures. Its zero value is ready for the first.
type Backoff struct{ pause time.Duration }

// Wait pauses about twice as long as the time before, or as long as the failure asks.
// The length is partly random, so that callers do not all come back at once. It returns false if ctx ends.
func (b *Backoff) Wait(ctx context.Context, failure error) bool {
	b.pause = min(max(2*b.pause, firstPause), longestPause)
	wait := b.pause/2 + rand.N(b.pause/2)
	if refusal, ok := errors.AsType[*api.Error](failure); ok {
		wait = max(wait, min(refusal.RetryAfter, longestPause))
	}
	select {
	case <-ctx.Done():
		return false
	case <-time.After(wait):
		return true
	}
}

// Do repeats a call until it succeeds, its failure is final, or ctx ends. The call must be safe to repeat.
func Do[Reply any](ctx context.Context, call func() (Reply, error)) (Reply, error) {
	var backoff Backoff
	for {
		reply, err := call()
		if err == nil || IsFinal(err) || !backoff.Wait(ctx, err) {
			return reply, err
		}
	}
}

// Sender is a client or an engine.
type Sender interface {
	SendBatch(ctx context.Context, stream string, batch api.Batch) (api.EventsReply, error)
}

// Send is [Do] for a batch. One with no idempotency key is given one, so that it counts once.
func Send(ctx context.Context, to Sender, stream string, batch api.Batch) (api.EventsReply, error) {
	if batch.IdempotencyKey == "" {
		batch.IdempotencyKey = fmt.Sprintf("%016x%016x", rand.Uint64(), rand.Uint64())
	}
	return Do(ctx, func() (api.EventsReply, error) { return to.SendBatch(ctx, stream, batch) })
}
