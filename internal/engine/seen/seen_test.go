package seen_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/enginetest"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/storetest"
)

type filter struct{ *enginetest.World }

func newFilter(w *enginetest.World, keep string) filter {
	enginetest.Persist(func() (api.SeenFilter, error) { return w.PutSeenFilter(w.Ctx, "f", api.SeenSettings{Keep: keep}) })
	return filter{w}
}

func (f filter) unseen(key, subject string, limit int, items ...string) []string {
	return enginetest.Persist(func() ([]string, error) {
		return f.Unseen(f.Ctx, "f", key, api.UnseenQuery{Subject: subject, Items: items, Limit: &limit})
	})
}

func (f filter) peek(subject string, items ...string) []string {
	return enginetest.Must(f.Unseen(f.Ctx, "f", "", api.UnseenQuery{Subject: subject, Items: items, Mark: new(false)}))
}

func (f filter) members(subject string) (all []string) {
	for cursor := new(""); cursor != nil; {
		page := enginetest.Must(f.SeenMembers(f.Ctx, "f", subject, api.Page{Limit: 7000, Cursor: *cursor}))
		all, cursor = append(all, page.IDs...), page.Cursor
	}
	slices.Sort(all)
	return all
}

func series(from, to int) (ids []string) {
	for n := from; n < to; n++ {
		ids = append(ids, enginetest.ID(n))
	}
	return ids
}

func TestCases(t *testing.T) {
	enginetest.OnEach(t, func(w *enginetest.World) {
		f, is := newFilter(w, ""), func(got []string, want string) { w.Helper(); enginetest.Is(w, got, want) }
		is(f.unseen("", "restart", 2, "a", "b", "c"), "[a b]")
		is(filter{w.Another()}.unseen("", "restart", 2, "a", "b", "c"), "[c]")
		is(f.unseen("", "repeat", 9, "a", "a", " a ", "b"), "[a b]")
		is(f.unseen("", "u1", 9, "23"), "[23]")
		is(f.unseen("", "u12", 9, "3", "23", "023"), "[3 23 023]")

		is(f.unseen("key", "lost", 1, "a", "b"), "[a]")
		is(f.unseen("key", "lost", 1, "a", "b"), "[a]")
		for subject := range 8 { // in whichever shard
			w.Refuses(422, "another request", enginetest.Err(w.Unseen(w.Ctx, "f", "key", api.UnseenQuery{Subject: fmt.Sprint(subject), Items: []string{"a"}})))
		}
		w.Wait(24*time.Hour + time.Second)
		is(f.unseen("key", "lost", 1, "a", "b"), "[b]")

		var tabs [2][]string
		var both sync.WaitGroup
		for i := range tabs {
			both.Go(func() { tabs[i] = filter{w.Another()}.unseen("", "tabs", 60, series(0, 100)...) })
		}
		both.Wait()
		is(slices.Sorted(slices.Values(slices.Concat(tabs[:]...))), fmt.Sprint(slices.Sorted(slices.Values(series(0, 100)))))

		before := w.Bytes()
		if is(f.peek("new", "never-seen"), "[never-seen]"); w.Bytes() != before {
			w.Error("asking made the store grow")
		}
		w.OK(w.DeleteSeenFilter(w.Ctx, "f"))
		is(newFilter(w.Another(), "").peek("u1", "23"), "[23]")
		is(f.peek("u1", "23"), "[23]")
	})
}

func TestKeep(t *testing.T) {
	enginetest.OnEach(t, func(w *enginetest.World) {
		f := newFilter(w, "1d")
		w.SetClock("2026-07-01T23:59:00Z")
		f.unseen("", "u", 9, "a")
		for _, step := range [][2]string{{"2026-07-02T00:01:00Z", "[]"}, {"2026-07-02T23:59:59Z", "[]"}, {"2026-07-03T00:00:00Z", "[a]"}} {
			w.SetClock(step[0])
			w.Bytes()
			enginetest.Is(w, f.peek("u", "a"), step[1])
		}
		enginetest.Must(w.Mark(w.Ctx, "f", "", "u", "b"))
		w.Wait(48 * time.Hour)
		newFilter(w, "30d")
		enginetest.Is(w, f.peek("u", "b"), "[b]") // a longer keep revives nothing
	})
}

func TestSpaceComesBack(t *testing.T) {
	enginetest.OnEach(t, func(w *enginetest.World) {
		var numbers []string
		for n := range 10_000 {
			numbers = append(numbers, fmt.Sprint(n))
		}
		for name, end := range map[string]func(){
			"expiry": func() { w.Wait(9 * 24 * time.Hour) },
			"forget": func() { w.OK(w.Forget(w.Ctx, "f", "u")); w.Wait(3 * 24 * time.Hour) },
			"delete": func() { w.OK(w.DeleteSeenFilter(w.Ctx, "f")); w.Wait(3 * 24 * time.Hour) },
		} {
			newFilter(w, "6d").unseen(name, "u", 10_000, numbers...)
			full := w.Bytes()
			if end(); full < 20_000 || w.Bytes() > 500 {
				w.Errorf("%s: %d bytes, and then %d", name, full, w.Bytes())
			}
		}
	})
}

func TestRefusals(t *testing.T) {
	w := enginetest.New(t, storetest.NewMemory(1))
	newFilter(w, "")
	for words, q := range map[string]api.UnseenQuery{
		"limit: 10001": {Subject: "u", Limit: new(10_001)}, "limit: 0": {Subject: "u", Limit: new(0)}, "subject": {Items: []string{"a"}},
		"limit of 10000": {Subject: "u", Items: series(0, 10_001)}, "not 0": {Subject: "u", Items: []string{"a", " "}},
		"not 1025": {Subject: "u", Items: []string{strings.Repeat("x", 1025)}},
	} {
		w.Refuses(422, words, enginetest.Err(w.Unseen(w.Ctx, "f", "", q)))
	}
	for _, keep := range []string{"36h", "0d", "d", "-1d", "1.5d"} {
		w.Refuses(422, "whole days", enginetest.Err(w.PutSeenFilter(w.Ctx, "f", api.SeenSettings{Keep: keep})))
	}
	w.Refuses(404, "no seen filter", enginetest.Err(w.Unseen(w.Ctx, "g", "", api.UnseenQuery{Subject: "u"})))
	w.Refuses(422, "cursor", enginetest.Err(w.SeenMembers(w.Ctx, "f", "u", api.Page{Cursor: "AAAAAAAAAAAAAAAA"})))
	enginetest.Is(w, enginetest.Must(w.CountSeen(w.Ctx, "f", "u")), "0")
}

func TestDamageIsAnError(t *testing.T) {
	for _, kind := range []string{"2h", "2p"} {
		s := storetest.NewMemory(1)
		w := enginetest.New(t, s)
		newFilter(w, "").unseen("", "u", 1000, series(0, 1000)...)
		s.Each(func(key store.Key, value []byte) {
			if strings.HasSuffix(key.Group, kind) {
				value[len(value)/2] ^= 1
			}
		})
		w.Refuses(500, "damaged", enginetest.Err(w.Unseen(w.Ctx, "f", "", api.UnseenQuery{Subject: "u", Items: series(0, 9)})))
	}
}

// The calls are large enough for pages to be made, split and emptied.
func TestAgainstAMap(t *testing.T) {
	enginetest.OnEachAndFaulty(t, func(w *enginetest.World) {
		const keep = 5
		f, random, today := newFilter(w, "5d"), rand.New(rand.NewPCG(6, 6)), 0
		marked := [2]map[string]int{{}, {}}
		for step := range 300 {
			who := random.IntN(2)
			subject, days, key := fmt.Sprint("u", who), marked[who], fmt.Sprint(step)
			maps.DeleteFunc(days, func(_ string, day int) bool { return day < today-keep })
			items := make([]string, []int{3, 200, 200, 4000}[random.IntN(4)])
			for i := range items {
				items[i] = fmt.Sprint(random.IntN(40_000))
				if i%50 == 0 {
					items[i] = enginetest.ID(random.IntN(900))
				}
			}
			before := len(days)
			switch luck := random.IntN(100); {
			case luck < 60:
				limit, want := 1+random.IntN(len(items)), []string{}
				for _, item := range items {
					if _, isSeen := days[item]; !isSeen && len(want) < limit {
						days[item], want = today, append(want, item)
					}
				}
				enginetest.Is(w, f.unseen(key, subject, limit, items...), fmt.Sprint(want))
			case luck < 75:
				for _, item := range items {
					days[item] = today
				}
				enginetest.Is(w, enginetest.Persist(func() (int64, error) { return w.Mark(w.Ctx, "f", key, subject, items...) }), fmt.Sprint(len(days)-before))
			case luck < 88:
				for _, item := range items {
					delete(days, item)
				}
				enginetest.Is(w, enginetest.Persist(func() (int64, error) { return w.Unmark(w.Ctx, "f", key, subject, items...) }), fmt.Sprint(before-len(days)))
			case luck < 95:
				enginetest.Is(w, enginetest.Must(w.CountSeen(w.Ctx, "f", subject)), fmt.Sprint(len(days)))
				enginetest.Is(w, f.members(subject), fmt.Sprint(slices.Sorted(maps.Keys(days))))
			default:
				today++
				w.Wait(24 * time.Hour)
				_ = w.Engine.Tidy(w.Ctx) // a faulty store may refuse it
			}
			if w.Failed() {
				w.Fatal("at step", step)
			}
		}
	})
}

func TestLinearizable(t *testing.T) {
	type call struct {
		unmark bool
		items  []int
	}
	model := porcupine.Model{
		Init: func() any { return 0 },
		Step: func(state, input, output any) (bool, any) {
			seen, c, got := state.(int), input.(call), []string{}
			for _, item := range c.items {
				if isSeen := seen>>item&1 == 1; isSeen == c.unmark && (c.unmark || len(got) < 2) {
					seen, got = seen^1<<item, append(got, enginetest.ID(item))
				}
			}
			if c.unmark {
				return output == fmt.Sprint(len(got)), seen
			}
			return output == fmt.Sprint(got), seen
		},
	}
	enginetest.OnEachAndFaulty(t, func(w *enginetest.World) {
		newFilter(w, "")
		var history [6][]porcupine.Operation
		var callers sync.WaitGroup
		start := time.Now()
		for caller := range history {
			callers.Go(func() {
				f, random := filter{w.Another()}, rand.New(rand.NewPCG(1, uint64(caller)))
				for n := range 60 {
					c, key := call{random.IntN(3) == 0, random.Perm(10)[:4]}, fmt.Sprint(caller, "-", n)
					var items []string
					for _, item := range c.items {
						items = append(items, enginetest.ID(item))
					}
					op := porcupine.Operation{ClientId: caller, Input: c, Call: int64(time.Since(start))}
					if c.unmark {
						op.Output = fmt.Sprint(enginetest.Persist(func() (int64, error) { return f.Unmark(w.Ctx, "f", key, "u", items...) }))
					} else {
						op.Output = fmt.Sprint(f.unseen(key, "u", 2, items...))
					}
					op.Return = int64(time.Since(start))
					history[caller] = append(history[caller], op)
				}
			})
		}
		if callers.Wait(); !porcupine.CheckOperations(model, slices.Concat(history[:]...)) {
			w.Error("no order of the calls gives these replies")
		}
	})
}
