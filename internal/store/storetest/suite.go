// Package storetest has the suite that every implementation of [store.Store] must pass, and two stores for
// the tests of other packages: one in memory with any number of shards, and one behind a bad network.
package storetest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/testkit"
)

// Run tests a kind of store. Each call of create gives a function that opens one same store, empty at first.
func Run(t *testing.T, create func(t *testing.T) (open func() store.Store)) {
	for name, test := range map[string]func(*testing.T, func() store.Store){
		"model": testModel, "races": testRaces, "folds": testFolds, "cancellation": testCancellation, "purge": testPurge,
		"neighbours": testNeighbours, "growth": testGrowth, "large": testLarge, "snapshot": testSnapshot, "snapshot of shards": testSnapshotOfShards,
	} {
		t.Run(name, func(t *testing.T) { test(t, create(t)) })
	}
}

// testModel compares guards, changes, reads, lists and reopening with a map, on keys that invite collisions.
func testModel(t *testing.T, open func() store.Store) {
	ctx, s, random := t.Context(), open(), rand.New(rand.NewPCG(1, 1))
	texts := []string{"", "a", "a\x00", "a:b", "ab", "b", "{a}", "\xff", "\xff\xff", "\x01a", strings.Repeat("b", store.BusyGroupBytes)}
	text := func() string { return texts[random.IntN(len(texts))] }
	models := make([]map[store.Key]string, s.Info().Shards)
	for i := range models {
		models[i] = map[store.Key]string{}
	}
	for step := range 1500 {
		shard := random.IntN(len(models))
		model, key, other := models[shard], store.Key{Group: text(), Name: text()}, store.Key{Group: text(), Name: text() + "!"}
		old, value, wrong := model[key], strconv.Itoa(step), random.IntN(4) == 0
		seen := old
		if wrong {
			seen += "?"
		}
		w := store.Write{Lazy: step%2 == 0}
		w.Expect(other, []byte(model[other]))
		w.Guards = append(w.Guards, store.Guard{Key: key, Test: store.Test(random.IntN(3)), Value: []byte(seen), Size: len(seen)})
		w.Add(store.Append, other, []byte("x"))
		action := store.Action(random.IntN(4))
		if action == store.ReplaceStart && (old == "" || w.Guards[1].Test != store.StartsWith) {
			action = store.Append
		}
		w.Changes = append(w.Changes, store.Change{Key: key, Action: action, Value: []byte(value), Size: len(old) / 2})
		if err := s.Write(ctx, shard, &w); wrong && !errors.Is(err, store.GuardError{Index: 1}) || !wrong && err != nil {
			t.Fatalf("step %d: %v", step, err)
		}
		if !wrong {
			model[key], model[other] = []string{value, old + value, "", value + old[len(old)/2:]}[action], model[other]+"x"
			maps.DeleteFunc(model, func(_ store.Key, value string) bool { return value == "" })
		}
		if step%500 == 499 {
			testkit.Must(t, s.Close())
			s = open()
		}
		values, err := store.ReadAll(ctx, s, shard, key, other)
		if err != nil || string(values[0]) != model[key] || string(values[1]) != model[other] {
			t.Fatalf("step %d: read %q, %v", step, values, err)
		}
		for _, one := range []store.Key{key, other} { // a store may answer these another way
			if values, err := store.ReadAll(ctx, s, shard, one); err != nil || string(values[0]) != model[one] {
				t.Fatalf("step %d: read %q alone, %v", step, values, err)
			}
		}
		checkList(t, s, shard, model, store.Range{Group: text(), From: text(), To: text(), Limit: random.IntN(4), Reverse: step%3 == 0, NamesOnly: step%5 == 0})
		if step%100 == 50 {
			deleteRanges(t, s, shard, model, store.Range{Group: key.Group, From: text(), To: text()}, store.Range{Group: texts[len(texts)-1], To: text()})
		}
	}
	testkit.Must(t, s.Close())
}

// deleteRanges also checks each key that was there, and the groups that are left.
func deleteRanges(t *testing.T, s store.Store, shard int, model map[store.Key]string, ranges ...store.Range) {
	testkit.Must(t, s.DeleteRanges(t.Context(), shard, ranges))
	want := map[string]bool{}
	for key := range model {
		if slices.ContainsFunc(ranges, func(r store.Range) bool { return key.Group == r.Group && inRange(r, key.Name) }) {
			delete(model, key)
		} else {
			want[key.Group] = true
		}
		value, err := store.ReadOne(t.Context(), s, shard, key)
		if err != nil || string(value) != model[key] {
			t.Fatalf("after deleting %#v, %s has %.100q, want %.100q: %v", ranges, key, value, model[key], err)
		}
	}
	groups, err := s.Groups(t.Context(), shard)
	slices.Sort(groups)
	if err != nil || !slices.Equal(groups, slices.Sorted(maps.Keys(want))) {
		t.Fatalf("the groups are %q, want %v: %v", groups, want, err)
	}
}

func checkList(t *testing.T, s store.Store, shard int, model map[store.Key]string, r store.Range) {
	var got, want [][2]string
	for key, value := range model {
		if key.Group == r.Group && inRange(r, key.Name) {
			if r.NamesOnly {
				value = ""
			}
			want = append(want, [2]string{key.Name, value})
		}
	}
	slices.SortFunc(want, func(a, b [2]string) int { return strings.Compare(a[0], b[0]) })
	if r.Reverse {
		slices.Reverse(want)
	}
	if r.Limit > 0 {
		want = want[:min(len(want), r.Limit)]
	}
	testkit.Must(t, s.List(t.Context(), shard, r, func(name, value []byte) error {
		got = append(got, [2]string{string(name), string(value)})
		return nil
	}))
	if !slices.Equal(got, want) {
		t.Fatalf("list %#v: %q, want %q", r, got, want)
	}
}

// testRaces has writers raise two counters together. No step may be lost, and no read may see half of one.
func testRaces(t *testing.T, open func() store.Store) {
	const writers, steps = 6, 30
	ctx, s := t.Context(), open()
	a, b := store.Key{Group: "g", Name: "a"}, store.Key{Group: "h", Name: "b"}
	var group sync.WaitGroup
	for range writers {
		group.Go(func() {
			for range steps {
				err := store.Retry(ctx, func() error {
					values, err := store.ReadAll(ctx, s, 0, a, b)
					if err != nil || len(values[0]) != len(values[1]) {
						return errors.Join(err, fmt.Errorf("read %q", values))
					}
					w := store.Write{}
					w.Expect(a, values[0])
					w.Add(store.Put, a, append(slices.Clone(values[0]), 'x'))
					w.Add(store.Append, b, []byte("x"))
					return s.Write(ctx, 0, &w)
				})
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	if values, err := store.ReadAll(ctx, s, 0, a); err != nil || len(values[0]) != writers*steps {
		t.Errorf("%d steps, %v", len(values[0]), err)
	}
	testkit.Must(t, s.Close())
}

// testFolds has two compactors work on a sum while it is appended to.
func testFolds(t *testing.T, open func() store.Store) {
	const appends = 3000
	s, key := open(), store.Key{Group: "g", Name: "sum"}
	sum := func(key store.Key, value []byte) (total int, err error) {
		err = store.EachFrame(key, value, func(_ store.Tag, payload []byte) error {
			n, err := strconv.Atoi(string(payload))
			total += n
			return err
		})
		return total, err
	}
	fold := func(key store.Key, value []byte) ([]byte, error) {
		total, err := sum(key, value)
		return store.AppendFrame(nil, store.TagCounter, []byte(strconv.Itoa(total))), err
	}
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	compactors := []*store.Compactor{store.NewCompactor(s), store.NewCompactor(s)}
	for _, compactor := range compactors {
		running.Go(func() { compactor.Run(ctx, func(err error) { t.Error(err) }) })
	}
	for range appends {
		w := store.Write{Lazy: true}
		w.Add(store.Append, key, store.AppendFrame(nil, store.TagCounter, []byte("1")))
		testkit.Must(t, s.Write(ctx, 0, &w))
		for _, compactor := range compactors {
			compactor.Appended(0, w.Changes, fold)
		}
	}
	testkit.Must(t, compactors[0].Flush(ctx))
	stop()
	running.Wait()
	values, err := store.ReadAll(t.Context(), s, 0, key)
	testkit.Must(t, err)
	if total, err := sum(key, values[0]); err != nil || total != appends || len(values[0]) >= 7*appends {
		t.Errorf("the sum is %d in %d bytes, %v", total, len(values[0]), err)
	}
	testkit.Must(t, s.Close())
}

func testCancellation(t *testing.T, open func() store.Store) {
	s, key := open(), store.Key{Group: "g"}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, readErr := store.ReadAll(ctx, s, 0, key)
	for _, err := range []error{
		readErr, s.List(ctx, 0, store.Range{Group: "g"}, func(_, _ []byte) error { return nil }),
		s.Write(ctx, 0, &store.Write{Changes: []store.Change{{Key: key, Value: []byte("x")}}}),
	} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
	testkit.Must(t, s.Close())
}

func testPurge(t *testing.T, open func() store.Store) {
	ctx, s := t.Context(), open()
	shard := s.Info().Shards - 1
	var w store.Write
	for i := range 9000 {
		w.Add(store.Put, store.Key{Group: "g", Name: fmt.Sprintf("%04d", i)}, []byte("x"))
	}
	testkit.Must(t, s.Write(ctx, shard, &w))
	testkit.Must(t, store.Purge(ctx, s, store.Range{Group: "g", To: "4500"}))
	var names []string
	testkit.Must(t, store.Walk(ctx, s, shard, store.Range{Group: "g"}, func(name, _ []byte) error {
		names = append(names, string(name))
		return nil
	}))
	if len(names) != 4500 || names[0] != "4500" {
		t.Errorf("%d keys are left", len(names))
	}
	testkit.Must(t, s.Close())
}
