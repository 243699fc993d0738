package httpapi

import (
	"github.com/uniques-dev/uniques/api"
)

type health struct {
	Status string `json:"status"`
}

func (s *Server) ready(c *call) (health, error) {
	// Counted as in flight, so that the store is not closed under it.
	s.inFlight.Add(1)
	defer s.inFlight.Add(-1)
	if s.stopping.Load() || s.Engine.Ping(c.ctx) != nil {
		return health{}, api.Errorf(api.ErrUnavailable, "the server is stopping, or cannot read its store")
	}
	return health{"ready"}, nil
}
