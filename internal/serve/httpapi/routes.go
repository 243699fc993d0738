package httpapi

import (
	"context"
	"net/http"
	"reflect"
	"slices"
)

// route is served, checked and described from this one entry.
type route struct {
	method, path string
	role         role
	id, summary  string
	parameters   []string
	request      reflect.Type // nil with no body
	endpoint
}

type endpoint struct {
	handle func(c *call) error
	status int
	reply  reflect.Type // nil if it is neither JSON nor a file
}

func replies[Reply any](handle func(c *call) (Reply, error)) endpoint {
	return endpoint{status: http.StatusOK, reply: reflect.TypeFor[Reply](), handle: func(c *call) error {
		reply, err := handle(c)
		if err == nil {
			writeJSON(c.w, "application/json", http.StatusOK, reply)
		}
		return err
	}}
}

func serves(handle http.HandlerFunc) endpoint {
	return endpoint{status: http.StatusOK, handle: func(c *call) error { handle(c.w, c.Request); return nil }}
}

func (s *Server) routes() []route {
	return slices.Concat(s.streamRoutes(), s.topicRoutes(), s.importRoutes(), s.seenRoutes(), s.deckRoutes(), s.listRoutes(), s.campaignRoutes(),
		s.backupRoutes(), s.dashboardRoutes(), s.serviceRoutes())
}

// puts returns the route that makes or changes the resource at a path.
func puts[Settings, Reply any](path, id, summary string, put func(context.Context, string, Settings) (Reply, error)) route {
	return route{http.MethodPut, path, admin, id, summary, nil, reflect.TypeFor[Settings](), replies(func(c *call) (reply Reply, err error) {
		settings, err := decode[Settings](c)
		if err != nil {
			return reply, err
		}
		return put(c.ctx, c.name(), settings)
	})}
}

func gets[Reply any](path, id, summary string, get func(context.Context, string) (Reply, error)) route {
	return route{http.MethodGet, path, reader, id, summary, nil, nil, replies(func(c *call) (Reply, error) { return get(c.ctx, c.name()) })}
}

func lists[Item, Reply any](path, id, summary string, list func(context.Context) ([]Item, error), wrap func([]Item) Reply) route {
	return route{http.MethodGet, path, reader, id, summary, nil, nil, replies(func(c *call) (Reply, error) {
		items, err := list(c.ctx)
		return wrap(items), err
	})}
}

func deletes(path string, needs role, id, summary string, remove func(c *call) error) route {
	return route{http.MethodDelete, path, needs, id, summary, nil, nil, endpoint{status: http.StatusNoContent, handle: func(c *call) error {
		err := remove(c)
		if err == nil {
			c.w.WriteHeader(http.StatusNoContent)
		}
		return err
	}}}
}
