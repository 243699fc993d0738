package httpapi

import (
	"context"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/input/jsontext"
)

// withItems is for an operation on a subject's items.
func withItems[Reply any](do func(context.Context, string, engine.Items, engine.Receipt) (Reply, error)) endpoint {
	return replies(func(c *call) (reply Reply, err error) {
		items, body, err := withIDs(c, scanUnseen, parseUnseen)
		if err != nil {
			return reply, err
		}
		return do(c.ctx, c.name(), items, c.receipt(body))
	})
}

// parseUnseen reads a [api.UnseenQuery] whose ids may also be numbers.
func parseUnseen(body []byte) (engine.Items, error) {
	q, err := parse[struct {
		Subject jsontext.ID  `json:"subject"`
		Items   jsontext.IDs `json:"items"`
		Limit   *int         `json:"limit"`
		Mark    *bool        `json:"mark"`
	}](body)
	return engine.Items{Subject: q.Subject, Items: q.Items, Limit: q.Limit, Mark: q.Mark}, err
}

func (s *Server) countSeen(ctx context.Context, filter, subject string) (api.SeenCount, error) {
	size, err := s.Engine.CountSeen(ctx, filter, subject)
	return api.SeenCount{Size: size}, err
}

func (s *Server) seenMembers(c *call, page api.Page) (api.MembersPage, error) {
	return s.Engine.SeenMembers(c.ctx, c.name(), c.PathValue("subject"), page)
}

func (s *Server) sendProfiles(c *call) (api.EventsReply, error) {
	body, err := c.body(MaxBodyBytes)
	if err == nil {
		err = c.chargeValues(body, MaxBodyBytes)
	}
	if err != nil {
		return api.EventsReply{}, err
	}
	return s.Engine.SendProfilesJSON(c.ctx, c.name(), c.idempotencyKey(), body)
}

func (s *Server) next(c *call) (api.NextReply, error) {
	q, receipt, err := decode[struct {
		Subject jsontext.ID `json:"subject"`
		Limit   *int        `json:"limit"`
		MaxKM   *float64    `json:"max_km"`
	}](c, MaxBodyBytes)
	if err != nil {
		return api.NextReply{}, err
	}
	return s.Engine.NextRaw(c.ctx, c.name(), api.NextQuery{Subject: string(q.Subject), Limit: q.Limit, MaxKM: q.MaxKM}, receipt)
}
