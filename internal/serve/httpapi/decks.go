package httpapi

import (
	"net/http"
	"reflect"

	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/jsontext"
)

func (s *Server) deckRoutes() []route {
	const one, profile = "/v1/decks/{name}", "/v1/decks/{name}/profiles/{id}"
	return []route{
		lists("/v1/decks", "listDecks", "List the decks", s.Decks.List, func(all []client.Deck) client.DeckList { return client.DeckList{Decks: all} }),
		puts(one, "putDeck", "Make a deck", s.Decks.Put),
		gets(one, "getDeck", "Show a deck", s.Decks.Get),
		deletes(one, admin, "deleteDeck", "Delete a deck and its profiles", func(c *call) error { return s.Decks.Delete(c.ctx, c.name()) }),
		{http.MethodPost, one + "/profiles", writer, "sendProfiles", "Add or replace profiles: one object, an array, or JSON Lines", nil, reflect.TypeFor[[]client.Profile](), replies(s.sendProfiles)},
		{http.MethodGet, profile, reader, "getProfile", "Show a profile, with its exact position", nil, nil, replies(func(c *call) (client.Profile, error) {
			return s.Decks.Profile(c.ctx, c.name(), c.PathValue("id"))
		})},
		deletes(profile, writer, "deleteProfile", "Take a profile out of a deck", func(c *call) error { return s.Decks.DeleteProfile(c.ctx, c.name(), c.PathValue("id")) }),
		{http.MethodPost, one + "/next", writer, "next", "Deal a subject's next cards, and mark them as seen", nil, reflect.TypeFor[client.NextQuery](), replies(s.next)},
	}
}

func (s *Server) sendProfiles(c *call) (reply client.EventsReply, err error) {
	body, err := c.body(MaxBodyBytes)
	if err == nil {
		reply, err = s.Decks.Send(c.ctx, c.name(), c.receipt(body))
	}
	if err != nil {
		return reply, err
	}
	return reply, refuseIfAllRejected("profile", reply)
}

func (s *Server) next(c *call) (client.NextReply, error) {
	q, receipt, err := decodeKeyed[struct {
		Subject jsontext.ID `json:"subject"`
		Limit   *int        `json:"limit"`
		MaxKM   *float64    `json:"max_km"`
	}](c)
	if err != nil {
		return client.NextReply{}, err
	}
	return s.Decks.Next(c.ctx, c.name(), client.NextQuery{Subject: string(q.Subject), Limit: q.Limit, MaxKM: q.MaxKM}, receipt)
}
