package engine_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/engine/backup"
	"github.com/uniques-dev/uniques/internal/engine/enginetest"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/storetest"
)

// collect lets deleted data be swept, and then a whole collection pass.
func collect(w *enginetest.World) {
	for range 4 {
		w.OK(w.Engine.Tidy(w.Ctx))
		w.Wait(11 * time.Minute)
	}
}

func putList(w *enginetest.World, name string, ids ...string) {
	enginetest.Must(w.PutList(w.Ctx, name, enginetest.Lines(ids...), api.Upload{NoHeader: true}))
}

func membersOf(w *enginetest.World, set api.Set) []string {
	return slices.Sorted(slices.Values(enginetest.Must(w.Members(w.Ctx, set, api.Page{})).IDs))
}

// fillApart gives each kind of key an id that no other has.
func fillApart(w *enginetest.World) (kept []string) {
	enginetest.Must(w.PutStream(w.Ctx, "site", api.StreamSettings{Mode: api.ModeExact}))
	enginetest.Must(w.Send(w.Ctx, "site", "", api.Event{"id": "visitor"}))
	putList(w, "kept", "listed")
	enginetest.Must(w.PutSeenFilter(w.Ctx, "swipes", api.SeenSettings{}))
	var items []string
	for n := range 500 {
		items = append(items, fmt.Sprint("paged-", n))
	}
	enginetest.Must(w.Mark(w.Ctx, "swipes", "", "u", items...))
	enginetest.Must(w.Mark(w.Ctx, "swipes", "", "u", "recent"))
	enginetest.Must(w.PutDeck(w.Ctx, "near", api.DeckSettings{Seen: "swipes"}))
	enginetest.Must(w.SendProfiles(w.Ctx, "near", "", api.Profile{ID: "profile"}))
	enginetest.Must(w.PutChannel(w.Ctx, "sms", api.ChannelSettings{Caps: []api.Cap{{Count: 1, Per: "30d"}}}))
	enginetest.Must(w.Allow(w.Ctx, "sms", "", api.AllowQuery{IDs: []string{"allowed"}}))
	enginetest.Must(w.AddSends(w.Ctx, "sms", "", "", enginetest.Lines("id,time", "dated,2026-07-01", "timed,2026-07-02T10:00:00Z"), api.Upload{ID: "id"}))
	for _, id := range []string{"claimed", "released"} {
		putList(w, id, id)
		enginetest.Must(w.PutCampaign(w.Ctx, id, api.CampaignSettings{Channel: "sms", Audience: api.Set{List: id}}))
		enginetest.Must(w.Claim(w.Ctx, id, "k", api.ClaimQuery{}))
		putList(w, id, "1")
	}
	claim := enginetest.Must(w.Claim(w.Ctx, "released", "k", api.ClaimQuery{})).Claim
	enginetest.Must(w.Release(w.Ctx, "released", "", api.ReleaseQuery{Claim: claim}))
	w.OK(w.DeleteCampaign(w.Ctx, "claimed"))
	return items
}

func wantAllApart(w *enginetest.World, items []string) {
	w.Helper()
	enginetest.Is(w, membersOf(w, api.Set{Any: []api.Set{{Stream: "site"}, {List: "kept"}}}), "[listed visitor]")
	enginetest.Is(w, enginetest.Must(w.Unseen(w.Ctx, "swipes", "", api.UnseenQuery{Subject: "u", Items: append(items, "recent"), Mark: new(false)})), "[]")
	enginetest.Is(w, enginetest.Must(w.Profile(w.Ctx, "near", "profile")).ID, "profile")
	for _, id := range []string{"allowed", "dated", "timed", "claimed"} {
		enginetest.Is(w, len(enginetest.Must(w.ChannelWhy(w.Ctx, "sms", id)).Sends), "1")
	}
	enginetest.Is(w, enginetest.Must(w.Claim(w.Ctx, "released", "k", api.ClaimQuery{})).IDs, "[released]")
}

func TestOnlyUnusedIDsLeaveTheDictionary(t *testing.T) {
	t.Parallel()
	enginetest.OnEach(t, func(w *enginetest.World) {
		items := fillApart(w)
		putList(w, "deleted", "ann@x", "visitor")
		w.OK(w.DeleteList(w.Ctx, "deleted"))
		enginetest.Is(w, holdsText(w, "ann@x"), "true")
		collect(w)
		enginetest.Is(w, holdsText(w, "ann@x"), "false")
		wantAllApart(w.Another(), items)
		// She comes back through a server that had her cached and through a new one, and is one id.
		for _, server := range []*enginetest.World{w, w.Another()} {
			enginetest.Must(server.AddToList(w.Ctx, "kept", "", enginetest.Lines("ann@x"), api.Upload{NoHeader: true}))
			enginetest.Is(w, membersOf(w, api.Set{List: "kept"}), "[ann@x listed]")
		}
	})
}

func TestABackupHasNothingOfWhatWasDeleted(t *testing.T) {
	enginetest.OnEach(t, func(w *enginetest.World) {
		items := fillApart(w)
		putList(w, "gone", "ann@x", "visitor")
		enginetest.Must(w.PutStream(w.Ctx, "gone", api.StreamSettings{Mode: api.ModeExact, By: []string{"page"}}))
		enginetest.Must(w.Send(w.Ctx, "gone", "", api.Event{"id": "bob@x", "page": "/of/eve@x"}))
		enginetest.Must(w.PutSeenFilter(w.Ctx, "gone", api.SeenSettings{}))
		enginetest.Must(w.Mark(w.Ctx, "gone", "", "kim@x", "lee@x"))
		w.OK(errors.Join(w.DeleteList(w.Ctx, "gone"), w.DeleteStream(w.Ctx, "gone"), w.DeleteSeenFilter(w.Ctx, "gone")))

		var file bytes.Buffer
		w.OK(w.Backup(w.Ctx, &file))
		restored := enginetest.New(w.T, storetest.NewMemory(3))
		w.OK(enginetest.Must(backup.Open(w.Ctx, bytes.NewReader(file.Bytes()), int64(file.Len()))).Restore(w.Ctx, restored.Engine.Store))
		for _, id := range []string{"ann@x", "bob@x", "eve@x", "kim@x", "lee@x"} {
			enginetest.Is(w, holdsText(restored, id), "false")
		}
		wantAllApart(restored, items)
	})
}

func TestSessionIDsOfAWeekTakeAWeeksSpace(t *testing.T) {
	w := enginetest.New(t, storetest.NewMemory(2))
	enginetest.Must(w.PutStream(w.Ctx, "site", api.StreamSettings{Mode: api.ModeExact, Keep: api.Keep{Hour: "1d", Day: "7d", Month: "7d"}}))
	var sizes []int
	for day := range 100 {
		var events []api.Event
		for n := range 128 {
			events = append(events, api.Event{"id": fmt.Sprintf("session-%03d-%040d", day, n)})
		}
		enginetest.Must(w.Send(w.Ctx, "site", "", events...))
		sizes = append(sizes, w.Bytes())
		w.Wait(24 * time.Hour)
	}
	// A month is kept until a week after its end, so the size goes up and down with the months.
	if early, late := slices.Max(sizes[:65]), slices.Max(sizes[65:]); late > early*11/10 {
		t.Errorf("the store has grown from %d to %d bytes", early, late)
	}
}

// meddling calls a function before each write.
type meddling struct {
	store.Store
	before func()
}

func (s *meddling) Write(ctx context.Context, shard int, w *store.Write) error {
	s.before()
	return s.Store.Write(ctx, shard, w)
}

// Two servers write and erase ids, before random writes of a collector. Now and then the collector dies.
func TestCollectingBesideWriters(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	w := enginetest.New(t, storetest.NewMemory(3))
	servers := []*engine.Engine{w.Engine, w.Another().Engine}
	enginetest.Must(w.PutSeenFilter(w.Ctx, "f", api.SeenSettings{}))
	model, removed := map[string]bool{}, 0
	act := func() {
		server, id := servers[random.IntN(2)], fmt.Sprintf("id-%02d", random.IntN(40))
		switch luck := random.IntN(20); {
		case luck < 8:
			if !holdsText(w, id) {
				removed++
			}
			enginetest.Is(w, enginetest.Must(server.Mark(w.Ctx, "f", "", "u", id)) == 0, fmt.Sprint(model[id]))
			model[id] = true
		case luck < 19:
			enginetest.Is(w, enginetest.Must(server.Unmark(w.Ctx, "f", "", "u", id)) == 1, fmt.Sprint(model[id]))
			delete(model, id)
		default:
			enginetest.Must(server.Erase(w.Ctx, api.EraseQuery{IDs: []string{id}}))
			delete(model, id)
		}
	}
	for range 150 {
		act()
		ctx, die := context.WithCancel(w.Ctx)
		collector := engine.New(&meddling{w.Engine.Store, func() {
			for range random.IntN(4) {
				act()
			}
			if random.IntN(40) == 0 {
				die()
			}
		}}, w.Now)
		if err := collector.Tidy(ctx); !errors.Is(err, context.Canceled) {
			w.OK(err)
		}
		die()
		w.Wait(11 * time.Minute)
		got := enginetest.Must(w.Another().Engine.SeenMembers(w.Ctx, "f", "u", api.Page{})).IDs
		enginetest.Is(w, slices.Sorted(slices.Values(got)), fmt.Sprint(slices.Sorted(maps.Keys(model))))
	}
	if removed < 150 {
		t.Errorf("only %d ids had left the dictionary when they were written", removed)
	}
}

func TestAWriterKeepsTheOrdinalThatItHolds(t *testing.T) {
	w := enginetest.New(t, storetest.NewMemory(1))
	enginetest.Must(w.PutSeenFilter(w.Ctx, "f", api.SeenSettings{}))
	isMeddling := false
	writer := engine.New(&meddling{w.Engine.Store, func() {
		if isMeddling { // the first step, between the writer's look-up and its write
			w.Wait(11 * time.Minute)
			w.OK(w.Engine.Tidy(w.Ctx))
		}
	}}, w.Now)
	enginetest.Must(writer.Mark(w.Ctx, "f", "", "u", "ann@x"))
	enginetest.Must(writer.Unmark(w.Ctx, "f", "", "u", "ann@x"))
	w.OK(w.Engine.Tidy(w.Ctx))
	isMeddling = true
	enginetest.Must(writer.Mark(w.Ctx, "f", "", "u", "ann@x"))
	collect(w)
	enginetest.Is(w, enginetest.Must(w.SeenMembers(w.Ctx, "f", "u", api.Page{})).IDs, "[ann@x]")
}

func TestASlowUploadKeepsItsIDs(t *testing.T) {
	w := enginetest.New(t, storetest.NewMemory(1))
	w.Operations = w.Engine
	body, sending := io.Pipe()
	go func() {
		for !holdsText(w, "ann@x") { // the reader takes ids a chunk at a time
			_, _ = sending.Write(bytes.Repeat([]byte("ann@x\n"), 50_000))
		}
		_, _ = sending.Write([]byte("1\n"))
		collect(w.Another())
		_ = sending.Close()
	}()
	enginetest.Must(w.PutList(w.Ctx, "optouts", body, api.Upload{NoHeader: true}))
	enginetest.Is(w, membersOf(w.Another(), api.Set{List: "optouts"}), "[1 ann@x]")
}
