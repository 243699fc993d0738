package client

import (
	"context"

	"github.com/uniques-dev/uniques/internal/serve/urlquery"
)

func streamPath(name, rest string) string { return resourcePath("streams", name, rest) }

// PutStream makes a stream, or changes what may be changed of one.
func (c *Client) PutStream(ctx context.Context, name string, settings StreamSettings) (StreamSettings, error) {
	return put[StreamSettings](ctx, c, streamPath(name, ""), settings)
}

// Stream returns a stream with what it stores. That reads all of it, so do not poll it.
func (c *Client) Stream(ctx context.Context, name string) (StreamDetails, error) {
	return get[StreamDetails](ctx, c, streamPath(name, ""))
}

// StreamSettings returns the settings in force. A write token may ask too.
func (c *Client) StreamSettings(ctx context.Context, name string) (StreamSettings, error) {
	return get[StreamSettings](ctx, c, streamPath(name, "/settings"))
}

// Streams lists the streams.
func (c *Client) Streams(ctx context.Context) ([]Stream, error) {
	list, err := get[StreamList](ctx, c, "/v1/streams")
	return list.Streams, err
}

// DeleteStream deletes a stream and its data.
func (c *Client) DeleteStream(ctx context.Context, name string) error {
	return remove(ctx, c, streamPath(name, ""))
}

// Count returns the events and uniques of a stream.
func (c *Client) Count(ctx context.Context, stream string, q CountQuery) (CountReply, error) {
	return get[CountReply](ctx, c, streamPath(stream, "/count")+urlquery.Encode(q))
}
