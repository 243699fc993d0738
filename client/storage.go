package client

import (
	"context"

	"github.com/uniques-dev/uniques/api"
)

// Storage returns the size of each resource, and of the whole store. The server reads all that it holds to tell.
func (c *Client) Storage(ctx context.Context) (api.StorageReport, error) {
	return get[api.StorageReport](ctx, c, "/v1/storage")
}
