package client

import (
	"context"
	"net/url"
	"strconv"
)

// selectionValues leaves out what is empty. more is further names and values in turn.
func selectionValues(s Selection, more ...string) url.Values {
	values := url.Values{"where": s.Where}
	for pairs := append(more, "id", s.ID, "from", s.From, "to", s.To, "last", s.Last); len(pairs) > 0; pairs = pairs[2:] {
		if pairs[1] != "" {
			values.Set(pairs[0], pairs[1])
		}
	}
	return values
}

// Count returns the events and uniques of a stream.
func (c *Client) Count(ctx context.Context, stream string, q CountQuery) (CountReply, error) {
	number := func(n int) string {
		if n == 0 {
			return ""
		}
		return strconv.Itoa(n)
	}
	return get[CountReply](ctx, c, streamPath(stream, "/count"), selectionValues(q.Selection, "by", q.By, "top", number(q.Top), "per", q.Per, "rolling", number(q.Rolling)))
}
