package stream

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/hll"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/store/storetest"
)

type modelEvent struct {
	id, page string
	time     time.Time
}

// modelCount answers from the events themselves. With estimates, every set that is not empty is a sketch.
func modelCount(events []modelEvent, from, to time.Time, page string, estimates bool) (total, uniques int, text string) {
	ids, sketch := map[string]bool{}, new(hll.Sketch)
	for _, e := range events {
		if !e.time.Before(from) && e.time.Before(to) && (page == "" || e.page == page) {
			if total++; e.id != "" {
				ids[e.id] = true
				sketch.AddString(e.id)
			}
		}
	}
	if uniques = len(ids); estimates && uniques > 0 {
		uniques = min(total, int(sketch.Estimate().Count))
		return total, uniques, fmt.Sprintf("%d/%d~", total, uniques)
	}
	return total, uniques, fmt.Sprintf("%d/%d", total, uniques)
}

func modelReply(events []modelEvent, from time.Time, days int, q api.CountQuery, estimates bool) string {
	page := strings.TrimPrefix(strings.Join(q.Where, ""), "page=")
	_, _, text := modelCount(events, from, from.AddDate(0, 0, days), page, estimates)
	for day := 0; day < days && (q.Per != "" || day == 0 && q.By != ""); day++ {
		label, first, end := "", from, from.AddDate(0, 0, days)
		if q.Per != "" {
			label, first, end = from.AddDate(0, 0, day).Format(time.DateOnly), from.AddDate(0, 0, day+1-max(q.Rolling, 1)), from.AddDate(0, 0, day+1)
		}
		if q.By == "" {
			_, _, row := modelCount(events, first, end, page, estimates)
			text += " " + label + "=" + row
			continue
		}
		type row struct {
			events, uniques int
			text            string
		}
		var rows []row
		for _, p := range strings.Split("abcdefgh", "") {
			if n, uniques, counted := modelCount(events, first, end, p, estimates); n > 0 && (page == "" || p == page) {
				rows = append(rows, row{n, uniques, " " + label + p + "=" + counted})
			}
		}
		slices.SortStableFunc(rows, func(a, b row) int { return cmp.Or(b.uniques-a.uniques, b.events-a.events) })
		for _, r := range rows[:min(len(rows), cmp.Or(q.Top, len(rows)))] {
			text += r.text
		}
	}
	if page != "" && !slices.ContainsFunc(events, func(e modelEvent) bool { return e.page == page }) {
		text += " !" // the warning that it has never occurred
	}
	return text
}

// Random events, retries, clock jumps, expiry, folds and restarts: on a disk that
// loses what was not synced, and on shards behind a network that loses and repeats writes.
func TestAgreesWithMaps(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { runModel(t, seed) })
	}
}

func runModel(t *testing.T, seed uint64) {
	const keptDays = 20
	random := rand.New(rand.NewPCG(seed, 0))
	zone, _ := period.LoadZone("Australia/Adelaide")
	fs := vfs.NewCrashableMem()
	var w *world
	if seed%2 == 0 {
		w = newWorld(t, openPebble(t, fs))
	} else {
		w = newWorld(t, &storetest.Faulty{Store: storetest.NewMemory(4), Every: 25, Random: rand.New(rand.NewPCG(seed, 1))})
	}
	defer func() { w.must(w.store.Close()) }()
	persist := func(try func() error) {
		for err := try(); err != nil; err = try() {
			if !errors.Is(err, storetest.ErrInjected) {
				t.Fatal(err)
			}
		}
	}
	mode := []string{`"mode":"exact"`, `"exact_below":100000`, `"exact_below":0`}[seed%3]
	persist(func() error {
		return w.put("s", `{`+mode+`,"by":["page"],"tz":"Australia/Adelaide","keep":{"hour":"2d","day":"20d"}}`)
	})
	w.clock.Store(time.Date(2026, 9, 20, 0, 0, 0, 0, time.UTC).Unix()) // before the clocks change
	var events []modelEvent
	var last api.Batch
	for step := range 250 {
		now := time.Unix(w.clock.Load(), 0).In(zone)
		send := func() error { _, _, err := w.Ingest(t.Context(), "s", last); return err }
		switch random.IntN(12) {
		case 0:
			w.clock.Add(random.Int64N(5 * 86400))
			last = api.Batch{} // its key may have expired
		case 1:
			persist(func() error { return errors.Join(w.Sweep(t.Context()), w.compactor.Flush(t.Context())) })
		case 2:
			if s := w.store; seed%2 == 0 {
				fs = fs.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: 50 * random.IntN(2), RNG: random})
				w.must(s.Close())
				w.store = openPebble(t, fs)
			}
			w.restart(w.store)
			persist(send)
		case 3, 4, 5, 6:
			last = api.Batch{IdempotencyKey: fmt.Sprint(step)}
			for range random.IntN(150) {
				n := random.IntN(900)
				e := modelEvent{[]string{"", fmt.Sprint(n * 9973), fmt.Sprint("u", n)}[min(n%9, 1+n%2)], string(rune('a' + random.IntN(1+random.IntN(8)))),
					now.Add(-time.Duration(random.Int64N(1+random.Int64N(40*86400))) * time.Second)}
				events, last.JSON = append(events, e), fmt.Appendf(last.JSON, "{\"id\":%q,\"page\":%q,\"time\":%d}\n", e.id, e.page, e.time.Unix())
			}
			persist(send)
		default:
			back := random.IntN(keptDays - 3)
			from, days := time.Date(now.Year(), now.Month(), now.Day()-back, 0, 0, 0, 0, zone), 1+random.IntN(back+2)
			query := []string{"", "by=page&", "by=page&top=2&"}[random.IntN(3)] + []string{"", "where=page=b&"}[random.IntN(2)] +
				[]string{"", "per=day&", "per=day&rolling=3&"}[random.IntN(3)]
			if random.IntN(4) == 0 && !strings.Contains(query, "per") {
				from = time.Date(now.Year(), now.Month()-2, 1, 0, 0, 0, 0, zone)
				days = int(from.AddDate(0, 3, 0).Sub(from).Round(24*time.Hour).Hours() / 24)
			}
			query += "from=" + from.Format(time.DateOnly) + "&to=" + from.AddDate(0, 0, days-1).Format(time.DateOnly)
			w.expect("s", query, modelReply(events, from, days, queryOf(query), seed%3 == 2))
		}
	}
}

// Two servers take the same requests at once, with and without keys. Each key counts once, and the cap on values holds.
func TestConcurrentServers(t *testing.T) {
	inEachMode(t, func(w *world, create func(string, string)) {
		create("s", `,"by":["page"],"max_values":10`)
		servers := []*world{w, newWorld(w.T, w.store)}
		var writers sync.WaitGroup
		for writer := range 8 {
			writers.Go(func() {
				for i := range 80 {
					batch := api.Batch{JSON: fmt.Appendf(nil, `{"id":"u%d","page":%d}`, i, (i*7)%40)}
					if i%2 == 0 {
						batch.IdempotencyKey = fmt.Sprint(i)
					}
					if _, _, err := servers[writer%2].Ingest(w.Context(), "s", batch); err != nil {
						w.Error(err)
					}
				}
			})
		}
		writers.Wait()
		if got := w.count("s", "by=page"); !strings.HasPrefix(got, "360/80 ") || strings.Count(got, "=") != 11 {
			w.Errorf("got %s", got)
		}
	})
}
