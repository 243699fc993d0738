package client

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"github.com/uniques-dev/uniques/internal/input/jsontext"
)

// appendEvent writes a line with its keys in order, so that equal events give equal bodies.
func appendEvent(dst []byte, e Event) []byte {
	dst = append(dst, '{')
	for i, name := range slices.Sorted(maps.Keys(e)) {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = jsontext.AppendString(append(jsontext.AppendString(dst, name), ':'), e[name])
	}
	return append(dst, "}\n"...)
}

// Send posts events once. Repeating a call with the same key, if it is not empty, changes nothing.
func (c *Client) Send(ctx context.Context, stream, idempotencyKey string, events ...Event) (EventsReply, error) {
	var body []byte
	for _, event := range events {
		body = appendEvent(body, event)
	}
	return c.SendBatch(ctx, stream, Batch{JSON: body, IdempotencyKey: idempotencyKey})
}

// SendBatch posts a batch once.
func (c *Client) SendBatch(ctx context.Context, stream string, batch Batch) (EventsReply, error) {
	header := keyedHeader("application/x-ndjson", batch.IdempotencyKey)
	if batch.Step != nil {
		step, err := json.Marshal(batch.Step)
		if err != nil {
			return EventsReply{}, err
		}
		header.Set(FileStepHeader, string(step))
	}
	return call[EventsReply](ctx, c, request{method: http.MethodPost, path: streamPath(stream, "/events"), header: header, body: batch.JSON})
}

// SendWithRetries posts a batch again, with growing pauses, until the server gives
// a final answer or ctx ends. A batch with no idempotency key is given one, so it counts once.
func (c *Client) SendWithRetries(ctx context.Context, stream string, batch Batch) (EventsReply, error) {
	const firstPause, longestPause = 20 * time.Millisecond, 5 * time.Second
	if batch.IdempotencyKey == "" {
		batch.IdempotencyKey = fmt.Sprintf("%016x%016x", rand.Uint64(), rand.Uint64())
	}
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		reply, err := c.SendBatch(ctx, stream, batch)
		wait := pause/2 + rand.N(pause/2)
		if refusal, ok := errors.AsType[*Error](err); ok {
			if refusal.Status < 500 && refusal.Status != http.StatusTooManyRequests && refusal.Status != http.StatusRequestTimeout {
				return reply, err
			}
			wait = max(wait, min(refusal.RetryAfter, longestPause))
		}
		if err == nil {
			return reply, nil
		}
		select {
		case <-ctx.Done():
			return reply, err
		case <-time.After(wait):
		}
	}
}

// FileMarks returns how far the files with this hash of their first record have been counted.
func (c *Client) FileMarks(ctx context.Context, stream, file string) (FileMarks, error) {
	return get[FileMarks](ctx, c, streamPath(stream, "/files/"+escapeSegment(file)), nil)
}
