package httpapi

import (
	"context"
	"time"

	"github.com/uniques-dev/uniques/api"
)

// probeTimeout is how long /readyz and /metrics wait for a store that hangs.
const probeTimeout = 2 * time.Second

type health struct {
	Status string `json:"status"`
}

func (s *Server) ready(c *call) (health, error) {
	// Counted as in flight, so that the store is not closed under it.
	s.inFlight.Add(1)
	defer s.inFlight.Add(-1)
	if s.stopping.Load() {
		return health{}, api.Errorf(api.ErrUnavailable, "the server is stopping")
	}
	ctx, cancel := context.WithTimeout(c.ctx, probeTimeout)
	defer cancel()
	if err := s.Engine.Ping(ctx); err != nil {
		// Anyone may ask, so only the log has the cause.
		s.Log.Warn("the store is not ready", "error", Loggable(err))
		return health{}, api.Errorf(api.ErrUnavailable, "the server cannot use its store")
	}
	return health{"ready"}, nil
}
