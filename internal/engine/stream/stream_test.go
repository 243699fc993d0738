package stream

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/storetest"
)

func inEachMode(t *testing.T, test func(w *world, create func(name, settings string))) {
	for _, mode := range []string{"approx", "exact"} {
		t.Run(mode, func(t *testing.T) {
			onEachStore(t, func(w *world) {
				test(w, func(name, settings string) { w.must(w.put(name, `{"mode":"`+mode+`"`+settings+"}")) })
			})
		})
	}
}

func TestUniquesAreNeverAddedUp(t *testing.T) {
	inEachMode(t, func(w *world, create func(string, string)) {
		create("hours", "")
		w.post("hours", `,"time":"2026-07-15T10:00:00Z"`, "1", "2")
		w.post("hours", `,"time":"2026-07-15T11:00:00Z"`, "2", "3")
		w.expect("hours", "per=day", "4/3 2026-07-15=4/3")
		w.expect("hours", "per=hour", "4/3 2026-07-15T10:00+00:00=2/2 2026-07-15T11:00+00:00=2/2")
		w.post("hours", `,"time":"2026-06-03T10:00:00Z"`, "9") // late
		w.expect("hours", "per=month", "5/4 2026-06=1/1 2026-07=4/3")
		w.expect("hours", "from=2026-06-03&to=2026-06-04&per=day", "1/1 2026-06-03=1/1 2026-06-04=0/0")

		create("pages", `,"by":["page","page,channel"]`)
		w.post("pages", `,"page":"a","channel":"x"`, numbers(1, 4)...)
		w.post("pages", `,"page":"b","channel":"x"`, numbers(4, 7)...)
		w.post("pages", `,"page":"c","channel":"y"`, numbers(7, 10)...)
		w.expect("pages", "where=page=a&where=page=b&where=PAGE=c", "12/10")
		w.expect("pages", "by=page&top=1", "12/10 a=4/4")
		w.expect("pages", "by=page&where=channel=x", "8/7 a=4/4 b=4/4")
		w.expect("pages", "by=channel", `error: one of its dimensions: ["page" "page,channel"]`)
		w.expect("pages", "where=page!=a", "error: only FIELD=VALUE")

		create("ad", `,"id":["user","device"],"normalize":{"user":["lower"]}`)
		w.postJSON("ad", `[{"user":"u","device":"a"},{"user":"U","device":"b"},{"user":"u","device":"a"}]`)
		w.expect("ad", "", "3/1")
		w.expect("ad", "id=device", "3/2")
		w.expect("ad", "id=nobody", "error: its ids are")
	})
}

func TestRetries(t *testing.T) {
	inEachMode(t, func(w *world, create func(string, string)) {
		create("s", "")
		batch := api.Batch{JSON: []byte("{\"id\":1}\n{\"id\":2}\n{\"id\":3}\nnonsense"), IdempotencyKey: "k"}
		first, _, err := w.Ingest(w.Context(), "s", batch)
		w.must(err)
		w.clock.Add(24 * 3600)
		w.must(w.Sweep(w.Context()))
		if again, replayed, err := w.Ingest(w.Context(), "s", batch); err != nil || !replayed || !reflect.DeepEqual(first, again) || first.Errors[0].Line != 4 {
			w.Errorf("%+v, then %+v, %v", first, again, err)
		}
		_, _, err = w.Ingest(w.Context(), "s", api.Batch{JSON: []byte("{}"), IdempotencyKey: "k"})
		w.refuses(api.ErrInvalid, "another request", err)
		w.expect("s", "", "3/3")
		w.clock.Add(1)
		_, _, err = w.Ingest(w.Context(), "s", batch)
		w.must(err)
		w.expect("s", "", "6/3")
	})
}

func TestExpiry(t *testing.T) {
	inEachMode(t, func(w *world, create func(string, string)) {
		create("s", `,"by":["page"],"keep":{"day":"30d","month":"60d"}`)
		if reply := w.postJSON("s", `[{"id":1,"time":"2099-01-01"},{"id":1},{"id":2,"time":"2026-04-30"}]`); reply.Accepted != 1 ||
			!strings.Contains(reply.Errors[0].Reason, "24 hours ahead") || !strings.Contains(reply.Errors[1].Reason, "older than all") {
			w.Errorf("got %+v", reply)
		}
		const hour = "from=2026-07-15T12:00&to=2026-07-15T12:00"
		w.clock.Add(7*86400 + 3599) // keep runs from the hour's end
		w.must(w.Sweep(w.Context()))
		w.expect("s", hour, "1/1")
		w.clock.Add(86400)
		w.expect("s", hour, "error: the stream keeps hours from 2026-07-16T12:00+00:00, days from 2026-06-23, months from 2026-05")
		w.post("s", `,"time":"2026-07-15T12:30:00Z"`, "2")
		w.expect("s", "from=2026-07-15&to=2026-07-15", "2/2")

		// Neither a longer keep nor a clock that goes back revives the hour.
		create("s", `,"by":["page"],"keep":{"hour":"60d","day":"30d","month":"60d"}`)
		w.clock.Store(start.Unix())
		w.expect("s", hour, "error: cannot cover")

		w.clock.Add(100 * 86400)
		w.must(w.Sweep(w.Context()))
		details, err := w.Details(w.Context(), "s")
		if err != nil || details.First != nil || slices.ContainsFunc(details.Storage, func(s api.Storage) bool { return s.Bytes > 0 }) {
			w.Errorf("%+v, %v", details, err)
		}
		w.expect("s", "", "0/0")
	})
}

func TestGrowingPastExact(t *testing.T) {
	onEachStore(t, func(w *world) {
		w.must(w.put("s", "{}"))
		w.post("s", "", numbers(1, 1499)...)
		w.post("s", "", numbers(1, 1499)...)
		w.expect("s", "", "2998/1499")
		w.post("s", "", "1500", "1501")
		before := w.count("s", "")
		w.must(w.compactor.Flush(w.Context()))
		if w.expect("s", "", before); !strings.HasSuffix(before, "~") {
			w.Errorf("got %s", before)
		}
		w.must(w.put("large", `{"exact_below":100000}`))
		w.post("large", "", numbers(1, 100_000)...)
		w.must(w.compactor.Flush(w.Context()))
		w.expect("large", "", "100000/100000")
	})
}

func TestNamesStayData(t *testing.T) {
	inEachMode(t, func(w *world, create func(string, string)) {
		names := []string{"s", "s2", "s\x00", "{s}", "s/\xff"}
		pages := []string{"a:b", "a", "other", "o", "", `a\u0000`, "{a}", "a\xff", "a\xfe"}
		for i, name := range names {
			create(name, `,"by":["page"]`)
			for j, page := range pages {
				w.post(name, `,"page":"`+page+`"`, numbers(0, i+j)...)
			}
		}
		for i, name := range names {
			for j, page := range pages {
				page = strings.NewReplacer(`\u0000`, "%00").Replace(page)
				w.expect(name, "where=page="+page, fmt.Sprintf("%d/%d", i+j+1, i+j+1))
			}
		}
	})
}

func TestEndlessValues(t *testing.T) {
	inEachMode(t, func(w *world, create func(string, string)) {
		create("s", `,"by":["page"],"max_values":2`)
		for i, page := range []string{"a", "b", "c", "d", "a"} {
			w.post("s", `,"page":"`+page+`"`, fmt.Sprint(i))
			w.restart(w.store)
		}
		w.post("s", `,"page":"c","time":"2026-07-14"`, "9")
		w.post("s", `,"page":"a","time":"2026-07-14"`, "9")
		w.expect("s", "by=page&last=1d", "5/5 a=2/2 *=2/2 b=1/1")
		w.expect("s", "by=page", "7/6 a=3/3 *=2/2 b=1/1 c=1/1+ !")
		w.expect("s", "where=page=c&from=yesterday&to=yesterday", "1/1")
		w.expect("s", "where=page=d", "0/0+ !")
		// A value that is let in after the cap is raised has still lost events.
		create("s", `,"by":["page"],"max_values":9`)
		w.post("s", `,"page":"d"`, "8")
		w.expect("s", "where=page=d", "1/1+ !")
	})
}

func TestChangingAndDeleting(t *testing.T) {
	onEachStore(t, func(w *world) {
		for _, bad := range []string{
			`{"id":[]}`, `{"id":["a","A"]}`, `{"by":["a,b","b,a"]}`, `{"by":["a,"]}`, `{"tz":"Mars"}`, `{"mode":"x"}`, `{"exact_below":100001}`, `{"max_values":0}`,
			`{"keep":{"day":"7"}}`, `{"normalize":{"x":["lower"]}}`, `{"normalize":{"id":["upper"]}}`, `{"link":{"anonymous":"id","known":"id"}}`,
		} {
			w.refuses(api.ErrInvalid, "", w.put("s", bad))
		}
		w.must(w.put("s", `{"by":["page"]}`))
		for _, other := range []string{`{}`, `{"by":["page"],"tz":"Asia/Tokyo"}`, `{"by":["page"],"mode":"exact"}`, `{"by":["page"],"id":["u"]}`} {
			w.refuses(api.ErrConflict, "", w.put("s", other))
		}
		// The second server has the stream cached through each change.
		second := newWorld(w.T, w.store)
		second.post("s", `,"page":"a","ad":"x"`, "1")
		w.must(w.put("s", `{"by":["ad","page"]}`))
		second.post("s", `,"page":"a","ad":"x"`, "2")
		w.expect("s", "where=page=a", "2/2")
		w.expect("s", "where=ad=x", "1/1 !")
		w.must(w.Delete(w.Context(), "s"))
		w.must(w.put("s", `{"id":["ad"]}`))
		second.post("s", `,"ad":"y"`, "3", "4")
		w.expect("s", "", "2/1")
		w.must(w.Delete(w.Context(), "s"))
		_, _, err := second.Ingest(w.Context(), "s", api.Batch{JSON: []byte("{}")})
		w.refuses(api.ErrNotFound, "no stream", err)
		w.clock.Add(3600)
		if w.must(w.Sweep(w.Context())); w.storedBytes() > 0 {
			w.Errorf("%d bytes are left", w.storedBytes())
		}
	})
}

// Whichever stored byte is damaged, an answer is either the same or an error that names the key.
func TestDamageIsNeverASmallerNumber(t *testing.T) {
	m := storetest.NewMemory(2)
	w := newWorld(t, m)
	w.must(w.put("a", `{"by":["page"]}`))
	w.must(w.put("e", `{"mode":"exact"}`))
	w.post("a", `,"page":"p"`, "x", "y")
	w.post("e", "", "x", "7")
	answers := func() []string {
		w.restart(m)
		page, err := w.Members(w.Context(), api.MembersQuery{Set: api.Set{Stream: "e"}})
		member, memberErr := w.Member(w.Context(), "e", api.Selection{}, []string{"x"})
		return []string{w.count("a", "by=page"), w.count("e", ""), fmt.Sprint(page.IDs, err), fmt.Sprint(member, memberErr)}
	}
	want, noticed := answers(), 0
	values := map[store.Key][]byte{}
	m.Each(func(key store.Key, value []byte) { values[key] = value })
	for key, value := range values {
		for at := range value {
			value[at] ^= 4
			for i, got := range answers() {
				if strings.Contains(got, key.String()+" is damaged") {
					noticed++
				} else if got != want[i] {
					t.Fatalf("byte %d of %s: %s", at, key, got)
				}
			}
			value[at] ^= 4
		}
	}
	if noticed < 100 {
		t.Errorf("only %d were noticed", noticed)
	}
}

func TestLink(t *testing.T) {
	inEachMode(t, func(w *world, create func(string, string)) {
		for i, c := range []struct{ events, persons string }{
			{`-/d1 u1/d1 u1/d2`, "3/1"}, {`u1/d1 u2/d1`, "2/2"}, {`u1/d1 u2/d1 -/d1`, "3/2"}, {`u1/d1 -/d2 u1/d2 -/d2`, "4/2"},
			{`u1/d1 u1/d2 u2/d2`, "3/2"}, {`7/- -/7 -/-`, "3/2"},
		} {
			together, apart := fmt.Sprint("t", i), fmt.Sprint("a", i)
			var all string
			for _, name := range []string{together, apart} {
				create(name, `,"id":["user","device"],"link":{"anonymous":"device","known":"user"}`)
			}
			for event := range strings.FieldsSeq(strings.ReplaceAll(c.events, "-", "")) {
				user, device, _ := strings.Cut(event, "/")
				line := fmt.Sprintf("{\"user\":%q,\"device\":%q}\n", user, device)
				all += line
				w.postJSON(apart, line)
			}
			w.postJSON(together, all)
			w.expect(together, "id=person", c.persons)
			w.expect(apart, "id=person", c.persons)
		}
		w.expect("t0", "id=device", "3/2")
		w.expect("t0", "id=user", "3/1")
	})
}

func TestOneLargeBatchMakesSmallCells(t *testing.T) {
	w := newWorld(t, storetest.NewMemory(1))
	_, err := w.Put(t.Context(), "s", api.StreamSettings{})
	w.must(err)
	var body []byte
	for n := range 50_000 {
		body = fmt.Appendf(body, "{\"id\":%d}\n", n)
	}
	_, _, err = w.Ingest(t.Context(), "s", api.Batch{JSON: body})
	w.must(err)
	details, err := w.Details(t.Context(), "s")
	if w.must(err); len(details.Storage) != grainCount || details.Storage[days].Bytes > 17_000 {
		t.Errorf("%+v", details.Storage)
	}
}
