package engine

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/input/jsontext"
)

func (e *Engine) PutSeenFilter(ctx context.Context, name string, settings api.SeenSettings) (api.SeenFilter, error) {
	return e.seen.Put(ctx, name, settings)
}

func (e *Engine) SeenFilter(ctx context.Context, name string) (api.SeenFilter, error) {
	return e.seen.Get(ctx, name)
}

func (e *Engine) SeenFilters(ctx context.Context) ([]api.SeenFilter, error) { return e.seen.List(ctx) }

func (e *Engine) DeleteSeenFilter(ctx context.Context, name string) error {
	return e.seen.Delete(ctx, name)
}

func (e *Engine) Unseen(ctx context.Context, filter, idempotencyKey string, q api.UnseenQuery) ([]string, error) {
	query := Items{Subject: []byte(q.Subject), Items: bytesOf(q.Items), Limit: q.Limit, Mark: q.Mark}
	reply, err := e.UnseenRaw(ctx, filter, query, receiptFor(idempotencyKey, q))
	return reply.Items, err
}

func (e *Engine) Mark(ctx context.Context, filter, idempotencyKey, subject string, items ...string) (int64, error) {
	receipt := receiptFor(idempotencyKey, api.SubjectItems{Subject: subject, Items: items})
	reply, err := e.MarkRaw(ctx, filter, Items{Subject: []byte(subject), Items: bytesOf(items)}, receipt)
	return reply.Marked, err
}

func (e *Engine) Unmark(ctx context.Context, filter, idempotencyKey, subject string, items ...string) (int64, error) {
	receipt := receiptFor(idempotencyKey, api.SubjectItems{Subject: subject, Items: items})
	reply, err := e.UnmarkRaw(ctx, filter, Items{Subject: []byte(subject), Items: bytesOf(items)}, receipt)
	return reply.Unmarked, err
}

func (e *Engine) CountSeen(ctx context.Context, filter, subject string) (int64, error) {
	count, err := e.seen.Count(ctx, filter, subject)
	return count.Size, err
}

func (e *Engine) SeenMembers(ctx context.Context, filter, subject string, page api.Page) (api.MembersPage, error) {
	return e.seen.Members(ctx, filter, subject, page)
}

func (e *Engine) Forget(ctx context.Context, filter, subject string) error {
	return e.seen.Forget(ctx, filter, subject)
}

func (e *Engine) PutDeck(ctx context.Context, name string, settings api.DeckSettings) (api.Deck, error) {
	return e.decks.Put(ctx, name, settings)
}

func (e *Engine) Deck(ctx context.Context, name string) (api.Deck, error) {
	return e.decks.Get(ctx, name)
}

func (e *Engine) Decks(ctx context.Context) ([]api.Deck, error) { return e.decks.List(ctx) }

func (e *Engine) DeleteDeck(ctx context.Context, name string) error { return e.decks.Delete(ctx, name) }

func (e *Engine) SendProfiles(ctx context.Context, deck, idempotencyKey string, profiles ...api.Profile) (api.EventsReply, error) {
	text, err := json.Marshal(append([]api.Profile{}, profiles...))
	if err != nil {
		return api.EventsReply{}, api.Invalid("%w", err)
	}
	if jsontext.LostBytes(text) {
		return api.EventsReply{}, api.Invalid("a profile has text that is not UTF-8")
	}
	return e.SendProfilesJSON(ctx, deck, idempotencyKey, text)
}

func (e *Engine) SendProfilesJSON(ctx context.Context, deck, idempotencyKey string, profiles []byte) (api.EventsReply, error) {
	reply, err := e.decks.Send(ctx, deck, Receipt{Key: idempotencyKey, Body: profiles})
	return reply, cmp.Or(err, refuseIfAllRejected("profile", reply))
}

func (e *Engine) Profile(ctx context.Context, deck, id string) (api.Profile, error) {
	return e.decks.Profile(ctx, deck, id)
}

func (e *Engine) DeleteProfile(ctx context.Context, deck, id string) error {
	return e.decks.DeleteProfile(ctx, deck, id)
}

func (e *Engine) Next(ctx context.Context, deck, idempotencyKey string, q api.NextQuery) ([]api.Card, error) {
	reply, err := e.NextRaw(ctx, deck, q, receiptFor(idempotencyKey, q))
	return reply.Cards, err
}
