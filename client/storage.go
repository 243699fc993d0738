package client

import "context"

// Storage returns the size of each resource, and of the whole store. The server reads all that it holds to tell.
func (c *Client) Storage(ctx context.Context) (StorageReport, error) {
	return get[StorageReport](ctx, c, "/v1/storage")
}
