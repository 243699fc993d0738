package client

import (
	"context"

	"github.com/uniques-dev/uniques/internal/serve/urlquery"
)

// Import unites cells with a stream's own. Their events become unknown. It is safe to repeat.
func (c *Client) Import(ctx context.Context, stream string, cells Import) (ImportReply, error) {
	return post[ImportReply](ctx, c, streamPath(stream, "/import"), "", cells)
}

// Export returns a page of a stream's cells as HyperLogLogs.
func (c *Client) Export(ctx context.Context, stream string, q ExportQuery) (ExportPage, error) {
	return get[ExportPage](ctx, c, streamPath(stream, "/export")+urlquery.Encode(q))
}
