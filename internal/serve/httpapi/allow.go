package httpapi

import (
	"strconv"
	"time"

	"github.com/uniques-dev/uniques/internal/input/jsontext"
)

// allowBody is a [api.AllowQuery] whose ids may also be numbers.
type allowBody struct {
	IDs  jsontext.IDs `json:"ids"`
	Mark *bool        `json:"mark"`
}

// allow writes its own JSON, as claim does.
func (s *Server) allow(c *call) error {
	q, body, err := withIDs(c, scanAllow, parse[allowBody])
	if err != nil {
		return err
	}
	reply, err := s.Engine.AllowRaw(c.ctx, c.name(), q.IDs, q.Mark == nil || *q.Mark, c.receipt(body))
	if err != nil {
		return err
	}
	text := append(make([]byte, 0, 16+80*len(reply.Results)), `{"results":[`...)
	for i, verdict := range reply.Results {
		if i > 0 {
			text = append(text, ',')
		}
		text = jsontext.AppendString(append(text, `{"id":`...), verdict.ID)
		switch {
		case verdict.Allowed:
			text = append(text, `,"allowed":true,"reason":null,"retry_at":null}`...)
		case verdict.RetryAt == nil:
			text = append(text, `,"allowed":false,"reason":"`+*verdict.Reason+`","retry_at":null}`...)
		default:
			text = append(text, `,"allowed":false,"reason":"`+*verdict.Reason+`","retry_at":"`...)
			text = append(verdict.RetryAt.AppendFormat(text, time.RFC3339), `"}`...)
		}
	}
	text = append(text, "]}\n"...)
	c.w.Header().Set("Content-Type", "application/json")
	c.w.Header().Set("Content-Length", strconv.Itoa(len(text)))
	_, _ = c.w.Write(text) // it fails only if the caller has gone
	return nil
}
