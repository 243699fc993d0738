package httpapi

import (
	"net/http"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/store"
)

func (s *Server) serviceRoutes() []route {
	const get = http.MethodGet
	return []route{
		{get, "/healthz", anyone, "health", "Answer while the process lives", nil, nil, replies(func(*call) (health, error) { return health{"ok"}, nil })},
		{get, "/readyz", anyone, "readiness", "Answer while the store can be read", nil, nil, replies(s.ready)},
		{get, "/metrics", reader, "metrics", "Show Prometheus metrics", nil, nil, serves(s.metrics.handler.ServeHTTP)},
		{get, "/openapi.json", anyone, "openAPI", "Show this document", nil, nil, serves(s.openAPI)},
	}
}

type health struct {
	Status string `json:"status"`
}

func (s *Server) ready(c *call) (health, error) {
	// Counted as in flight, so that the store is not closed under it.
	defer s.inFlight.Add(-1)
	if s.inFlight.Add(1); s.stopping.Load() || store.Ping(c.ctx, s.Store) != nil {
		return health{}, api.Errorf(api.ErrUnavailable, "the server is stopping, or cannot read its store")
	}
	return health{"ready"}, nil
}
