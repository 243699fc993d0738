// Package httpapi is the way in over HTTP. It turns each request into one call of the engine,
// and the reply or the error into JSON. It adds what only a server needs: the check of
// tokens, limits on what is in flight, metrics and the OpenAPI document.
//
// Start at routes.go, which has a line for each route.
package httpapi

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/input/weblog"
	"github.com/uniques-dev/uniques/internal/memory"
	"github.com/uniques-dev/uniques/internal/serve/auth"
	"github.com/uniques-dev/uniques/internal/serve/urlquery"
)

// Limits. Past those on what is in flight, the answer is 503.
const (
	MaxBodyBytes     = 32 << 20 // also once unzipped
	maxJSONBytes     = 1 << 20  // of a body that is not events
	maxInFlight      = 1024
	maxReadsInFlight = 64
	bodyBudgetBytes  = 128 << 20
	readTimeout      = 5 * time.Minute
)

// Config is what a server needs.
type Config struct {
	Engine  *engine.Engine
	Tokens  auth.Tokens
	Log     *slog.Logger
	Version string
	Web     WebConfig
}

// Server is an http.Handler.
type Server struct {
	Config
	mux     *http.ServeMux
	origins *http.CrossOriginProtection
	metrics *metrics

	webRates rateLimiter
	bots     weblog.Bots

	inFlight, readsInFlight, uploadsInFlight atomic.Int64
	bodies                                   *memory.Budget
	stopping                                 atomic.Bool
}

// New returns a server.
func New(config Config) *Server {
	s := &Server{Config: config, mux: http.NewServeMux(), origins: http.NewCrossOriginProtection(), bodies: memory.NewBudget(bodyBudgetBytes)}
	s.metrics = newMetrics(&s.inFlight)
	methods := map[string][]string{}
	for _, r := range s.routes() {
		s.mux.Handle(r.pattern, s.handler(r))
		method, path, _ := strings.Cut(r.pattern, " ")
		methods[path] = append(methods[path], method)
	}
	for path, allowed := range methods {
		s.mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Allow", strings.Join(allowed, ", "))
			writeProblem(w, refusal(http.StatusMethodNotAllowed, "this route takes "+strings.Join(allowed, " or ")))
		})
	}
	s.openToWebsites()
	s.mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		writeProblem(w, refusal(http.StatusNotFound, "there is no such route; /openapi.json lists them"))
	})
	return s
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

// call is one request that has been let in.
type call struct {
	*http.Request
	w       http.ResponseWriter
	ctx     context.Context
	query   url.Values
	server  *Server
	charged int64 // to the budget for bodies
}

func (c *call) name() string { return c.PathValue("name") }

func (c *call) idempotencyKey() string { return c.Header.Get("Idempotency-Key") }

func (c *call) receipt(body []byte) engine.Receipt {
	return engine.Receipt{Key: c.idempotencyKey(), Body: body}
}

func (s *Server) handler(route route) http.HandlerFunc {
	observe := s.metrics.observer(route.pattern)
	return func(w http.ResponseWriter, r *http.Request) {
		start, status := time.Now(), cmp.Or(route.status, http.StatusOK)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		if err := s.serve(&route, &call{Request: r, w: w, ctx: r.Context(), server: s}); err != nil {
			problem := problemOf(err)
			writeProblem(w, problem)
			// The route stands for the address, and a caller's mistake is not spelled out: both may hold ids.
			status = problem.Status
			if status >= 500 && status != http.StatusServiceUnavailable {
				s.Log.Error("request failed", "route", route.pattern, "status", status, "error", Loggable(err))
			} else {
				s.Log.Info("request refused", "route", route.pattern, "status", status)
			}
		}
		observe(status, time.Since(start))
	}
}

// Loggable returns an error's text, unless that names a key, which may hold an id.
func Loggable(err error) string {
	if errors.Is(err, api.ErrDamaged) {
		return "a stored value is damaged; the reply to a request that reads it names the key"
	}
	return err.Error()
}

var errBusy = api.Errorf(api.ErrUnavailable, "too many requests are in flight; try again shortly")

func (s *Server) serve(route *route, c *call) (err error) {
	if err := s.admit(route.role, c); err != nil {
		return err
	}
	if c.URL.RawQuery != "" && route.pattern != homePattern { // the dashboard shows a mistake on its page
		if c.query, err = urlquery.Parse(c.URL.RawQuery, route.parameters); err != nil {
			return err
		}
	}
	defer func() { s.bodies.Return(c.charged) }()
	if route.role == auth.Anyone {
		return route.handle(c)
	}
	return s.withinLimits(route.role, c, route.handle)
}

// withinLimits runs a handler that uses the store, unless too many are running. Reads have limits of their own.
func (s *Server) withinLimits(role auth.Role, c *call, handle func(c *call) error) error {
	defer s.inFlight.Add(-1)
	if s.inFlight.Add(1) > maxInFlight {
		return errBusy
	}
	if role == auth.Reader {
		defer s.readsInFlight.Add(-1)
		if s.readsInFlight.Add(1) > maxReadsInFlight {
			return errBusy
		}
		var cancel context.CancelFunc
		c.ctx, cancel = context.WithTimeout(c.ctx, readTimeout)
		defer cancel()
	}
	return handle(c)
}
