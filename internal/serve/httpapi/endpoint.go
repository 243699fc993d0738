package httpapi

import (
	"context"
	"net/http"
	"reflect"

	"github.com/uniques-dev/uniques/internal/serve/auth"
	"github.com/uniques-dev/uniques/internal/serve/urlquery"
)

// route is one entry of the API.
type route struct {
	pattern     string // the method and the path
	role        auth.Role
	id, summary string
	endpoint
}

// endpoint is a handler, and what the OpenAPI document says of it. The functions
// in this file each make one from an operation of a certain shape.
type endpoint struct {
	handle     func(c *call) error
	status     int // of success, if not 200
	parameters []urlquery.Parameter
	request    reflect.Type // nil with no body
	reply      reflect.Type // nil if it is neither JSON nor a file
	isKeyed    bool         // it takes an Idempotency-Key
}

// serves is for a handler that knows nothing of calls.
func serves(handle http.HandlerFunc) endpoint {
	return endpoint{handle: func(c *call) error { handle(c.w, c.Request); return nil }}
}

// writes is for a handler that writes its own reply.
func writes[Reply any](handle func(c *call) error) endpoint {
	return endpoint{handle: handle, reply: reflect.TypeFor[Reply]()}
}

// replies writes what a handler returns as JSON.
func replies[Reply any](handle func(c *call) (Reply, error)) endpoint {
	return writes[Reply](func(c *call) error {
		reply, err := handle(c)
		if err == nil {
			c.freeSlots()
			writeJSON(c.w, "application/json", http.StatusOK, reply)
		}
		return err
	})
}

// takes describes the body that an endpoint reads.
func takes[Body any](e endpoint) endpoint {
	e.request = reflect.TypeFor[Body]()
	return e
}

// keyed is takes for an endpoint that also takes an Idempotency-Key.
func keyed[Body any](e endpoint) endpoint {
	e.isKeyed = true
	return takes[Body](e)
}

// queries gives a handler the URL's parameters, as a request of package api.
func queries[Query, Reply any](handle func(c *call, q Query) (Reply, error)) endpoint {
	parameters := urlquery.Parameters(reflect.TypeFor[Query]())
	e := replies(func(c *call) (reply Reply, err error) {
		q, err := urlquery.Decode[Query](c.query, parameters)
		if err != nil {
			return reply, err
		}
		return handle(c, q)
	})
	e.parameters = parameters
	return e
}

// withQuery is for an operation on the resource that the path names, with parameters.
func withQuery[Query, Reply any](do func(context.Context, string, Query) (Reply, error)) endpoint {
	return queries(func(c *call, q Query) (Reply, error) { return do(c.ctx, c.name(), q) })
}

// withBody is for an operation on the resource that the path names, with a JSON body.
func withBody[Body, Reply any](maxBytes int, do func(context.Context, string, Body) (Reply, error)) endpoint {
	return takes[Body](replies(func(c *call) (reply Reply, err error) {
		body, _, err := decode[Body](c, maxBytes)
		if err != nil {
			return reply, err
		}
		return do(c.ctx, c.name(), body)
	}))
}

// byName is for an operation that needs only the resource's name.
func byName[Reply any](get func(context.Context, string) (Reply, error)) endpoint {
	return replies(func(c *call) (Reply, error) { return get(c.ctx, c.name()) })
}

// byPart is for an operation on a part of a resource, which another wildcard of the path names.
func byPart[Reply any](wildcard string, get func(context.Context, string, string) (Reply, error)) endpoint {
	return replies(func(c *call) (Reply, error) { return get(c.ctx, c.name(), c.PathValue(wildcard)) })
}

// listing puts all the resources of a kind in an object.
func listing[Item, Reply any](list func(context.Context) ([]Item, error), wrap func([]Item) Reply) endpoint {
	return replies(func(c *call) (Reply, error) {
		items, err := list(c.ctx)
		return wrap(items), err
	})
}

// deletes is byName for an operation with no reply.
func deletes(remove func(context.Context, string) error) endpoint {
	return deletesPart("", func(ctx context.Context, name, _ string) error { return remove(ctx, name) })
}

// deletesPart is byPart for an operation with no reply.
func deletesPart(wildcard string, remove func(context.Context, string, string) error) endpoint {
	return endpoint{status: http.StatusNoContent, handle: func(c *call) error {
		err := remove(c.ctx, c.name(), c.PathValue(wildcard))
		if err == nil {
			c.w.WriteHeader(http.StatusNoContent)
		}
		return err
	}}
}
