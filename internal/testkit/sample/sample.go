// Package sample fills a store with every kind of resource and of stored value, and asks about them all.
// Tests of backups and of old formats rest on it, so a new kind belongs here too.
package sample

import (
	"encoding/json"
	"log/slog"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/serve/httpapi"
	"github.com/uniques-dev/uniques/internal/store"
)

// Now is the clock, which stands still.
func Now() time.Time { return time.Date(2026, 7, 10, 12, 0, 0, 0, time.UTC) }

// Call is a request, and once it has been made its reply.
type Call struct {
	Request string            `json:"request"` // such as "GET /v1/streams"
	Header  map[string]string `json:"header,omitempty"`
	Body    string            `json:"body,omitempty"`
	Status  int               `json:"status"`
	Reply   json.RawMessage   `json:"reply,omitempty"`
}

func newServer(s store.Store) *httpapi.Server {
	return httpapi.New(httpapi.Config{Engine: engine.New(s, Now), Log: slog.New(slog.DiscardHandler)})
}

func (c Call) madeTo(s *httpapi.Server) Call {
	method, target, _ := strings.Cut(c.Request, " ")
	r, w := httptest.NewRequest(method, "http://localhost"+target, strings.NewReader(c.Body)), httptest.NewRecorder()
	for name, value := range c.Header {
		r.Header.Set(name, value)
	}
	s.ServeHTTP(w, r)
	c.Status, c.Reply = w.Code, w.Body.Bytes()
	return c
}

// Ask makes calls in order to a new server of a store, and returns them with their replies.
func Ask(s store.Store, calls []Call) []Call {
	answering, answered := newServer(s), make([]Call, len(calls))
	for i, c := range calls {
		answered[i] = c.madeTo(answering)
	}
	return answered
}

// Fill fills an empty store. It returns questions, some of which change the store, that between them read all of it.
func Fill(t testing.TB, s store.Store) (questions []Call) {
	t.Helper()
	f := &filler{t: t, server: newServer(s)}
	f.streams()
	f.imports()
	f.seenFilters()
	f.decks()
	f.campaigns()
	return f.questions
}

type filler struct {
	t         testing.TB
	server    *httpapi.Server
	questions []Call
}

func newCall(request, body string, header ...string) Call {
	c := Call{Request: request, Body: body, Header: map[string]string{}}
	for ; len(header) > 0; header = header[2:] {
		c.Header[header[0]] = header[1]
	}
	return c
}

// do takes headers' names and values in turn.
func (f *filler) do(request, body string, header ...string) Call {
	f.t.Helper()
	c := newCall(request, body, header...).madeTo(f.server)
	if c.Status/100 != 2 {
		f.t.Fatalf("%s: %d %s", request, c.Status, c.Reply)
	}
	return c
}

func (f *filler) ask(request, body string, header ...string) {
	f.questions = append(f.questions, newCall(request, body, header...))
}

// doAndRepeat also asks the same again, as a caller would that has lost the reply.
func (f *filler) doAndRepeat(request, body, key string) Call {
	f.t.Helper()
	f.ask(request, body, "Idempotency-Key", key)
	return f.do(request, body, "Idempotency-Key", key)
}

// tidy folds, so that there are bases as well as the deltas that follow.
func (f *filler) tidy() {
	if err := f.server.Engine.Tidy(f.t.Context()); err != nil {
		f.t.Fatal(err)
	}
}
