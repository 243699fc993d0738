package client

import (
	"context"
	"encoding/json"
	"net/http"
)

func resourcePath(kind, name, rest string) string {
	return "/v1/" + kind + "/" + escapeSegment(name) + rest
}

func remove(ctx context.Context, c *Client, path string) error {
	_, err := call[struct{}](ctx, c, request{method: http.MethodDelete, path: path})
	return err
}

func keyedHeader(contentType, idempotencyKey string) http.Header {
	header := http.Header{"Content-Type": {contentType}}
	if idempotencyKey != "" {
		header.Set("Idempotency-Key", idempotencyKey)
	}
	return header
}

// post makes a call that changes something.
func post[Reply, Body any](ctx context.Context, c *Client, path, idempotencyKey string, body Body) (reply Reply, err error) {
	encoded, err := json.Marshal(body)
	if err != nil {
		return reply, err
	}
	return call[Reply](ctx, c, request{method: http.MethodPost, path: path, header: keyedHeader("application/json", idempotencyKey), body: encoded})
}
