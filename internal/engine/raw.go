package engine

import (
	"context"
	"encoding/json"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/seen"
)

// The operations in this file are for a server that holds a request as bytes. They take ids
// that point into those bytes, and a receipt that covers the request just as it came.

type (
	// Receipt is an idempotency key, and the body that a repeat with that key must have too.
	Receipt = catalog.Receipt
	// Items is a subject and up to MaxItems items.
	Items = seen.Query
)

// MaxItems bounds the items of one call on a seen filter.
const MaxItems = seen.MaxItems

// receiptFor takes the JSON that the client would send, so that a request
// that was first made through a server can be repeated on the store itself.
func receiptFor[Request any](idempotencyKey string, request Request) Receipt {
	if idempotencyKey == "" {
		return Receipt{}
	}
	body, _ := json.Marshal(request) // only a number that is not finite fails, and that is refused anyway
	return Receipt{Key: idempotencyKey, Body: body}
}

// bytesOf keeps nil apart from empty.
func bytesOf(ids []string) [][]byte {
	if ids == nil {
		return nil
	}
	all := make([][]byte, len(ids))
	for i, id := range ids {
		all[i] = []byte(id)
	}
	return all
}

// UnseenRaw is Unseen.
func (e *Engine) UnseenRaw(ctx context.Context, filter string, items Items, receipt Receipt) (api.UnseenReply, error) {
	return e.seen.Unseen(ctx, filter, items, receipt)
}

// MarkRaw is Mark.
func (e *Engine) MarkRaw(ctx context.Context, filter string, items Items, receipt Receipt) (api.MarkReply, error) {
	if items.Limit != nil || items.Mark != nil {
		return api.MarkReply{}, errOnlyForUnseen
	}
	return e.seen.Mark(ctx, filter, items, receipt)
}

// UnmarkRaw is Unmark.
func (e *Engine) UnmarkRaw(ctx context.Context, filter string, items Items, receipt Receipt) (api.UnmarkReply, error) {
	if items.Limit != nil || items.Mark != nil {
		return api.UnmarkReply{}, errOnlyForUnseen
	}
	return e.seen.Unmark(ctx, filter, items, receipt)
}

var errOnlyForUnseen = api.Invalid("only unseen takes limit and mark")

// NextRaw is Next.
func (e *Engine) NextRaw(ctx context.Context, deck string, q api.NextQuery, receipt Receipt) (api.NextReply, error) {
	return e.decks.Next(ctx, deck, q, receipt)
}

// ReleaseRaw is Release. Nil ids stand for all of the claim's.
func (e *Engine) ReleaseRaw(ctx context.Context, campaign, claim string, ids [][]byte, receipt Receipt) (api.ReleaseReply, error) {
	return e.campaigns.Release(ctx, campaign, claim, ids, receipt)
}

// MembersRaw is Members, where a limit of 0 is a mistake and not the default.
func (e *Engine) MembersRaw(ctx context.Context, q api.MembersQuery) (api.MembersPage, error) {
	reply, err := e.streams.Members(ctx, q)
	makeUnicode(reply.IDs)
	return reply, err
}
