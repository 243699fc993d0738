package backup_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/sample"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/storetest"
)

func engineAfterHours(s store.Store, hours time.Duration) *engine.Engine {
	return engine.New(s, func() time.Time { return sample.Now().Add(hours * time.Hour) })
}

// busy has writes going on between one listing and the next.
type busy struct {
	store.Store
	random    *rand.Rand
	meanwhile func()
}

func (b busy) Info() store.Info { return store.Info{Shards: b.Store.Info().Shards, Resends: true} }

func (b busy) List(ctx context.Context, shard int, r store.Range, visit func(name, value []byte) error) error {
	for range b.random.IntN(2) {
		b.meanwhile()
	}
	return b.Store.List(ctx, shard, r, visit)
}

func ask[Reply any](t *testing.T, s store.Store, c sample.Call) (reply Reply) {
	t.Helper()
	if c = sample.Ask(s, []sample.Call{c})[0]; c.Status != 200 {
		t.Fatalf("%s: %s", c.Request, c.Reply)
	}
	must(t, json.Unmarshal(c.Reply, &reply))
	return reply
}

// Each batch has one new id, and comes from a new server, which reserves ordinals of its own.
func TestLiveStore(t *testing.T) {
	for seed := range uint64(10) {
		source, target := storetest.NewMemory(3), storetest.NewMemory(5)
		ask[struct{}](t, source, sample.Call{Request: "PUT /v1/streams/s", Body: `{"mode":"exact"}`})
		var sent []string
		send := func(s store.Store, id string) {
			ask[struct{}](t, s, sample.Call{Request: "POST /v1/streams/s/events", Header: map[string]string{"Idempotency-Key": id}, Body: fmt.Sprintf(`{"id":%q}`, id)})
		}
		sendNext := func() {
			sent = append(sent, fmt.Sprintf("id-%04d", len(sent)))
			send(source, sent[len(sent)-1])
		}
		state := func() (ids []string, events int64) {
			ids = ask[client.MembersPage](t, target, sample.Call{Request: "POST /v1/sets/members", Body: `{"stream":"s"}`}).IDs
			slices.Sort(ids)
			return ids, *ask[client.CountReply](t, target, sample.Call{Request: "GET /v1/streams/s/count"}).Total.Events
		}
		const before = 5
		for range before {
			sendNext()
		}
		must(t, restore(t, take(t, busy{source, rand.New(rand.NewPCG(seed, 0)), sendNext}), target))
		if ids, events := state(); len(ids) <= before || !slices.Equal(ids, sent[:len(ids)]) || events < before || events > int64(len(ids)) {
			t.Fatalf("seed %d: %d events of %q", seed, events, ids)
		}
		// New ids come first, to take any ordinal that is wrongly thought free.
		all := append([]string{"another-1", "another-2"}, sent...)
		for _, id := range all {
			send(target, id)
		}
		if ids, events := state(); !slices.Equal(ids, all) || events < int64(len(all)) {
			t.Fatalf("seed %d: after sending all %d again, %d events of %q", seed, len(all), events, ids)
		}
	}
}
