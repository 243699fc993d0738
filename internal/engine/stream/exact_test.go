package stream

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/idset"
)

func (w *world) allMembers(set api.Set, limit int) (ids []string) {
	w.Helper()
	for q := (api.MembersQuery{Set: set, Limit: &limit}); ; {
		page, err := w.Members(w.Context(), q)
		w.must(err)
		if ids = append(ids, page.IDs...); page.Cursor == nil {
			slices.Sort(ids)
			return ids
		}
		q.Cursor = *page.Cursor
	}
}

func (w *world) isMember(name, query, value string) bool {
	w.Helper()
	member, err := w.Member(w.Context(), name, queryOf(query).Selection, []string{value})
	w.must(err)
	return member
}

func (w *world) countSet(expression string) (api.SetCount, error) {
	return w.CountSet(w.Context(), fromJSON[api.Set](expression))
}

func TestAnyKindOfID(t *testing.T) {
	onEachStore(t, func(w *world) {
		w.must(w.put("s", `{"mode":"exact"}`))
		if w.post("s", "", "4000000000"); w.storedBytes() > 1000 {
			w.Errorf("one id takes %d bytes", w.storedBytes())
		}
		ids := []string{"0", "4294967295", "4294967296", "9223372036854775807", "-1", "007", "7", "+8613800138000", "123e4567-e89b-42d3-a456-426614174000", "用户",
			"123E4567-E89B-42D3-A456-426614174000", "+0", "+07", "+", "1", "4000000000"}
		w.post("s", "", ids...)
		if slices.Sort(ids); !slices.Equal(w.allMembers(api.Set{Stream: "s"}, 3), ids) || w.storedBytes() > 4000 {
			w.Errorf("got %q in %d bytes", w.allMembers(api.Set{Stream: "s"}, 3), w.storedBytes())
		}
		before := w.storedBytes()
		for i := range 1000 {
			if w.isMember("s", "", fmt.Sprintf("%08x-e89b-42d3-a456-426614174000", i)) || w.isMember("s", "", "2") || !w.isMember("s", "", ids[i%len(ids)]) {
				w.Fatalf("wrong at %d", i)
			}
		}
		if w.storedBytes() != before || w.isMember("s", "from=yesterday&to=yesterday", "0") {
			w.Error("asking has added to the store, or ignored the range")
		}
	})
}

func TestMemberFollowsRulesAndLinks(t *testing.T) {
	onEachStore(t, func(w *world) {
		w.must(w.put("s", `{"mode":"exact","id":["user","device"],"by":["page"],"normalize":{"user":["lower"]},"link":{"anonymous":"device","known":"user"}}`))
		w.postJSON("s", `[{"device":"d1","page":"a"},{"user":"U1","device":"d1","page":"b"}]`)
		if !w.isMember("s", "where=page=b", " u1") || w.isMember("s", "where=page=a", "U1") || !w.isMember("s", "id=person&where=page=a", "user:U1") ||
			w.isMember("s", "id=person", "user:u2") {
			w.Error("a wrong answer")
		}
	})
}

func TestSetRefusals(t *testing.T) {
	onEachStore(t, func(w *world) {
		for name, settings := range map[string]string{"big": `{"mode":"exact"}`, "few": `{"mode":"exact"}`, "a": `{}`, "lower": `{"mode":"exact","normalize":{"id":["lower"]}}`} {
			w.must(w.put(name, settings))
		}
		w.post("big", "", numbers(1, 100_000)...)
		w.post("few", "", numbers(51, 100)...)
		w.post("a", "", numbers(91, 110)...)
		for expression, want := range map[string]int64{
			`{"all":[{"stream":"big"},{"stream":"few"}]}`: 50, `{"all":[{"stream":"big"}],"none":[{"stream":"few"}]}`: 99_950, `{"any":[{"stream":"a"},{"stream":"few"}]}`: 60,
		} {
			if got, err := w.countSet(expression); err != nil || got.Uniques != want || !got.Exact {
				w.Errorf("%s: %+v, %v", expression, got, err)
			}
		}
		for expression, text := range map[string]string{
			`{"all":[{"stream":"big"},{"stream":"a"}]}`: "needs exact mode", `{"any":[{"stream":"a"}],"none":[{"stream":"few"}]}`: "needs exact mode",
			`{"none":[{"stream":"few"}]}`: "none alone", `{}`: "needs a set", `{"stream":"few","any":[{"stream":"few"}]}`: "either",
			`{"any":[{"stream":"few"},{"stream":"lower"}]}`:                                            "normalized differently",
			strings.Repeat(`{"any":[`, MaxDepth) + `{"stream":"few"}` + strings.Repeat("]}", MaxDepth): "nested at most",
			`{"any":[` + strings.Repeat(`{"stream":"few"},`, MaxSets) + `{"stream":"few"}]}`:           "at most 256 sets",
		} {
			_, err := w.countSet(expression)
			w.refuses(api.ErrInvalid, text, err)
		}
		_, err := w.countSet(`{"all":[{"stream":"big"}],"none":[{"stream":"gone"}]}`)
		w.refuses(api.ErrNotFound, "gone", err)
		_, err = w.Member(w.Context(), "a", api.Selection{}, []string{"1"})
		w.refuses(api.ErrInvalid, "needs exact mode", err)
		_, err = w.Cohorts(w.Context(), "a", api.Selection{}, "day")
		w.refuses(api.ErrInvalid, "needs exact mode", err)

		page, err := w.Members(w.Context(), api.MembersQuery{Set: api.Set{Stream: "big"}})
		w.must(err)
		for text, q := range map[string]api.MembersQuery{
			"exact mode": {Set: api.Set{Stream: "a"}}, "limit": {Set: api.Set{Stream: "big"}, Limit: new(idset.MaxPageIDs + 1)},
			"another listing": {Set: api.Set{Stream: "few"}, Cursor: *page.Cursor}, "damaged": {Set: api.Set{Stream: "big"}, Cursor: "B" + (*page.Cursor)[1:]},
		} {
			_, err := w.Members(w.Context(), q)
			w.refuses(api.ErrInvalid, text, err)
		}
		// Ids that join before the cursor do not shift the next page.
		w.post("big", "", "0")
		if next, err := w.Members(w.Context(), api.MembersQuery{Set: api.Set{Stream: "big"}, Cursor: *page.Cursor}); err != nil || next.IDs[0] != "1001" {
			w.Errorf("%.3q, %v", next.IDs, err)
		}
		gone, hangUp := context.WithCancel(w.Context())
		hangUp()
		_, err = w.CountSet(gone, api.Set{Stream: "big"})
		w.refuses(context.Canceled, "", err)
	})
}

func TestExpressionsAgreeWithMaps(t *testing.T) {
	onEachStore(t, func(w *world) {
		random := rand.New(rand.NewPCG(1, 1))
		w.must(w.put("s", `{"mode":"exact","by":["page"]}`))
		var pages [6]map[string]bool
		for p := range pages {
			pages[p] = map[string]bool{}
			for range random.IntN(1 << (2 * (p + 1))) {
				n := random.IntN(2000)
				pages[p][[]string{fmt.Sprint(n), fmt.Sprint(n * 30_011), fmt.Sprint("+1", n*7919), fmt.Sprint("u", n)}[n%4]] = true
			}
			if w.post("s", fmt.Sprintf(`,"page":%d`, p), slices.Sorted(maps.Keys(pages[p]))...); p == 4 {
				w.must(w.compactor.Flush(w.Context()))
			}
		}
		var build func(depth int) (api.Set, map[string]bool)
		build = func(depth int) (set api.Set, ids map[string]bool) {
			if p := random.IntN(len(pages)); depth == 0 || random.IntN(3) == 0 {
				return api.Set{Stream: "s", Selection: api.Selection{Where: []string{fmt.Sprint("page=", p)}}}, pages[p]
			}
			var parts [3][]map[string]bool
			ids = map[string]bool{}
			for i, sets := range []*[]api.Set{&set.All, &set.Any, &set.None} {
				for n := random.IntN(3); n > 0 || i == 1 && len(set.All)+len(set.Any) == 0; n-- {
					inner, members := build(depth - 1)
					*sets, parts[i] = append(*sets, inner), append(parts[i], members)
					maps.Copy(ids, members)
				}
			}
			maps.DeleteFunc(ids, func(id string, _ bool) bool {
				has, lacks := func(m map[string]bool) bool { return m[id] }, func(m map[string]bool) bool { return !m[id] }
				return slices.ContainsFunc(parts[0], lacks) || len(parts[1]) > 0 && !slices.ContainsFunc(parts[1], has) || slices.ContainsFunc(parts[2], has)
			})
			return set, ids
		}
		for round := range 40 {
			set, want := build(1 + round%3)
			size, err := w.CountSet(w.Context(), set)
			if got := w.allMembers(set, 100+random.IntN(300)); err != nil || size.Uniques != int64(len(want)) || !slices.Equal(got, slices.Sorted(maps.Keys(want))) {
				w.Fatalf("round %d: %d and %d ids, want %d; %v", round, size.Uniques, len(got), len(want), err)
			}
		}
	})
}

func TestRetention(t *testing.T) {
	onEachStore(t, func(w *world) {
		expect := func(name, query, want string) {
			w.Helper()
			reply, err := w.Cohorts(w.Context(), name, queryOf(query).Selection, "day")
			if got := fmt.Sprint(reply.Cohorts, len(reply.Warnings)); err != nil || got != want {
				w.Errorf("%s?%s: %s, %v; want %s", name, query, got, err, want)
			}
		}
		for name, keep := range map[string]string{"kept": `{}`, "days": `{"hour":"0d","day":"3d"}`, "all": `{"hour":"0d","day":"3d","month":"0d"}`} {
			w.must(w.put(name, `{"mode":"exact","keep":`+keep+"}"))
			w.post(name, `,"time":"2026-07-13"`, "a", "b", "c")
			w.post(name, `,"time":"2026-07-14"`, "b", "d")
			w.post(name, `,"time":"2026-07-15"`, "a", "b", "d")
			expect(name, "", "[{2026-07-13 3 [1 2]} {2026-07-14 1 [1]} {2026-07-15 0 []}] 0")
			expect(name, "from=2026-07-14", "[{2026-07-14 1 [1]} {2026-07-15 0 []}] 0")
		}
		w.clock.Add(2 * 86400)
		w.must(w.Sweep(w.Context()))
		expect("days", "", "[{2026-07-14 2 [2]} {2026-07-15 1 []}] 1")
		w.clock.Add(30 * 86400)
		w.must(w.Sweep(w.Context()))
		w.post("all", "", "a")
		w.post("days", "", "a")
		expect("all", "", "[{2026-08-16 1 []}] 1")
		expect("days", "", "[{2026-08-16 0 []}] 0") // July's month still knows
	})
}
