// Package client is the Go client of a uniques server, and has the types of its requests and replies.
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
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// DefaultServer is where a server listens unless it is told otherwise.
const DefaultServer = "http://127.0.0.1:8647"

// Client calls one server. It is safe for concurrent use. Set its fields before the first call.
type Client struct {
	Server string // such as DefaultServer
	Token  string // may be empty
	HTTP   *http.Client
}

// New returns a client that keeps enough connections open for many goroutines.
func New(server, token string) *Client {
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		MaxIdleConnsPerHost: 128, IdleConnTimeout: time.Minute, TLSHandshakeTimeout: 10 * time.Second, ResponseHeaderTimeout: 6 * time.Minute,
	}
	return &Client{Server: server, Token: token, HTTP: &http.Client{Transport: transport}}
}

// Error is a server's refusal, as application/problem+json.
type Error struct {
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
	// EventsReply is set where every event of a batch was rejected.
	*EventsReply
	// RetryAfter is how long the server asks to be left alone, if it does.
	RetryAfter time.Duration `json:"-"`
}

func (e *Error) Error() string { return e.Detail }

// StatusOf returns the HTTP status of an [Error], or 0 for any other.
func StatusOf(err error) int {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Status
	}
	return 0
}

type request struct {
	method, path string
	header       http.Header
	body         []byte
	file         io.Reader // in place of body
}

// escapeSegment also keeps "." and ".." from being read as steps of a path.
func escapeSegment(name string) string { return strings.ReplaceAll(url.PathEscape(name), ".", "%2E") }

func get[Reply any](ctx context.Context, c *Client, path string, values url.Values) (Reply, error) {
	if query := values.Encode(); query != "" {
		path += "?" + query
	}
	return call[Reply](ctx, c, request{method: http.MethodGet, path: path})
}

func callJSON[Reply, Body any](ctx context.Context, c *Client, method, path string, body Body) (reply Reply, err error) {
	encoded, err := json.Marshal(body)
	if err != nil {
		return reply, err
	}
	return call[Reply](ctx, c, request{method: method, path: path, header: keyedHeader("application/json", ""), body: encoded})
}

func call[Reply any](ctx context.Context, c *Client, r request) (reply Reply, err error) {
	response, err := c.do(ctx, r)
	if err != nil {
		return reply, err
	}
	body, err := io.ReadAll(response.Body)
	if err = errors.Join(err, response.Body.Close()); err != nil || response.StatusCode == http.StatusNoContent {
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
	if maps.Copy(out.Header, r.header); c.Token != "" {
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
	return nil, refusal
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
