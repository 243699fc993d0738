// Package httpapi is the way in over HTTP. It turns each request into one call of the engine,
// and the reply or the error into JSON. It adds what only a server needs: the check of
// tokens, limits on what is in flight, metrics and the OpenAPI document.
//
// Start at routes.go, which has a line for each route.
package httpapi

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/input/weblog"
	"github.com/uniques-dev/uniques/internal/memory/inflight"
	"github.com/uniques-dev/uniques/internal/serve/auth"
	"github.com/uniques-dev/uniques/internal/serve/urlquery"
)

// Limits. Past those on what is in flight, or the engine's budget of memory, the answer is 503.
const (
	MaxBodyBytes     = 32 << 20 // also once unzipped
	maxJSONBytes     = 1 << 20  // of a body that is not events
	maxInFlight      = 1024
	maxReadsInFlight = 64
	readTimeout      = 5 * time.Minute
)

// Config is what a server needs.
type Config struct {
	Engine  *engine.Engine
	Tokens  auth.Tokens
	Log     *slog.Logger
	Version string
	Web     WebConfig
	// Collectors are more metrics to show, such as another server's.
	Collectors []prometheus.Collector
}

// Server is an http.Handler.
type Server struct {
	Config
	mux     *http.ServeMux
	origins *http.CrossOriginProtection
	metrics *metrics

	webRates rateLimiter
	bots     weblog.Bots

	inFlight atomic.Int64 // requests that may use the store
	// These count the requests that are at work. One that is waiting for its caller is not.
	working, reading, uploadsInFlight atomic.Int64
	stopping                          atomic.Bool
}

// New returns a server.
func New(config Config) *Server {
	s := &Server{Config: config, mux: http.NewServeMux(), origins: http.NewCrossOriginProtection()}
	s.metrics = newMetrics(s)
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
	w      http.ResponseWriter
	ctx    context.Context
	query  url.Values
	server *Server
	slots  []*atomic.Int64 // the counters that it is in
	role   auth.Role       // that of its limits, or Anyone if it has none

	isCutOff bool // its reply had started when it failed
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
		ctx, account := s.Engine.Budget.Open(r.Context())
		defer account.Close()
		c := &call{Request: r, w: w, ctx: ctx, server: s, role: auth.Anyone}
		if err := s.serve(&route, c); err != nil {
			problem := problemOf(err)
			if !c.isCutOff {
				writeProblem(w, problem)
			}
			status = problem.Status
			s.logRefusal(&route, c, status, err)
		} else {
			s.logChange(&route, c, time.Since(start))
		}
		observe(status, time.Since(start))
	}
}

var errBusy = inflight.ErrBusy

func (s *Server) serve(route *route, c *call) (err error) {
	if err := s.admit(route.role, c); err != nil {
		return err
	}
	if c.URL.RawQuery != "" && route.pattern != homePattern { // the dashboard shows a mistake on its page
		if c.query, err = urlquery.Parse(c.URL.RawQuery, route.parameters); err != nil {
			return err
		}
	}
	if route.role == auth.Anyone || route.pattern == metricsPattern { // they matter most when the server is full
		return route.handle(c)
	}
	return s.withinLimits(route.role, c, route.handle)
}

// withinLimits runs a handler that uses the store, unless too many are running. Reads have limits of their own.
func (s *Server) withinLimits(role auth.Role, c *call, handle func(c *call) error) error {
	s.inFlight.Add(1)
	defer s.inFlight.Add(-1)
	c.role = role
	defer c.freeSlots()
	if err := c.takeSlots(); err != nil {
		return err
	}
	if role == auth.Reader {
		var cancel context.CancelFunc
		c.ctx, cancel = context.WithTimeout(c.ctx, readTimeout)
		defer cancel()
	}
	return handle(c)
}

// takeSlots counts a call among those at work.
func (c *call) takeSlots() error {
	take := func(counter *atomic.Int64, limit int64) bool {
		c.slots = append(c.slots, counter)
		return counter.Add(1) <= limit
	}
	if c.role != auth.Anyone && !take(&c.server.working, maxInFlight) || c.role == auth.Reader && !take(&c.server.reading, maxReadsInFlight) {
		return errBusy
	}
	return nil
}

// freeSlots is for a call that ends or waits for its caller, so that slow callers cannot keep others out.
func (c *call) freeSlots() {
	for _, counter := range c.slots {
		counter.Add(-1)
	}
	c.slots = c.slots[:0]
}
