package httpapi

import (
	"net/http"
	"reflect"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/input/jsontext"
)

func (s *Server) deckRoutes() []route {
	const one, profile = "/v1/decks/{name}", "/v1/decks/{name}/profiles/{id}"
	return []route{
		lists("/v1/decks", "listDecks", "List the decks", s.Decks.List, func(all []api.Deck) api.DeckList { return api.DeckList{Decks: all} }),
		puts(one, "putDeck", "Make a deck", s.Decks.Put),
		gets(one, "getDeck", "Show a deck", s.Decks.Get),
		deletes(one, admin, "deleteDeck", "Delete a deck and its profiles", func(c *call) error { return s.Decks.Delete(c.ctx, c.name()) }),
		{http.MethodPost, one + "/profiles", writer, "sendProfiles", "Add or replace profiles: one object, an array, or JSON Lines", nil, reflect.TypeFor[[]api.Profile](), replies(s.sendProfiles)},
		{http.MethodGet, profile, reader, "getProfile", "Show a profile, with its exact position", nil, nil, replies(func(c *call) (api.Profile, error) {
			return s.Decks.Profile(c.ctx, c.name(), c.PathValue("id"))
		})},
		deletes(profile, writer, "deleteProfile", "Take a profile out of a deck", func(c *call) error { return s.Decks.DeleteProfile(c.ctx, c.name(), c.PathValue("id")) }),
		{http.MethodPost, one + "/next", writer, "next", "Deal a subject's next cards, and mark them as seen", nil, reflect.TypeFor[api.NextQuery](), replies(s.next)},
	}
}

func (s *Server) sendProfiles(c *call) (reply api.EventsReply, err error) {
	body, err := c.body(MaxBodyBytes)
	if err == nil {
		reply, err = s.Decks.Send(c.ctx, c.name(), c.receipt(body))
	}
	if err != nil {
		return reply, err
	}
	return reply, refuseIfAllRejected("profile", reply)
}

func (s *Server) next(c *call) (api.NextReply, error) {
	q, receipt, err := decodeKeyed[struct {
		Subject jsontext.ID `json:"subject"`
		Limit   *int        `json:"limit"`
		MaxKM   *float64    `json:"max_km"`
	}](c)
	if err != nil {
		return api.NextReply{}, err
	}
	return s.Decks.Next(c.ctx, c.name(), api.NextQuery{Subject: string(q.Subject), Limit: q.Limit, MaxKM: q.MaxKM}, receipt)
}
