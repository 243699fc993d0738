package storetest

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/testkit"
)

// testNeighbours mixes plain appends, small and large, with all other writes, on names that start alike. A store may keep those together.
func testNeighbours(t *testing.T, open func() store.Store) {
	ctx, s, random, model := t.Context(), open(), rand.New(rand.NewPCG(2, 2)), map[store.Key]string{}
	pick := func(texts ...string) string { return texts[random.IntN(len(texts))] }
	randomKey := func() store.Key {
		stem := pick("period-", "period-1", "period-1", "period-2", "period-\xff", strings.Repeat("\xff", 8))
		return store.Key{Group: pick("g", "g", "\xff"), Name: stem + pick("", "\x00", "a", "ab", "b", "\xff")}
	}
	for step := range 1200 {
		w := store.Write{Packs: step%2 == 0}
		next, failing, onlyAppends := map[store.Key]string{}, -1, random.IntN(3) > 0
		for range 1 + random.IntN(6) {
			key, value, action := randomKey(), strings.Repeat(fmt.Sprint(step, ","), 1+random.IntN(10)/9*random.IntN(5000)), store.Append
			if _, taken := next[key]; taken {
				continue
			}
			old := model[key]
			if !onlyAppends {
				action = store.Action(random.IntN(4))
			}
			guard := store.Guard{Key: key, Test: store.Test(random.IntN(3)), Value: []byte(old), Size: len(old)}
			if action == store.ReplaceStart && old == "" {
				action = store.Put
			} else if action == store.ReplaceStart {
				guard.Test, guard.Value = store.StartsWith, []byte(old[:len(old)/2])
			}
			if action == store.ReplaceStart || !onlyAppends && random.IntN(2) == 0 {
				if failing < 0 && random.IntN(8) == 0 {
					failing, guard.Value, guard.Size = len(w.Guards), append(guard.Value, '?'), guard.Size+1
				}
				w.Guards = append(w.Guards, guard)
				if random.IntN(4) == 0 {
					next[key] = old
					continue
				}
			}
			w.Changes = append(w.Changes, store.Change{Key: key, Action: action, Value: []byte(value), Size: len(old) / 2})
			next[key] = []string{value, old + value, "", value + old[len(old)/2:]}[action]
		}
		if err := s.Write(ctx, 0, &w); failing >= 0 && !errors.Is(err, store.GuardError{Index: failing}) || failing < 0 && err != nil {
			t.Fatalf("step %d: %v, and guard %d should fail", step, err, failing)
		}
		if failing < 0 {
			maps.Copy(model, next)
			maps.DeleteFunc(model, func(_ store.Key, value string) bool { return value == "" })
		}
		from, to := randomKey(), randomKey()
		checkList(t, s, 0, model, store.Range{Group: from.Group, From: pick("", from.Name), To: pick("", to.Name), Limit: random.IntN(5), Reverse: step%2 == 0, NamesOnly: step%3 == 0})
		if step%20 == 0 {
			deleteRanges(t, s, 0, model, store.Range{Group: from.Group, From: pick("", from.Name), To: pick("", to.Name)})
		}
		if step%100 == 99 {
			checkScan(t, s, model)
		}
	}
	testkit.Must(t, s.Close())
}

func checkScan(t *testing.T, s store.Store, model map[store.Key]string) {
	got, visits := map[store.Key]string{}, 0
	testkit.Must(t, s.Scan(t.Context(), 0, func(key store.Key, value []byte) error {
		got[key], visits = string(value), visits+1
		return nil
	}))
	if !maps.Equal(got, model) || visits != len(model) {
		t.Fatalf("a scan differs: it has %d keys, want %d", visits, len(model))
	}
}

// testGrowth has writers append to many values at once while others rewrite their starts. A listing must have all that was written before it.
func testGrowth(t *testing.T, open func() store.Store) {
	const writers, steps, values, stepBytes = 3, 60, 300, 8
	ctx, s := t.Context(), open()
	keyOf := func(i int) store.Key { return store.Key{Group: "g", Name: fmt.Sprint("period-1/", i)} }
	var done atomic.Int64
	check := func() {
		least, count := int(done.Load())*stepBytes, 0
		err := s.List(ctx, 0, store.Range{Group: "g"}, func(name, value []byte) error {
			count++
			if len(value) < least || len(value) > writers*steps*stepBytes {
				return fmt.Errorf("%s has %d bytes after %d were written", name, len(value), least)
			}
			return nil
		})
		if err != nil || least > 0 && count != values {
			t.Errorf("%d values: %v", count, err)
		}
	}
	var group sync.WaitGroup
	for range writers {
		group.Go(func() {
			for step := range steps {
				w := store.Write{Lazy: true}
				for i := range values {
					w.Add(store.Append, keyOf(i), bytes.Repeat([]byte{'x'}, stepBytes))
				}
				err := s.Write(ctx, 0, &w)
				done.Add(1)
				old, readErr := store.ReadAll(ctx, s, 0, keyOf(step))
				foldErr := s.Write(ctx, 0, &store.Write{
					Guards:  []store.Guard{{Key: keyOf(step), Test: store.StartsWith, Value: old[0]}},
					Changes: []store.Change{{Key: keyOf(step), Action: store.ReplaceStart, Value: bytes.ToUpper(old[0]), Size: len(old[0])}},
				})
				if err = errors.Join(err, readErr); err != nil || foldErr != nil && !errors.Is(foldErr, store.GuardError{}) {
					t.Error(err, foldErr)
				}
				check()
			}
		})
	}
	group.Wait()
	check()
	testkit.Must(t, s.Close())
}

// testLarge has one write with thousands of guards and changes, and a value of a megabyte.
func testLarge(t *testing.T, open func() store.Store) {
	s, model := open(), map[store.Key]string{{Group: "large"}: strings.Repeat("\x00\xff", 1<<19)}
	for i := range 9000 {
		model[store.Key{Group: "g", Name: fmt.Sprint(i, "-and-more")}] = fmt.Sprint(i)
	}
	var w store.Write
	for key, value := range model {
		w.Expect(key, nil)
		w.Add(store.Put, key, []byte(value))
	}
	testkit.Must(t, s.Write(t.Context(), 0, &w))
	checkScan(t, s, model)
	testkit.Must(t, s.Close())
}
