package server

import (
	"fmt"
	"net/http"
)

func init() { moreRoutes = append(moreRoutes, (*Server).dashboardRoutes) }

func (s *Server) dashboardRoutes() []route {
	return []route{{http.MethodGet, "/{$}", anyone, "home", "Say what this server is", nil, nil, serves(s.home)}}
}

func (s *Server) home(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	fmt.Fprintf(w, "uniques %s\n\nThe routes are described at /openapi.json.\n", s.Version)
}
