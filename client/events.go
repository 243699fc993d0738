package client

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/uniques-dev/uniques/internal/connect/retry"
	"github.com/uniques-dev/uniques/internal/input/jsontext"
)

// Send posts events once. Repeating a call with the same key, if it is not empty, changes nothing.
func (c *Client) Send(ctx context.Context, stream, idempotencyKey string, events ...Event) (EventsReply, error) {
	return c.SendBatch(ctx, stream, Batch{JSON: jsontext.AppendEvents(nil, events...), IdempotencyKey: idempotencyKey})
}

// SendBatch posts a batch once.
func (c *Client) SendBatch(ctx context.Context, stream string, batch Batch) (EventsReply, error) {
	if batch.Columns != nil {
		if err := batch.Columns.Check(); err != nil {
			return EventsReply{}, err
		}
		batch.JSON = jsontext.AppendColumns(make([]byte, 0, 32*batch.Columns.Len()*(len(batch.Columns.Fields)+1)), batch.Columns)
	}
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
	return retry.Send(ctx, c, stream, batch)
}

// FileMarks returns how far the files with this hash of their first record have been counted.
func (c *Client) FileMarks(ctx context.Context, stream, file string) (FileMarks, error) {
	return get[FileMarks](ctx, c, streamPath(stream, "/files/"+escapeSegment(file)))
}
