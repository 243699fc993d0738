package client

import (
	"context"

	"github.com/uniques-dev/uniques/api"
)

// PutToken makes a token. Only this reply has its secret.
func (c *Client) PutToken(ctx context.Context, name string, settings api.TokenSettings) (api.Token, error) {
	return put[api.Token](ctx, c, resourcePath("tokens", name, ""), settings)
}

// ShowToken returns what a token may do.
func (c *Client) ShowToken(ctx context.Context, name string) (api.Token, error) {
	return get[api.Token](ctx, c, resourcePath("tokens", name, ""))
}

// Tokens lists the tokens.
func (c *Client) Tokens(ctx context.Context) ([]api.Token, error) {
	list, err := get[api.TokenList](ctx, c, "/v1/tokens")
	return list.Tokens, err
}

// DeleteToken revokes a token at once, on every server.
func (c *Client) DeleteToken(ctx context.Context, name string) error {
	return remove(ctx, c, resourcePath("tokens", name, ""))
}
