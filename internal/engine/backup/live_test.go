package backup_test

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/storetest"
	"github.com/uniques-dev/uniques/internal/testkit"
	"github.com/uniques-dev/uniques/internal/testkit/sample"
)

func engineAfterHours(s store.Store, hours time.Duration) *engine.Engine {
	return engine.New(s, func() time.Time { return sample.Now().Add(hours * time.Hour) })
}

// busy has writes going on between one call and the next.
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

func (b busy) Read(ctx context.Context, shard int, keys []store.Key, visit func(int, []byte) error) error {
	for range b.random.IntN(2) {
		b.meanwhile()
	}
	return b.Store.Read(ctx, shard, keys, visit)
}

func ask[Reply any](t *testing.T, s store.Store, c sample.Call) (reply Reply) {
	t.Helper()
	if c = sample.Ask(s, []sample.Call{c})[0]; c.Status != 200 {
		t.Fatalf("%s: %s", c.Request, c.Reply)
	}
	testkit.Must(t, json.Unmarshal(c.Reply, &reply))
	return reply
}

// Each batch has one new id, and comes from a new server, which reserves ordinals of its own.
func TestLiveStore(t *testing.T) {
	for seed := range uint64(3) {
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
			ids = ask[api.MembersPage](t, target, sample.Call{Request: "POST /v1/sets/members", Body: `{"stream":"s"}`}).IDs
			slices.Sort(ids)
			return ids, *ask[api.CountReply](t, target, sample.Call{Request: "GET /v1/streams/s/count"}).Total.Events
		}
		const before = 5
		for range before {
			sendNext()
		}
		testkit.Must(t, restore(t, take(t, busy{source, rand.New(rand.NewPCG(seed, 0)), sendNext}), target))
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

func TestLiveResources(t *testing.T) {
	const listSize, marksAStep = 200, 400
	numbers := func(first, count int, between string) string {
		texts := make([]string, count)
		for i := range texts {
			texts[i] = fmt.Sprintf(`"%d"`, first+i)
		}
		return strings.Join(texts, between)
	}
	for seed := range uint64(3) {
		source, target, random := storetest.NewMemory(3), storetest.NewMemory(5), rand.New(rand.NewPCG(seed, 0))
		do := func(request, body string) { ask[struct{}](t, source, sample.Call{Request: request, Body: body}) }
		claim := func(s store.Store, key, limit int) []string {
			return ask[api.ClaimReply](t, s, sample.Call{
				Request: "POST /v1/campaigns/c/claim", Body: fmt.Sprintf(`{"limit":%d}`, limit), Header: map[string]string{"Idempotency-Key": fmt.Sprint(key)},
			}).IDs
		}
		steps := 0
		step := func() {
			if steps++; steps == 1 || random.IntN(3) == 0 {
				do("PUT /v1/lists/l?format=lines", numbers(0, listSize, "\n"))
				do("PUT /v1/campaigns/c", `{"channel":"sms","audience":{"list":"l"}}`)
			}
			do("POST /v1/seen/f/mark", `{"subject":"s","items":[`+numbers(steps*marksAStep, marksAStep, ",")+`]}`)
			do("POST /v1/decks/d/profiles", fmt.Sprintf(`[{"id":"still","lat":0,"lon":0},{"id":"moving","lat":%f,"lon":0}]`, random.Float64()/5))
			claim(source, steps, 1)
		}
		do("PUT /v1/seen/f", "")
		do("PUT /v1/decks/d", `{"seen":"f"}`)
		do("PUT /v1/channels/sms", "")
		step()
		testkit.Must(t, restore(t, take(t, busy{source, random, step}), target))
		testkit.Must(t, engineAfterHours(target, 3).Tidy(t.Context())) // every tombstone is due

		if ids := ask[api.MembersPage](t, target, sample.Call{Request: "GET /v1/lists/l/members"}).IDs; len(ids) != listSize {
			t.Errorf("seed %d: the list has %d ids", seed, len(ids))
		}
		if ids := ask[api.MembersPage](t, target, sample.Call{Request: "GET /v1/seen/f/subjects/s/members?limit=100000"}).IDs; len(ids) == 0 || len(ids)%marksAStep != 0 {
			t.Errorf("seed %d: the subject has seen %d items", seed, len(ids))
		}
		do = func(request, body string) { ask[struct{}](t, target, sample.Call{Request: request, Body: body}) }
		do("POST /v1/decks/d/profiles", `[{"id":"other","lat":0,"lon":0},{"id":"still","lat":0,"lon":0}]`)
		for _, c := range []struct {
			subject string
			cards   int
		}{{"still", 2}, {"other", 1}} {
			if cards := ask[api.NextReply](t, target, sample.Call{Request: "POST /v1/decks/d/next", Body: fmt.Sprintf(`{"subject":%q}`, c.subject)}).Cards; len(cards) != c.cards {
				t.Errorf("seed %d: %s got %v", seed, c.subject, cards)
			}
			do("POST /v1/decks/d/profiles", `{"id":"moving","lat":80,"lon":0}`) // no entry of the index may stay behind
		}
		rest := claim(target, -1, listSize)
		for _, c := range ask[api.ClaimsPage](t, target, sample.Call{Request: "GET /v1/campaigns/c/claims"}).Claims {
			ids := ask[api.ClaimDetails](t, target, sample.Call{Request: "GET /v1/campaigns/c/claims/" + c.Claim}).IDs
			if c.IdempotencyKey != "-1" && (len(ids) != 1 || slices.Contains(rest, ids[0])) {
				t.Errorf("seed %d: the claim %s has %q, and a later one %q", seed, c.Claim, ids, rest)
			}
		}
	}
}
