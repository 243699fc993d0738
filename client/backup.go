package client

import (
	"context"
	"fmt"
	"io"
	"net/http"
)

// Backup writes the server's whole store to w, as a file for "uniques restore". It
// needs the admin token. After an error, what w has been given is of no use.
func (c *Client) Backup(ctx context.Context, w io.Writer) error {
	response, err := c.do(ctx, request{method: http.MethodGet, path: "/v1/backup"})
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }() // only reading it can fail
	if _, err := io.Copy(w, response.Body); err != nil {
		return fmt.Errorf("the backup broke off: %w", err)
	}
	return nil
}
