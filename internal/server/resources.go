package server

import (
	"context"
	"net/http"
	"reflect"

	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/resource"
)

func (c *call) name() string { return c.PathValue("name") }

func (c *call) idempotencyKey() string { return c.Header.Get("Idempotency-Key") }

func (c *call) receipt(body []byte) resource.Receipt {
	return resource.Receipt{Key: c.idempotencyKey(), Body: body}
}

var pageParameters = []string{"limit", "cursor"}

func (c *call) page() (client.Page, error) {
	limit, err := c.positive("limit")
	return client.Page{Limit: limit, Cursor: c.query.Get("cursor")}, err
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
