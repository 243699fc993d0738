package httpapi

import (
	"strconv"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/input/jsontext"
)

// claim writes its own JSON, since encoding/json would take a third of its time.
func (s *Server) claim(c *call) error {
	query, _, err := decode[api.ClaimQuery](c, maxJSONBytes)
	if err != nil {
		return err
	}
	reply, err := s.Engine.Claim(c.ctx, c.name(), c.idempotencyKey(), query)
	if err != nil {
		return err
	}
	text := append(jsontext.AppendString(append(make([]byte, 0, 64+20*len(reply.IDs)), `{"claim":`...), reply.Claim), `,"ids":[`...)
	for i, id := range reply.IDs {
		if i > 0 {
			text = append(text, ',')
		}
		text = jsontext.AppendString(text, id)
	}
	text = append(strconv.AppendBool(append(text, `],"done":`...), reply.Done), "}\n"...)
	c.w.Header().Set("Content-Type", "application/json")
	c.w.Header().Set("Content-Length", strconv.Itoa(len(text)))
	_, _ = c.w.Write(text) // it fails only if the caller has gone
	return nil
}

func (s *Server) release(c *call) (api.ReleaseReply, error) {
	q, receipt, err := decode[struct {
		Claim string       `json:"claim"`
		IDs   jsontext.IDs `json:"ids"`
	}](c, MaxBodyBytes)
	if err != nil {
		return api.ReleaseReply{}, err
	}
	return s.Engine.ReleaseRaw(c.ctx, c.name(), q.Claim, q.IDs, receipt)
}

func (s *Server) erase(c *call) (api.EraseReply, error) {
	given, _, err := decode[struct {
		IDs    jsontext.IDs `json:"ids"`
		DryRun bool         `json:"dry_run"`
	}](c, MaxBodyBytes)
	if err != nil {
		return api.EraseReply{}, err
	}
	q := api.EraseQuery{DryRun: given.DryRun}
	for _, id := range given.IDs {
		q.IDs = append(q.IDs, string(id))
	}
	return s.Engine.Erase(c.ctx, q)
}
