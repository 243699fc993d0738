package client

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
)

// The modes of a stream.
const (
	ModeApprox = "approx"
	ModeExact  = "exact"
)

// StreamSettings says what a stream counts. What is left empty takes its default.
type StreamSettings struct {
	ID         []string            `json:"id,omitzero" doc:"The fields that identify somebody. A comma composes one id of several. Default: id."`
	By         []string            `json:"by,omitzero" doc:"The dimensions, and with a comma their combinations."`
	Time       string              `json:"time,omitempty" doc:"The field with an event's time. Default: time."`
	TZ         string              `json:"tz,omitempty" doc:"The zone of periods, and of times that carry none. Default: UTC."`
	Mode       string              `json:"mode,omitempty" enum:"approx,exact" doc:"Default: approx."`
	ExactBelow *int                `json:"exact_below,omitempty" doc:"An approx cell is exact up to this many ids. Default: 1500."`
	Keep       Keep                `json:"keep,omitzero"`
	MaxValues  *int                `json:"max_values,omitempty" doc:"The most values of a dimension in a day. Default: 100000."`
	Normalize  map[string][]string `json:"normalize,omitzero" doc:"The rules for each id."`
	Link       *Link               `json:"link" required:"false"`
}

// Keep is how long after its end a period is kept: "forever", or such as "36h", "7d" or "4w".
type Keep struct {
	Hour  string `json:"hour,omitempty" doc:"Default: 7d."`
	Day   string `json:"day,omitempty" doc:"Default: forever."`
	Month string `json:"month,omitempty" doc:"Default: forever."`
}

// Link names the two ids from which the id "person" is made.
type Link struct {
	Anonymous string `json:"anonymous"`
	Known     string `json:"known"`
}

// Stream is a stream's name and the settings in force.
type Stream struct {
	Name string `json:"name"`
	StreamSettings
}

// StreamDetails is a stream with what it stores.
type StreamDetails struct {
	Stream
	// First and Last are the first and last day with data, or month where the days have expired.
	First   *string   `json:"first"`
	Last    *string   `json:"last"`
	Storage []Storage `json:"storage"`
}

// Storage is what one grain of one dimension holds. By is empty for the total.
type Storage struct {
	Grain string  `json:"grain"`
	By    string  `json:"by"`
	First *string `json:"first"`
	Last  *string `json:"last"`
	Cells int64   `json:"cells"`
	Bytes int64   `json:"bytes" doc:"Keys and values, before compression."`
}

// StreamList is the streams, by name.
type StreamList struct {
	Streams []Stream `json:"streams"`
}

func streamPath(name, rest string) string { return resourcePath("streams", name, rest) }

// PutStream makes a stream, or changes what may be changed of one.
func (c *Client) PutStream(ctx context.Context, name string, settings StreamSettings) (StreamSettings, error) {
	return callJSON[StreamSettings](ctx, c, http.MethodPut, streamPath(name, ""), settings)
}

// Stream returns a stream with what it stores. That reads all of it, so do not poll it.
func (c *Client) Stream(ctx context.Context, name string) (StreamDetails, error) {
	return get[StreamDetails](ctx, c, streamPath(name, ""), nil)
}

// StreamSettings returns the settings in force. A write token may ask too.
func (c *Client) StreamSettings(ctx context.Context, name string) (StreamSettings, error) {
	return get[StreamSettings](ctx, c, streamPath(name, "/settings"), nil)
}

// Streams lists the streams.
func (c *Client) Streams(ctx context.Context) ([]Stream, error) {
	list, err := get[StreamList](ctx, c, "/v1/streams", nil)
	return list.Streams, err
}

// DeleteStream deletes a stream and its data.
func (c *Client) DeleteStream(ctx context.Context, name string) error {
	return remove(ctx, c, streamPath(name, ""))
}

// Event is the fields of one event. Its time may be RFC 3339 or a Unix time; with none it is now.
type Event map[string]string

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
		header.Set(FileStepHeader, string(bytes.TrimSpace(step)))
	}
	return call[EventsReply](ctx, c, request{method: http.MethodPost, path: streamPath(stream, "/events"), header: header, body: batch.JSON})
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

// Selection chooses events of a stream, and one of their ids.
type Selection struct {
	ID    string   `json:"id,omitempty" doc:"Default: the stream's first."`
	Where []string `json:"where,omitempty" doc:"Conditions F=V. Several on one field mean any of them."`
	From  string   `json:"from,omitempty" doc:"The first period, as it is printed, or today or yesterday."`
	To    string   `json:"to,omitempty" doc:"The last period, which is included."`
	Last  string   `json:"last,omitempty" doc:"The latest periods, such as 24h, 7d, 4w or 3mo."`
}

// values leaves out what is empty. more is further names and values in turn.
func (s Selection) values(more ...string) url.Values {
	values := url.Values{"where": s.Where}
	for pairs := append(more, "id", s.ID, "from", s.From, "to", s.To, "last", s.Last); len(pairs) > 0; pairs = pairs[2:] {
		if pairs[1] != "" {
			values.Set(pairs[0], pairs[1])
		}
	}
	return values
}

// CountQuery is what to count. With no range it is all that is kept.
type CountQuery struct {
	Selection
	By      string // a dimension, or fields of one with commas
	Top     int
	Per     string // hour, day, week or month
	Rolling int
}

// Count returns the events and uniques of a stream.
func (c *Client) Count(ctx context.Context, stream string, q CountQuery) (CountReply, error) {
	number := func(n int) string {
		if n == 0 {
			return ""
		}
		return strconv.Itoa(n)
	}
	return get[CountReply](ctx, c, streamPath(stream, "/count"), q.values("by", q.By, "top", number(q.Top), "per", q.Per, "rolling", number(q.Rolling)))
}
