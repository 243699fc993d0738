package httpapi

import (
	"context"
	"net/http"
	"strings"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/serve/auth"
)

// limitedKey is the context's key for the token of a request whose set expression has yet to be checked.
type limitedKey struct{}

// admitLimited goes by the resource that the route's path names. A route that names none needs the whole store.
func admitLimited(token *auth.Limited, needs auth.Role, c *call) error {
	_, path, _ := strings.Cut(c.Pattern, " /v1/")
	kind, _, _ := strings.Cut(path, "/")
	switch {
	case kind == "sets":
		c.ctx = context.WithValue(c.ctx, limitedKey{}, token)
		return nil
	case c.Pattern == metricsPattern && token.MayScrape():
		return nil
	case path == "lists/{name}/add": // so that recording an opt-out needs no right to remove one
		needs |= auth.Writer
	}
	if !token.May(needs, kind, c.name()) {
		return refusalOf(token)
	}
	return nil
}

func admitSet(ctx context.Context, set api.Set) error {
	token, isLimited := ctx.Value(limitedKey{}).(*auth.Limited)
	if isLimited && !token.MayReadSet(set) {
		return refusalOf(token)
	}
	return nil
}

func refusalOf(token *auth.Limited) error {
	return refusal(http.StatusForbidden, strings.TrimSuffix("this token can only "+strings.Join(token.Can, ", ")+" on "+strings.Join(token.On, ", "), " on "))
}
