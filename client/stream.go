package client

import "context"

func streamPath(name, rest string) string { return resourcePath("streams", name, rest) }

// PutStream makes a stream, or changes what may be changed of one.
func (c *Client) PutStream(ctx context.Context, name string, settings StreamSettings) (StreamSettings, error) {
	return put[StreamSettings](ctx, c, streamPath(name, ""), settings)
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
