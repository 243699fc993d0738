package client

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/serve/urlquery"
)

// Hit reports a page view as a page of the given origin would, such as "https://blog.example". It needs no token.
func (c *Client) Hit(ctx context.Context, stream, origin string, hit api.Hit) error {
	body, _ := json.Marshal(hit) // it has only strings
	// Go's own agent would be taken for a bot's, and not counted.
	header := http.Header{"Content-Type": {"application/json"}, "Origin": {origin}, "User-Agent": {"uniques"}}
	_, err := call[struct{}](ctx, c, request{method: http.MethodPost, path: streamPath(stream, "/hit"), header: header, body: body})
	return err
}

// Counter returns the public totals of a website, and of a page unless that is empty. They may be a few seconds old.
func (c *Client) Counter(ctx context.Context, stream, page string) (api.Counter, error) {
	return get[api.Counter](ctx, c, streamPath(stream, "/counter")+urlquery.Encode(api.CounterQuery{Page: page}))
}

// CounterBadge returns an SVG image of the visitors that [Client.Counter] gives for the page, or with none for the site.
func (c *Client) CounterBadge(ctx context.Context, stream, page string) ([]byte, error) {
	path := streamPath(stream, "/counter.svg") + urlquery.Encode(api.CounterQuery{Page: page})
	response, err := c.do(ctx, request{method: http.MethodGet, path: path})
	if err != nil {
		return nil, err
	}
	badge, err := io.ReadAll(response.Body)
	return badge, errors.Join(err, response.Body.Close())
}
