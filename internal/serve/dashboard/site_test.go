package dashboard_test

import (
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/serve/auth"
	"github.com/uniques-dev/uniques/internal/serve/httpapi"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/storetest"
)

// now is a Wednesday afternoon in Shanghai, the zone of the streams.
var now = time.Date(2026, 7, 15, 14, 30, 0, 0, time.FixedZone("", 8*3600))

var pages = []string{
	"/", "<script>document.title='ran'</script>", `"><img src=x onerror="document.title='ran'">`, "=cmd()", "/文章/如何统计独立访客",
	"/a-very-long-page-name-that-goes-on/and-on/and-on/and-on/and-on/and-on/and-on/and-on/and-on/and-on/and-on?with=a&query=#too",
	"/6", "/7", "/8", "/9", "/10", "/11",
}

// site is a server on loopback, with a client that may do anything.
type site struct {
	*client.Client
	t       *testing.T
	engine  *engine.Engine
	handler http.Handler
	isGone  atomic.Bool
	isDying atomic.Bool  // its next reply takes 7 s, and is its last
	later   atomic.Int64 // how far the clock is past now
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newSite(t *testing.T, tokens auth.Tokens) *site {
	return newSiteOn(t, storetest.NewMemory(2), tokens)
}

func newSiteOn(t *testing.T, st store.Store, tokens auth.Tokens) *site {
	s := &site{t: t}
	s.engine = engine.New(st, func() time.Time { return now.Add(time.Duration(s.later.Load())) })
	s.handler = httpapi.New(httpapi.Config{Engine: s.engine, Tokens: tokens, Log: slog.New(slog.DiscardHandler)})
	listening := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.isGone.Load() {
			panic(http.ErrAbortHandler)
		}
		if s.isDying.Swap(false) {
			time.Sleep(7 * time.Second)
			s.isGone.Store(true)
		}
		s.handler.ServeHTTP(w, r)
	}))
	t.Cleanup(listening.Close)
	s.Client = client.New(listening.URL, tokens.Admin)
	return s
}

// visit stores an event for each of so many ids, from the first on.
func (s *site) visit(stream string, at time.Time, first, ids int) {
	var events []api.Event
	for i := range ids {
		events = append(events, api.Event{"id": fmt.Sprint(first + i), "page": "/", "time": at.Format(time.RFC3339)})
	}
	must(s.engine.Send(s.t.Context(), stream, "", events...))
}

// expectWords takes the status, and then texts with | between them.
func (s *site) expectWords(query, want string) {
	s.t.Helper()
	response, page := s.get(query)
	if fmt.Sprint(response.StatusCode) != want[:3] || !strings.HasPrefix(response.Header.Get("Content-Security-Policy"), "default-src 'none';") {
		s.t.Errorf("%s: %d %v", query, response.StatusCode, response.Header)
	}
	for part := range strings.SplitSeq(want[4:], "|") {
		if !strings.Contains(wordsOf(page), part) {
			s.t.Errorf("%s: no %q in %.900s", query, part, wordsOf(page))
		}
	}
}

// fill makes the streams "approx" and "exact", with the same 70 days of visits.
func (s *site) fill() *site {
	random := rand.New(rand.NewPCG(1, 2))
	var events []api.Event
	for i := range 6000 {
		user := random.IntN(1500 + i/4)
		events = append(events, api.Event{
			"user": fmt.Sprint(user), "device": fmt.Sprint("d", user, i%2), "page": pages[min(random.IntN(len(pages)), random.IntN(len(pages)))],
			"channel": []string{"ads", "mail"}[i%3/2], "os": "linux", "time": now.Add(-time.Duration(random.Int64N(int64(70 * 24 * time.Hour)))).Format(time.RFC3339),
		})
	}
	for _, mode := range []string{api.ModeApprox, api.ModeExact} {
		s.stream(mode, api.StreamSettings{
			Mode: mode, ID: []string{"user", "device"}, By: []string{"page", "channel", "page,channel", "os"}, TZ: "Asia/Shanghai", ExactBelow: new(50),
		}, events...)
	}
	return s
}

func (s *site) stream(name string, settings api.StreamSettings, events ...client.Event) {
	must(s.PutStream(s.t.Context(), name, settings))
	if len(events) > 0 {
		must(s.Send(s.t.Context(), name, "", events...))
	}
}

func (s *site) get(query string) (*http.Response, string) {
	response := must(s.HTTP.Get(s.Server + "/?" + query))
	defer func() { _ = response.Body.Close() }() // all has been read
	return response, string(must(io.ReadAll(response.Body)))
}
