package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/input/jsontext"
)

type request struct {
	method, path string
	header       http.Header
	body         []byte
	file         io.Reader // in place of body
}

// escapeSegment also keeps "." and ".." from being read as steps of a path.
func escapeSegment(name string) string { return strings.ReplaceAll(url.PathEscape(name), ".", "%2E") }

func resourcePath(kind, name, rest string) string {
	return "/v1/" + kind + "/" + escapeSegment(name) + rest
}

func keyedHeader(contentType, idempotencyKey string) http.Header {
	header := http.Header{"Content-Type": {contentType}}
	if idempotencyKey != "" {
		header.Set("Idempotency-Key", idempotencyKey)
	}
	return header
}

func get[Reply any](ctx context.Context, c *Client, path string) (Reply, error) {
	return call[Reply](ctx, c, request{method: http.MethodGet, path: path})
}

func put[Reply, Body any](ctx context.Context, c *Client, path string, body Body) (Reply, error) {
	return callJSON[Reply](ctx, c, http.MethodPut, path, "", body)
}

func post[Reply, Body any](ctx context.Context, c *Client, path, idempotencyKey string, body Body) (Reply, error) {
	return callJSON[Reply](ctx, c, http.MethodPost, path, idempotencyKey, body)
}

func remove(ctx context.Context, c *Client, path string) error {
	_, err := call[struct{}](ctx, c, request{method: http.MethodDelete, path: path})
	return err
}

func callJSON[Reply, Body any](ctx context.Context, c *Client, method, path, idempotencyKey string, body Body) (reply Reply, err error) {
	encoded, err := json.Marshal(body)
	if err != nil {
		return reply, err
	}
	if jsontext.LostBytes(encoded) {
		return reply, api.Invalid("the request has text that is not UTF-8, which JSON cannot carry")
	}
	return call[Reply](ctx, c, request{method: method, path: path, header: keyedHeader("application/json", idempotencyKey), body: encoded})
}

func call[Reply any](ctx context.Context, c *Client, r request) (reply Reply, err error) {
	response, err := c.do(ctx, r)
	if err != nil {
		return reply, err
	}
	body, err := io.ReadAll(response.Body)
	err = errors.Join(err, response.Body.Close())
	if err != nil || response.StatusCode == http.StatusNoContent {
		return reply, err
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		return reply, fmt.Errorf("the reply is not from a uniques server: %w", err)
	}
	return reply, nil
}

// do returns a response of success, whose body must be closed.
func (c *Client) do(ctx context.Context, r request) (*http.Response, error) {
	content := io.Reader(bytes.NewReader(r.body))
	if r.file != nil {
		content = io.NopCloser(r.file) // it is the caller's to close
	}
	out, err := http.NewRequestWithContext(ctx, r.method, strings.TrimRight(c.Server, "/")+r.path, content)
	if err != nil {
		return nil, err
	}
	maps.Copy(out.Header, r.header)
	if c.Token != "" {
		out.Header.Set("Authorization", "Bearer "+c.Token)
	}
	response, err := cmp.Or(c.HTTP, http.DefaultClient).Do(out)
	if err != nil || response.StatusCode/100 == 2 {
		return response, err
	}
	body, err := io.ReadAll(response.Body)
	if err = errors.Join(err, response.Body.Close()); err != nil {
		return nil, err
	}
	refusal := &Error{}
	if json.Unmarshal(body, refusal) != nil || refusal.Detail == "" {
		refusal = &Error{Title: http.StatusText(response.StatusCode), Detail: fmt.Sprintf("the server answered %s: %.200s", response.Status, bytes.TrimSpace(body))}
	}
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After")) // most replies have none
	refusal.Status, refusal.RetryAfter = response.StatusCode, time.Duration(seconds)*time.Second
	refusal.Kind = api.KindFor(refusal.Status)
	return nil, refusal
}
