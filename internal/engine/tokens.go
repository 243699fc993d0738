package engine

import (
	"context"

	"github.com/uniques-dev/uniques/api"
)

func (e *Engine) PutToken(ctx context.Context, name string, settings api.TokenSettings) (api.Token, error) {
	return e.tokens.Put(ctx, name, settings)
}

func (e *Engine) ShowToken(ctx context.Context, name string) (api.Token, error) {
	return e.tokens.Get(ctx, name)
}

func (e *Engine) Tokens(ctx context.Context) ([]api.Token, error) { return e.tokens.List(ctx) }

func (e *Engine) DeleteToken(ctx context.Context, name string) error {
	return e.tokens.Delete(ctx, name)
}

// FindToken returns the token that has a secret, or nil. It is for the servers in front of the engine.
func (e *Engine) FindToken(ctx context.Context, secret string) (*api.Token, error) {
	return e.tokens.Find(ctx, secret)
}
