package client

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// Backup writes the server's whole store to w, as a file for "uniques restore". It
// needs the admin token. After an error, what w has been given is of no use.
func (c *Client) Backup(ctx context.Context, w io.Writer) error {
	out, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimRight(c.Server, "/")+"/v1/backup", nil)
	if err != nil {
		return err
	}
	if c.Token != "" {
		out.Header.Set("Authorization", "Bearer "+c.Token)
	}
	httpClient := c.HTTP
	if httpClient == nil {
		httpClient = http.DefaultClient
	}
	response, err := httpClient.Do(out)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }() // only reading it can fail
	if response.StatusCode != http.StatusOK {
		refusal := &Error{Title: http.StatusText(response.StatusCode), Detail: "the server answered " + response.Status}
		_ = json.NewDecoder(response.Body).Decode(refusal) // a proxy's refusal is not JSON
		refusal.Status = response.StatusCode
		return refusal
	}
	if _, err := io.Copy(w, response.Body); err != nil {
		return fmt.Errorf("the backup broke off: %w", err)
	}
	return nil
}
