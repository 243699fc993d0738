package storetest

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"strconv"
	"sync"
	"testing"

	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/testkit"
)

// testSnapshot makes changes of every kind while a snapshot is being read, and none may show in it.
func testSnapshot(t *testing.T, open func() store.Store) {
	ctx, s, random := t.Context(), open(), rand.New(rand.NewPCG(2, 2))
	defer func() { testkit.Must(t, s.Close()) }()
	model := map[store.Key]string{}
	change := func(count int) {
		shard, action := random.IntN(s.Info().Shards), []store.Action{store.Put, store.Append, store.Append, store.Delete}[random.IntN(4)]
		var w store.Write
		for _, n := range random.Perm(900)[:count] {
			key, value := store.Key{Group: fmt.Sprint("g", shard, n%4), Name: fmt.Sprintf("period-%d/%d", n%3, n)}, strconv.Itoa(random.Int())
			w.Add(action, key, []byte(value))
			model[key] = string(w.Changes[len(w.Changes)-1].Apply([]byte(model[key])))
		}
		testkit.Must(t, s.Write(ctx, shard, &w))
		maps.DeleteFunc(model, func(_ store.Key, value string) bool { return value == "" })
	}
	for range 20 {
		change(200)
	}
	for range 2 {
		want, got := maps.Clone(model), map[store.Key]string{}
		visit := func(key store.Key, value []byte) error {
			if _, isRepeat := got[key]; isRepeat {
				return fmt.Errorf("%s came twice", key)
			}
			if len(got)%100 == 0 {
				change(300)
			}
			got[key] = string(value)
			return nil
		}
		isOdd := func(group string) bool { return group[len(group)-1]%2 == 1 }
		isEven := func(group string) bool { return !isOdd(group) }
		testkit.Must(t, s.Snapshot(ctx, store.Pass{Wants: isOdd, Visit: visit}, store.Pass{Wants: isEven, Visit: visit}))
		if !maps.Equal(got, want) {
			t.Fatalf("the snapshot's %d keys are not the %d that there were", len(got), len(want))
		}
	}
}

// testSnapshotOfShards has a writer count up in one shard after another. So at any moment, the counts
// fall from the first shard to the last, and by one at most.
func testSnapshotOfShards(t *testing.T, open func() store.Store) {
	s := open()
	defer func() { testkit.Must(t, s.Close()) }()
	shards := s.Info().Shards
	writing, stop := context.WithCancel(t.Context())
	var writer sync.WaitGroup
	defer writer.Wait()
	defer stop()
	writer.Go(func() {
		for step := 0; writing.Err() == nil; step++ {
			var w store.Write
			w.Add(store.Put, store.Key{Group: "g", Name: strconv.Itoa(step % shards)}, []byte(strconv.Itoa(1+step/shards)))
			if err := s.Write(t.Context(), step%shards, &w); err != nil {
				t.Error(err)
				return
			}
		}
	})
	for range 20 {
		counts := make([]int, shards)
		testkit.Must(t, s.Snapshot(t.Context(), store.Pass{Visit: func(key store.Key, value []byte) (err error) {
			shard, _ := strconv.Atoi(key.Name)
			counts[shard], err = strconv.Atoi(string(value))
			return err
		}}))
		for shard := 1; shard < shards; shard++ {
			if counts[shard] > counts[shard-1] || counts[shard] < counts[0]-1 {
				t.Fatalf("there was no moment with the counts %v", counts)
			}
		}
	}
}
