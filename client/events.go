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

	"github.com/uniques-dev/uniques/internal/jsontext"
)

// Event is the fields of one event. Its time may be RFC 3339 or a Unix time; with none it is now.
type Event map[string]string

// appendJSON writes a line with its keys in order, so that equal events give equal bodies.
func (e Event) appendJSON(dst []byte) []byte {
	dst = append(dst, '{')
	for i, name := range slices.Sorted(maps.Keys(e)) {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = jsontext.AppendString(append(jsontext.AppendString(dst, name), ':'), e[name])
	}
	return append(dst, "}\n"...)
}

// EventsReply says what became of a batch.
type EventsReply struct {
	Accepted int64 `json:"accepted"`
	Rejected int64 `json:"rejected"`
	// Errors has the first 100 rejected events.
	Errors []EventError `json:"errors"`
}

// EventError is why an event was rejected.
type EventError struct {
	Line   int    `json:"line" doc:"From 1. In an array, the event's position."`
	Reason string `json:"reason"`
}

// Send posts events once. Repeating a call with the same key, if it is not empty, changes nothing.
func (c *Client) Send(ctx context.Context, stream, idempotencyKey string, events ...Event) (EventsReply, error) {
	var body []byte
	for _, event := range events {
		body = event.appendJSON(body)
	}
	return c.SendBatch(ctx, stream, Batch{JSON: body, IdempotencyKey: idempotencyKey})
}

// Batch is events that are already JSON: one object, an array, or JSON Lines.
type Batch struct {
	JSON           []byte
	IdempotencyKey string
	Step           *FileStep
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

// FileMark is how far a file has been counted: an offset in its decompressed text, and the hash of all before it.
type FileMark struct {
	Offset int64  `json:"offset"`
	Hash   string `json:"hash"`
	// Ended is set where the file ended, for the time being.
	Ended bool `json:"ended,omitempty"`
	// Passed is set once the file has been counted further. The mark then only tells an older copy of it.
	Passed bool `json:"passed,omitempty"`
}

// FileMarks is the marks of the files that start with one same record.
type FileMarks struct {
	Version int64      `json:"version"`
	Marks   []FileMark `json:"marks"`
}

// FileStepHeader carries a [FileStep] as JSON.
const FileStepHeader = "Uniques-File-Step"

// FileStep makes a batch a step through a file. It fails with 409 if another has taken that step.
type FileStep struct {
	File string `json:"file"` // the hash of its first record
	// From is where the batch starts. If nil, the file is new, and Version must be that of its marks.
	From    *FileMark `json:"from,omitempty"`
	Version int64     `json:"version"`
	To      FileMark  `json:"to"`
}

// FileMarks returns how far the files with this hash of their first record have been counted.
func (c *Client) FileMarks(ctx context.Context, stream, file string) (FileMarks, error) {
	return get[FileMarks](ctx, c, streamPath(stream, "/files/"+escapeSegment(file)), nil)
}
