package client

import (
	"context"
	"net/http"
)

// PutDeck makes a deck. Its seen filter must exist.
func (c *Client) PutDeck(ctx context.Context, name string, settings DeckSettings) (Deck, error) {
	return put[Deck](ctx, c, resourcePath("decks", name, ""), settings)
}

// Deck returns a deck.
func (c *Client) Deck(ctx context.Context, name string) (Deck, error) {
	return get[Deck](ctx, c, resourcePath("decks", name, ""))
}

// Decks lists the decks.
func (c *Client) Decks(ctx context.Context) ([]Deck, error) {
	list, err := get[DeckList](ctx, c, "/v1/decks")
	return list.Decks, err
}

// DeleteDeck deletes a deck and its profiles. Its seen filter stays.
func (c *Client) DeleteDeck(ctx context.Context, name string) error {
	return remove(ctx, c, resourcePath("decks", name, ""))
}

// SendProfiles adds profiles, or replaces those with the same ids.
func (c *Client) SendProfiles(ctx context.Context, deck, idempotencyKey string, profiles ...Profile) (EventsReply, error) {
	return post[EventsReply](ctx, c, resourcePath("decks", deck, "/profiles"), idempotencyKey, append([]Profile{}, profiles...))
}

// SendProfilesJSON is SendProfiles for profiles that are already JSON: one object, an array, or JSON Lines.
func (c *Client) SendProfilesJSON(ctx context.Context, deck, idempotencyKey string, profiles []byte) (EventsReply, error) {
	header := keyedHeader("application/x-ndjson", idempotencyKey)
	return call[EventsReply](ctx, c, request{method: http.MethodPost, path: resourcePath("decks", deck, "/profiles"), header: header, body: profiles})
}

// Profile returns a profile, with its exact position.
func (c *Client) Profile(ctx context.Context, deck, id string) (Profile, error) {
	return get[Profile](ctx, c, resourcePath("decks", deck, "/profiles/"+escapeSegment(id)))
}

// DeleteProfile takes a profile out of a deck.
func (c *Client) DeleteProfile(ctx context.Context, deck, id string) error {
	return remove(ctx, c, resourcePath("decks", deck, "/profiles/"+escapeSegment(id)))
}

// Next deals cards that the subject has not seen, and marks them.
// Repeating a call with the same key, if it is not empty, gives the same cards.
func (c *Client) Next(ctx context.Context, deck, idempotencyKey string, q NextQuery) ([]Card, error) {
	reply, err := post[NextReply](ctx, c, resourcePath("decks", deck, "/next"), idempotencyKey, q)
	return reply.Cards, err
}
