package stream

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/eachstore"
	"github.com/uniques-dev/uniques/internal/store/pebblestore"
)

// world is a service with a clock that the test sets.
type world struct {
	*testing.T
	*Service
	clock atomic.Int64
}

var start = time.Date(2026, 7, 15, 12, 0, 0, 0, time.UTC)

func newWorld(t *testing.T, s store.Store) *world {
	w := &world{T: t}
	w.clock.Store(start.Unix())
	w.restart(s)
	return w
}

func (w *world) restart(s store.Store) {
	cat := catalog.New(s, func() time.Time { return time.Unix(w.clock.Load(), 0) })
	w.Service = New(cat, idset.NewDictionary(cat), store.NewCompactor(s), nil)
}

func openPebble(t *testing.T, fs vfs.FS) *pebblestore.Store {
	s, err := pebblestore.Open("data", pebblestore.Options{FS: fs})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func onEachStore(t *testing.T, test func(w *world)) {
	eachstore.Run(t, func(t *testing.T, s store.Store) { test(newWorld(t, s)) })
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) refuses(kind error, text string, err error) {
	w.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		w.Errorf("got %v, want %v: %s", err, kind, text)
	}
}

func fromJSON[T any](text string) (value T) {
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		panic(err)
	}
	return value
}

func (w *world) put(name, settings string) error {
	_, err := w.Put(w.Context(), name, fromJSON[api.StreamSettings](settings))
	return err
}

// post sends an event for each id, with these further members.
func (w *world) post(name, rest string, ids ...string) api.EventsReply {
	w.Helper()
	var body []byte
	for _, id := range ids {
		body = fmt.Appendf(body, "{\"id\":%q%s}\n", id, rest)
	}
	return w.postJSON(name, string(body))
}

func (w *world) postJSON(name, body string) api.EventsReply {
	w.Helper()
	reply, _, err := w.Ingest(w.Context(), name, api.Batch{JSON: []byte(body)})
	w.must(err)
	return reply
}

func numbers(from, to int) (ids []string) {
	for i := from; i <= to; i++ {
		ids = append(ids, strconv.Itoa(i))
	}
	return ids
}

func queryOf(text string) api.CountQuery {
	v, _ := url.ParseQuery(text)
	top, _ := strconv.Atoi(v.Get("top"))
	rolling, _ := strconv.Atoi(v.Get("rolling"))
	selection := api.Selection{ID: v.Get("id"), Where: v["where"], From: v.Get("from"), To: v.Get("to"), Last: v.Get("last")}
	return api.CountQuery{Selection: selection, By: v.Get("by"), Per: v.Get("per"), Top: top, Rolling: rolling}
}

// brief is events/uniques, with ~ for an estimate and + where there is no upper bound.
func brief(c api.Count) string {
	mark := ""
	if c.High == nil {
		mark = "+"
	} else if !c.Exact {
		mark = "~"
	}
	if c.Events == nil {
		return fmt.Sprintf("?/%d%s", c.Uniques, mark)
	}
	return fmt.Sprintf("%d/%d%s", *c.Events, c.Uniques, mark)
}

// count returns the total and then each row, or the error.
func (w *world) count(name, query string) string {
	reply, err := w.Count(w.Context(), name, queryOf(query))
	if err != nil {
		return "error: " + err.Error()
	}
	parts := []string{brief(reply.Total)}
	for _, row := range reply.Rows {
		if row.Other {
			row.By = map[string]string{"page": "*"}
		}
		parts = append(parts, row.Period+row.By["page"]+"="+brief(row.Count))
	}
	if len(reply.Warnings) > 0 {
		parts = append(parts, "!")
	}
	return strings.Join(parts, " ")
}

func (w *world) expect(name, query, want string) {
	w.Helper()
	if got := w.count(name, query); got != want && (!strings.HasPrefix(want, "error: ") || !strings.Contains(got, want[len("error: "):])) {
		w.Errorf("%s?%s: %s, want %s", name, query, got, want)
	}
}

// storedBytes adds up all keys and values but the catalog's own: its revision, tombstones and records of writes.
func (w *world) storedBytes() (total int) {
	for shard := range w.info.Shards {
		w.must(w.store.Scan(w.Context(), shard, func(key store.Key, value []byte) error {
			owner, family, _ := catalog.Split(key.Group)
			if (owner == catalog.SettingsOwner || owner == catalog.ReceiptsOwner) && family.Place() == catalog.Shared {
				return nil
			}
			total += len(key.Group) + len(key.Name) + len(value)
			return nil
		}))
	}
	return total
}

func (w *world) Sweep(ctx context.Context) error { return w.table.Sweep(ctx) }
