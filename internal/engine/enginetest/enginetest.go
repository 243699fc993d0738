// Package enginetest lets a feature's tests call it as users do, with a clock that they set.
//
// On the store in memory the calls go through the client and a server, and on the others straight
// to the engine. So each test also shows that the two give the same answers.
package enginetest

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/engine/ops"
	"github.com/uniques-dev/uniques/internal/serve/httpapi"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/eachstore"
	"github.com/uniques-dev/uniques/internal/store/storetest"
)

// World is the operations on a store.
type World struct {
	*testing.T
	ops.Operations
	Ctx    context.Context
	Engine *engine.Engine
	clock  *atomic.Int64
}

// New starts at noon on 15 July 2026, UTC.
func New(t *testing.T, s store.Store) *World {
	w := &World{T: t, Ctx: t.Context(), Engine: &engine.Engine{Store: s}, clock: new(atomic.Int64)}
	w.SetClock("2026-07-15T12:00:00Z")
	return w.Another()
}

// OnEach runs a test on each kind of store.
func OnEach(t *testing.T, test func(w *World)) {
	eachstore.Run(t, func(t *testing.T, s store.Store) { test(New(t, s)) })
}

// OnEachAndFaulty also runs it on a store that loses writes and replies, and sends writes twice.
func OnEachAndFaulty(t *testing.T, test func(w *World)) {
	OnEach(t, test)
	t.Run("faulty", func(t *testing.T) {
		test(New(t, &storetest.Faulty{Store: storetest.NewMemory(3), Every: 12, Random: rand.New(rand.NewPCG(1, 1))}))
	})
}

// Another returns a second server on the same store and clock, which is also what a restart gives.
func (w *World) Another() *World {
	next := *w
	next.Engine = engine.New(w.Engine.Store, w.Now)
	next.Operations = next.Engine
	if _, inMemory := w.Engine.Store.(*storetest.Memory); inMemory {
		next.Operations = Serve(w.T, next.Engine)
	}
	return &next
}

// Serve puts a server in front of an engine until the test ends, and returns its client.
func Serve(t testing.TB, e *engine.Engine) *client.Client {
	server := httptest.NewServer(httpapi.New(httpapi.Config{Engine: e, Log: slog.New(slog.DiscardHandler)}))
	t.Cleanup(server.Close)
	return client.New(server.URL, "")
}

// Now reads the clock.
func (w *World) Now() time.Time { return time.Unix(w.clock.Load(), 0).UTC() }

// SetClock takes a time in RFC 3339.
func (w *World) SetClock(text string) { w.clock.Store(Must(time.Parse(time.RFC3339, text)).Unix()) }

// Wait moves the clock on.
func (w *World) Wait(d time.Duration) { w.clock.Add(int64(d.Seconds())) }

// Must panics on an error.
func Must[Value any](value Value, err error) Value {
	if err != nil {
		panic(err)
	}
	return value
}

// Persist makes a call again for as long as the store is unavailable, as a user would.
func Persist[Value any](call func() (Value, error)) Value {
	for {
		if value, err := call(); !errors.Is(err, api.ErrUnavailable) {
			return Must(value, err)
		}
	}
}

// Err drops a call's reply.
func Err[Value any](_ Value, err error) error { return err }

// OK fails the test on an error.
func (w *World) OK(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// Is compares values as they are printed.
func Is[Value any](w *World, got Value, want string) {
	w.Helper()
	if text := fmt.Sprint(got); text != want {
		w.Errorf("got %.500s, want %.500s", text, want)
	}
}

// Refuses wants a status, and some words in the reason.
func (w *World) Refuses(status int, words string, err error) {
	w.Helper()
	if err == nil || api.StatusFor(err) != status || !strings.Contains(err.Error(), words) {
		w.Errorf("got %d %v, want %d %s", api.StatusFor(err), err, status, words)
	}
}

// Bytes returns the size of all keys and values, after the sweeps that are due.
func (w *World) Bytes() (total int) {
	w.Helper()
	w.OK(w.Engine.Tidy(w.Ctx))
	for shard := range w.Engine.Store.Info().Shards {
		w.OK(w.Engine.Store.Scan(w.Ctx, shard, func(key store.Key, value []byte) error {
			total += len(key.Group) + len(key.Name) + len(value)
			return nil
		}))
	}
	return total
}

// Lines returns a file with a line for each id.
func Lines(ids ...string) *strings.Reader { return strings.NewReader(strings.Join(ids, "\n")) }

// ID returns the nth id of a series that has numbers, phone numbers and text.
func ID(n int) string {
	return fmt.Sprintf([]string{"%d", "+1202%07d", "user-%d"}[n%3], n*37)
}
