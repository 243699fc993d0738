package client

import (
	"context"

	"github.com/uniques-dev/uniques/api"
)

// Erase removes ids from every resource that can give them up, and says what is kept. It is safe to repeat.
func (c *Client) Erase(ctx context.Context, q api.EraseQuery) (api.EraseReply, error) {
	return post[api.EraseReply](ctx, c, "/v1/erase", "", q)
}
