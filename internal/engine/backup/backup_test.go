package backup_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/engine/backup"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/eachstore"
	"github.com/uniques-dev/uniques/internal/store/redisstore"
	"github.com/uniques-dev/uniques/internal/store/storetest"
	"github.com/uniques-dev/uniques/internal/testkit"
	"github.com/uniques-dev/uniques/internal/testkit/sample"
)

func take(t *testing.T, s store.Store) []byte {
	t.Helper()
	var file bytes.Buffer
	testkit.Must(t, engine.New(s, sample.Now).Backup(t.Context(), &file))
	return file.Bytes()
}

func restore(t *testing.T, content []byte, s store.Store) error {
	file, err := backup.Open(t.Context(), bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return err
	}
	return file.Restore(t.Context(), s)
}

func contents(t *testing.T, s store.Store) map[string]string {
	values := map[string]string{}
	for shard := range s.Info().Shards {
		testkit.Must(t, s.Scan(t.Context(), shard, func(key store.Key, value []byte) error {
			values[fmt.Sprint(shard, key)] = string(value)
			return nil
		}))
	}
	return values
}

func wantSame(t *testing.T, got, want []sample.Call) {
	t.Helper()
	for i := range want {
		if want[i].Status/100 != 2 || got[i].Status != want[i].Status || !bytes.Equal(got[i].Reply, want[i].Reply) {
			t.Errorf("%s %.100s:\n%d %.1000s\nwant\n%d %.1000s", want[i].Request, want[i].Body, got[i].Status, got[i].Reply, want[i].Status, want[i].Reply)
		}
	}
}

func TestEveryDirection(t *testing.T) {
	eachstore.Run(t, func(t *testing.T, source store.Store) {
		questions := sample.Fill(t, source)
		file := take(t, source)
		want := sample.Ask(source, questions)
		eachstore.Run(t, func(t *testing.T, target store.Store) {
			testkit.Must(t, restore(t, file, target))
			wantSame(t, sample.Ask(target, questions), want)
		})
	})
}

func TestToAClusterAndBack(t *testing.T) {
	source, back := storetest.NewMemory(1), storetest.NewMemory(1)
	cluster := eachstore.Redis(t, testkit.StartCluster(t, 0).URL, redisstore.Options{})
	questions := sample.Fill(t, source)
	testkit.Must(t, restore(t, take(t, source), cluster))
	testkit.Must(t, restore(t, take(t, cluster), back))
	direct := storetest.NewMemory(1)
	testkit.Must(t, restore(t, take(t, source), direct))
	if !maps.Equal(contents(t, back), contents(t, direct)) {
		t.Error("the keys that came back are not those that left")
	}
	wantSame(t, sample.Ask(cluster, questions), sample.Ask(source, questions))
}

// Each key must come to lie where its feature itself had put it, whether or not a question reads it.
func TestKeysGoBackToTheirShards(t *testing.T) {
	source, target := storetest.NewMemory(13), storetest.NewMemory(13)
	sample.Ask(source, sample.Fill(t, source))
	testkit.Must(t, restore(t, take(t, source), target))
	got, want := contents(t, target), contents(t, source)
	for place, value := range got {
		if want[place] != value {
			t.Errorf("shard and key %s: the source has no such value", place)
		}
	}
	// The rest is what the sample has deleted.
	if len(got) < len(want)*9/10 {
		t.Errorf("%d keys of %d", len(got), len(want))
	}
}

func smallStore(t *testing.T, name string) store.Store {
	s := storetest.NewMemory(1)
	for _, c := range sample.Ask(s, []sample.Call{{Request: "PUT /v1/streams/" + name}, {Request: "POST /v1/streams/" + name + "/events", Body: `{"id":1}`}}) {
		if c.Status != 200 {
			t.Fatalf("%s", c.Reply)
		}
	}
	return s
}

func TestDamageIsRefused(t *testing.T) {
	whole, target := take(t, smallStore(t, "s")), storetest.NewMemory(2)
	damaged := [][]byte{append(bytes.Clone(whole), 0), bytes.Repeat(whole, 2)}
	for i := range whole {
		altered := bytes.Clone(whole)
		altered[i] ^= 1 << (i % 8)
		damaged = append(damaged, whole[:i], altered)
	}
	for _, file := range damaged {
		checker := backup.NewChecker()
		_, _ = checker.Write(file)
		if err := restore(t, file, target); !errors.Is(err, api.ErrDamaged) && !errors.Is(err, api.ErrInvalid) || checker.Check() == nil {
			t.Fatalf("%q: %v", file, err)
		}
	}
	if left := contents(t, target); len(left) > 0 {
		t.Errorf("the target has %q", left)
	}
	testkit.Must(t, restore(t, whole, target))
}

func TestDataIsNeverOverwritten(t *testing.T) {
	file := take(t, smallStore(t, "s"))
	eachstore.Run(t, func(t *testing.T, target store.Store) {
		var w store.Write
		w.Add(store.Put, store.Key{Group: "g", Name: "n"}, []byte("v"))
		testkit.Must(t, target.Write(t.Context(), target.Info().Shards-1, &w))
		before := contents(t, target)
		if err := restore(t, file, target); !errors.Is(err, api.ErrConflict) || !maps.Equal(contents(t, target), before) {
			t.Errorf("got %v and %q", err, contents(t, target))
		}
		if err := backup.Write(t.Context(), target, nil, io.Discard, sample.Now()); err == nil || !strings.Contains(err.Error(), `"g"/"n" belongs to nothing`) {
			t.Errorf("a backup with an unknown key: %v", err)
		}
	})
}

// stopping takes so many writes, and sends each of them twice.
type stopping struct {
	store.Store
	writes int
}

func (s *stopping) Write(ctx context.Context, shard int, w *store.Write) error {
	if s.writes--; s.writes < 0 {
		return storetest.ErrInjected
	}
	_ = s.Store.Write(ctx, shard, w)
	return s.Store.Write(ctx, shard, w)
}

func TestStoppedRestore(t *testing.T) {
	source, reference := smallStore(t, "s"), storetest.NewMemory(3)
	file, other := take(t, source), take(t, smallStore(t, "other"))
	testkit.Must(t, restore(t, file, reference))
	for writes := 1; ; writes++ {
		target := storetest.NewMemory(3)
		if err := restore(t, file, &stopping{target, writes}); err == nil {
			if writes < 9 {
				t.Errorf("it took only %d writes", writes)
			}
			return
		}
		for what, err := range map[string]error{
			"opening it": backup.CheckWhole(t.Context(), target), "another restore": restore(t, other, target),
			"a backup": backup.Write(t.Context(), target, nil, io.Discard, sample.Now()),
		} {
			if !errors.Is(err, api.ErrConflict) {
				t.Errorf("after %d writes, %s: %v", writes, what, err)
			}
		}
		testkit.Must(t, restore(t, file, target))
		testkit.Must(t, backup.CheckWhole(t.Context(), target))
		if !maps.Equal(contents(t, target), contents(t, reference)) {
			t.Errorf("after %d writes, a second restore gave another store", writes)
		}
	}
}
