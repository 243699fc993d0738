package stream

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/pebblestore"
	"github.com/uniques-dev/uniques/internal/store/storetest"
)

// interrupted is a store that does something else before one of its reads.
type interrupted struct {
	store.Store
	readsLeft atomic.Int64
	meanwhile func()
}

func (s *interrupted) Read(ctx context.Context, shard int, keys []store.Key, visit func(int, []byte) error) error {
	if s.readsLeft.Add(-1) == 0 {
		s.meanwhile()
	}
	return s.Store.Read(ctx, shard, keys, visit)
}

// interrupt returns a second server, during whose nth read something else happens.
func (w *world) interrupt(n int64, meanwhile func()) *world {
	s := &interrupted{Store: w.store, meanwhile: meanwhile}
	s.readsLeft.Store(n)
	return newWorld(w.T, s)
}

// fillJuly makes an exact stream with the ids 1 to 3 on two pages on each of the first 10 days.
func (w *world) fillJuly(name string) {
	w.must(w.put(name, `{"mode":"exact","by":["page"]}`))
	var body strings.Builder
	for i := range 60 {
		fmt.Fprintf(&body, `{"id":%d,"page":"%c","time":"2026-07-%02dT10:00:00Z"}`+"\n", 1+i%3, 'a'+i%2, 1+i/6)
	}
	w.postJSON(name, body.String())
}

func TestAQueryBesideASweepIsWholeOrRefused(t *testing.T) {
	tenDays := api.Selection{From: "2026-07-01", To: "2026-07-10"}
	queries := map[string]func(w *world, name string) (string, error){
		"count": func(w *world, name string) (string, error) {
			reply, err := w.Count(w.Context(), name, api.CountQuery{Selection: tenDays, Per: "day", By: "page"})
			return fmt.Sprint(len(reply.Rows), reply.Total.Uniques), err
		},
		"difference": func(w *world, name string) (string, error) {
			all := api.Set{Stream: name, Selection: tenDays}
			size, err := w.CountSet(w.Context(), api.Set{All: []api.Set{all}, None: []api.Set{all}})
			return fmt.Sprint(size), err
		},
		"lifecycle": func(w *world, name string) (string, error) {
			reply, err := w.Lifecycle(w.Context(), name, tenDays, "day")
			return fmt.Sprint(reply.Rows), err
		},
		"audience": func(w *world, name string) (string, error) {
			set, err := w.Bind(w.Context(), api.Set{Stream: name, Selection: tenDays}, nil)
			if err != nil {
				return "", err
			}
			n, err := idset.Count(w.Context(), set)
			return fmt.Sprint(n), err
		},
	}
	losses := map[string]func(w *world, name string) error{
		"delete": func(w *world, name string) error { return w.Delete(w.Context(), name) },
		"keep": func(w *world, name string) error {
			return w.put(name, `{"mode":"exact","by":["page"],"keep":{"day":"1d"}}`)
		},
	}
	for lossName, lose := range losses {
		for queryName, query := range queries {
			for read := int64(2); read <= 4; read++ {
				w := newWorld(t, storetest.NewMemory(2))
				w.fillJuly("s")
				want, err := query(w, "s")
				w.must(err)
				got, err := query(w.interrupt(read, func() { w.must(errors.Join(lose(w, "s"), w.Sweep(w.Context()))) }), "s")
				isRefused := api.IsRefusal(err) || errors.Is(err, errSwept)
				if !isRefused && (err != nil || got != want) {
					t.Errorf("%s beside %s at read %d: %s, %v; want %s", queryName, lossName, read, got, err, want)
				}
			}
		}
	}
}

func TestNoRowPassesItsTotal(t *testing.T) {
	onEachStore(t, func(w *world) {
		w.fillJuly("s")
		for read := 2; read < 9; read++ {
			before := w.count("s", "per=day&from=2026-07-10&to=2026-07-10")
			reader := w.interrupt(int64(read), func() { w.post("s", `,"time":"2026-07-10T10:00:00Z"`, numbers(100*read, 100*read+9)...) })
			got := reader.count("s", "per=day&from=2026-07-10&to=2026-07-10")
			total, row, _ := strings.Cut(got, " 2026-07-10=")
			if _, hasMoments := w.store.(*pebblestore.Store); total != row || hasMoments && got != before {
				w.Errorf("with a write at read %d: %s; before it, %s", read, got, before)
			}
		}
	})
}

func TestASettingThatIsLeftOutStays(t *testing.T) {
	w := newWorld(t, storetest.NewMemory(1))
	w.must(w.put("s", `{"keep":{"hour":"30d","day":"400d"},"max_values":500000}`))
	w.post("s", `,"time":"2026-07-01T10:00:00Z"`, "a")
	const oldHour = "from=2026-07-01T10&to=2026-07-01T10"
	for _, plain := range []string{`{}`, `{"keep":{"month":"forever"}}`} {
		w.must(errors.Join(w.put("s", plain), w.Sweep(w.Context())))
		w.expect("s", oldHour, "1/1")
		settings, err := w.Settings(w.Context(), "s")
		if err != nil || settings.Keep != (api.Keep{Hour: "30d", Day: "400d", Month: "forever"}) || *settings.MaxValues != 500000 {
			t.Errorf("after %s: %+v, %v", plain, settings, err)
		}
	}
	w.must(w.put("s", `{"keep":{"hour":"7d"}}`))
	w.expect("s", oldHour, "error: cannot cover")
}

func TestAValueThatNeverOccurred(t *testing.T) {
	w := newWorld(t, storetest.NewMemory(1))
	w.must(w.put("s", `{"by":["page","page,source"]}`))
	w.post("s", `,"page":"/blog/first-post","source":"mail","time":"2026-05-01T10:00:00Z"`, "a")
	w.post("s", `,"page":"/pricing","source":"search"`, "a")
	for query, want := range map[string]string{
		"where=page=/pricing":                     "",
		"where=page=/blog/first-post&last=1d":     "",
		"where=page=/pricing&where=source=mail":   "",
		"where=page=/blog/*":                      `page has never been "/blog/*" in what the stream keeps, and * is no wildcard here; the nearest value is "/blog/first-post"`,
		"where=page=/pricing&where=page=/Pricng":  `page has never been "/Pricng" in what the stream keeps; the nearest value is "/pricing"`,
		"by=page&where=source=serach":             `source has never been "serach" in what the stream keeps; the nearest value is "search"`,
		"by=page&where=source=mail&last=1d&top=1": "",
	} {
		reply, err := w.Count(w.Context(), "s", queryOf(query))
		if got := strings.Join(reply.Warnings, "\n"); err != nil || got != want {
			t.Errorf("%s: %s, %v; want %s", query, got, err, want)
		}
	}
}

// Each value has two events by one id, so each could win and must be counted, but only once.
func TestATopCountsEachTiedValueOnce(t *testing.T) {
	const values = 6000
	w := newWorld(t, storetest.NewMemory(1))
	w.must(w.put("s", `{"by":["page"]}`))
	var body strings.Builder
	for i := range 2 * values {
		fmt.Fprintf(&body, `{"id":"a","page":"/articles/%d","time":"2026-07-01T00:00:00Z"}`+"\n", i/2)
	}
	w.postJSON("s", body.String())
	reader := w.interrupt(0, nil)
	reader.expect("s", "by=page&top=2", "12000/1 /articles/0=2/1 /articles/1=2/1")
	if reads := -reader.store.(*interrupted).readsLeft.Load(); reads > values+20 {
		t.Errorf("it took %d reads", reads)
	}
}
