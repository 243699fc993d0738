package main

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/engine/enginetest"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/eachstore"
	"github.com/uniques-dev/uniques/internal/store/pebblestore"
	"github.com/uniques-dev/uniques/internal/store/redisstore"
	"github.com/uniques-dev/uniques/internal/testkit"
)

func TestOneHistoryOnEveryStore(t *testing.T) {
	t.Parallel()
	single, cluster := "redis://"+testkit.Redis(t), testkit.StartCluster(t, 0).URL
	embedded, err := pebblestore.Open("data", pebblestore.Options{FS: vfs.NewMem()})
	testkit.Must(t, err)
	defer func() { testkit.Must(t, embedded.Close()) }()
	want := playHistory(t, embedded)
	for name, stores := range map[string][]store.Store{
		"one Redis":              {eachstore.Redis(t, single, redisstore.Options{Shards: 1})},
		"two servers, a Cluster": {eachstore.Redis(t, cluster, redisstore.Options{Shards: 6}), eachstore.Redis(t, cluster, redisstore.Options{})},
	} {
		for i, got := range playHistory(t, stores...) {
			if got != want[i] {
				t.Fatalf("%s, reply %d:\n%.2000s\nPebble gave:\n%.2000s", name, i, got, want[i])
			}
		}
	}
}

// history makes one seeded series of calls, on servers in turn, and notes the replies.
type history struct {
	t       *testing.T
	random  *rand.Rand
	now     time.Time
	engines []*engine.Engine
	clients []*client.Client
	replies []string
	worked  map[string]bool
}

func playHistory(t *testing.T, stores ...store.Store) []string {
	h := &history{t: t, random: rand.New(rand.NewPCG(7, 7)), now: time.Date(2026, 6, 25, 12, 0, 0, 0, time.UTC), worked: map[string]bool{}}
	for _, s := range stores {
		e := engine.New(s, func() time.Time { return h.now })
		h.engines, h.clients = append(h.engines, e), append(h.clients, enginetest.Serve(t, e))
	}
	for _, rounds := range []int{6, 1} {
		h.create()
		for round := range rounds {
			h.streams()
			h.seenAndDecks()
			h.campaigns()
			if h.now = h.now.Add(time.Duration(h.random.IntN(80)) * time.Hour); round%3 == 2 {
				testkit.Must(t, h.engines[round/3%len(h.engines)].Tidy(t.Context()))
			}
		}
		h.delete()
	}
	for call, worked := range h.worked {
		if !worked {
			t.Errorf("%s was always refused", call)
		}
	}
	return h.replies
}

func (h *history) next() *client.Client { return h.clients[len(h.replies)*7/3%len(h.clients)] }

func (h *history) note(call string) func(reply any, err error) {
	return func(reply any, err error) {
		if status := client.StatusOf(err); err != nil && status/100 != 4 {
			h.t.Fatalf("%s: %v", call, err)
		}
		text, _ := json.Marshal(reply)
		h.worked[call] = h.worked[call] || err == nil
		h.replies = append(h.replies, fmt.Sprintf("%s: %s %v", call, text, err))
	}
}

func (h *history) pick(choices ...string) string { return choices[h.random.IntN(len(choices))] }

func (h *history) key() string { return fmt.Sprint("key-", h.random.Uint64()) }

func (h *history) ids(count int, format string, among int) (ids []string) {
	for range count {
		ids = append(ids, fmt.Sprintf(format, 1+h.random.IntN(among)))
	}
	return ids
}

// numbers spans several chunks, and so shards.
func (h *history) numbers(count int) io.Reader {
	return strings.NewReader(strings.Join(h.ids(count, "%d000", 9000), "\n"))
}

func (h *history) create() {
	ctx := h.t.Context()
	for _, mode := range []string{"approx", "exact"} {
		h.note("PutStream")(h.next().PutStream(ctx, mode, api.StreamSettings{
			Mode: mode, ID: []string{"user", "device"}, By: []string{"page", "page,ad"}, TZ: "Asia/Kolkata", ExactBelow: new(120), MaxValues: new(12),
			Keep: api.Keep{Hour: "2d", Day: "9d"}, Link: &api.Link{Anonymous: "device", Known: "user"},
		}))
	}
	h.note("PutSeenFilter")(h.next().PutSeenFilter(ctx, "feed", api.SeenSettings{Keep: "5d"}))
	h.note("PutSeenFilter")(h.next().PutSeenFilter(ctx, "cards", api.SeenSettings{}))
	h.note("PutDeck")(h.next().PutDeck(ctx, "near", api.DeckSettings{Seen: "cards"}))
	h.note("PutList")(h.next().PutList(ctx, "audience", h.numbers(3000), api.Upload{}))
	h.note("PutList")(h.next().PutList(ctx, "blocked", h.numbers(500), api.Upload{}))
	h.note("PutChannel")(h.next().PutChannel(ctx, "sms", api.ChannelSettings{OncePer: "3d", Blocklists: []string{"blocked"}}))
	for _, name := range []string{"spring", "summer"} {
		audience := api.Set{All: []api.Set{{List: "audience"}}, None: []api.Set{{Stream: "exact", Selection: api.Selection{Last: "2d"}}}}
		h.note("PutCampaign")(h.next().PutCampaign(ctx, name, api.CampaignSettings{Channel: "sms", Audience: audience}))
	}
}

func (h *history) delete() {
	ctx := h.t.Context()
	h.note("Streams")(h.next().Streams(ctx))
	h.note("SeenFilters")(h.next().SeenFilters(ctx))
	h.note("Decks")(h.next().Decks(ctx))
	h.note("Lists")(h.next().Lists(ctx))
	h.note("Channels")(h.next().Channels(ctx))
	h.note("Campaigns")(h.next().Campaigns(ctx))
	for range 2 { // the first time, some are in use
		h.note("DeleteList")(nil, h.next().DeleteList(ctx, "blocked"))
		h.note("DeleteSeenFilter")(nil, h.next().DeleteSeenFilter(ctx, "cards"))
		h.note("DeleteDeck")(nil, h.next().DeleteDeck(ctx, "near"))
		h.note("DeleteCampaign")(nil, h.next().DeleteCampaign(ctx, "spring"))
		h.note("DeleteCampaign")(nil, h.next().DeleteCampaign(ctx, "summer"))
		h.note("DeleteChannel")(nil, h.next().DeleteChannel(ctx, "sms"))
		h.note("DeleteStream")(nil, h.next().DeleteStream(ctx, h.pick("approx", "exact")))
	}
}

func (h *history) streams() {
	ctx := h.t.Context()
	for _, name := range []string{"approx", "exact"} {
		var events []api.Event
		for range 200 {
			at := h.now.Add(-time.Duration(h.random.IntN(3)*h.random.IntN(20)) * time.Hour)
			events = append(events, api.Event{
				"user": h.pick("", h.ids(1, "%d000", 3000)[0]), "device": h.ids(1, "d{%d}", 2000)[0], "page": h.ids(1, "/%d", 7)[0], "ad": h.pick("a", "b"), "time": at.Format(time.RFC3339),
			})
		}
		key, file := h.key(), h.pick("a", "b")
		for _, batch := range [][]api.Event{events, events, events[1:]} {
			h.note("Send")(h.next().Send(ctx, name, key, batch...))
		}
		marks, err := h.next().FileMarks(ctx, name, file)
		h.note("FileMarks")(marks, err)
		step := &api.FileStep{File: file, Version: marks.Version - int64(h.random.IntN(2)), To: api.FileMark{Offset: 9, Hash: h.key()}}
		h.note("SendBatch")(h.next().SendBatch(ctx, name, api.Batch{JSON: []byte(`{"user":"7","page":"/1"}`), Step: step}))
		selection := func() api.Selection {
			return api.Selection{ID: h.pick("user", "device", "person"), Last: h.pick("", "24h", "3d", "8d", "2mo"), Where: [][]string{nil, {"page=/1"}}[h.random.IntN(2)]}
		}
		for range 3 {
			h.note("Count")(h.next().Count(ctx, name, api.CountQuery{Selection: selection(), By: h.pick("", "page", "page,ad"), Top: h.random.IntN(2) * 3, Per: h.pick("", "", "day")}))
		}
		set := api.Set{Any: []api.Set{{Stream: name, Selection: selection()}, {Stream: name, Selection: selection()}}}
		h.note("CountSet")(h.next().CountSet(ctx, set))
		// Text ids come in the order of their ordinals, which each server takes from a block of its own.
		page, err := h.next().Members(ctx, api.Set{Stream: name, Selection: api.Selection{ID: h.pick("user", "device"), Last: "2d"}}, api.Page{Limit: 100_000})
		slices.Sort(page.IDs)
		h.note("Members")(page, err)
		h.note("Member")(h.next().Member(ctx, name, api.Selection{ID: "device"}, h.ids(1, "d{%d}", 2000)...))
		h.note("Cohorts")(h.next().Cohorts(ctx, name, api.Selection{ID: "person", Last: "3d"}, "day"))
	}
	details, err := h.next().Stream(ctx, h.pick("approx", "exact"))
	for i := range details.Storage {
		details.Storage[i].Bytes = 0 // it depends on when folds ran
	}
	h.note("Stream")(details, err)
}

func (h *history) seenAndDecks() {
	ctx, subject := h.t.Context(), h.pick("ann", "bo", "7")
	items := func(count int) []string { return h.ids(count, h.pick("%d", "item-%d"), 600) }
	for key, q := h.key(), (api.UnseenQuery{Subject: subject, Items: items(200), Limit: new(50)}); ; key = "" {
		h.note("Unseen")(h.next().Unseen(ctx, "feed", key, q))
		if h.note("Unseen")(h.next().Unseen(ctx, "feed", key, q)); key == "" {
			break
		}
	}
	h.note("Mark")(h.next().Mark(ctx, "feed", h.key(), subject, items(100)...))
	h.note("Unmark")(h.next().Unmark(ctx, "feed", h.key(), subject, items(100)...))
	h.note("CountSeen")(h.next().CountSeen(ctx, "feed", subject))
	page, err := h.next().SeenMembers(ctx, "feed", subject, api.Page{Limit: 10_000})
	slices.Sort(page.IDs)
	h.note("SeenMembers")(page, err)
	if h.random.IntN(4) == 0 {
		h.note("Forget")(nil, h.next().Forget(ctx, "feed", subject))
	}
	var profiles []api.Profile
	for _, id := range append(h.ids(200, "p%d", 1000), subject) {
		profiles = append(profiles, api.Profile{ID: id, Lat: 48 + h.random.Float64(), Lon: 2 + h.random.Float64(), Tags: h.ids(3, "tag%d", 9)})
	}
	h.note("SendProfiles")(h.next().SendProfiles(ctx, "near", h.key(), profiles...))
	h.note("Profile")(h.next().Profile(ctx, "near", profiles[0].ID))
	h.note("DeleteProfile")(nil, h.next().DeleteProfile(ctx, "near", profiles[1].ID))
	for range 2 {
		h.note("Next")(h.next().Next(ctx, "near", h.key(), api.NextQuery{Subject: subject}))
	}
}

// Cursors and the names of claims have random parts, so they are left out of what is noted.
func (h *history) campaigns() {
	ctx, name, list := h.t.Context(), h.pick("spring", "summer"), h.pick("audience", "blocked")
	h.note("AddToList")(h.next().AddToList(ctx, list, h.key(), h.numbers(100), api.Upload{}))
	h.note("RemoveFromList")(h.next().RemoveFromList(ctx, list, h.key(), h.numbers(100), api.Upload{}))
	for next, pages := (api.Page{Limit: 300}), 0; pages < 2; pages++ {
		members, err := h.next().ListMembers(ctx, list, next)
		if h.note("ListMembers")(members.IDs, err); members.Cursor != nil {
			next.Cursor = *members.Cursor
		}
	}
	h.note("AddSends")(h.next().AddSends(ctx, "sms", h.key(), h.now.Format(time.DateOnly), h.numbers(50), api.Upload{}))
	h.note("Reach")(h.next().Reach(ctx, name))
	var claim api.ClaimReply
	for _, key := range slices.Repeat([]string{h.key()}, 2) {
		var err error
		claim, err = h.next().Claim(ctx, name, key, api.ClaimQuery{Limit: new(150)})
		h.note("Claim")([]any{claim.IDs, claim.Done}, err)
	}
	h.note("Release")(h.next().Release(ctx, name, h.key(), api.ReleaseQuery{Claim: claim.Claim, IDs: claim.IDs[:len(claim.IDs)/3]}))
	details, err := h.next().ClaimDetails(ctx, name, claim.Claim)
	details.Claim = ""
	h.note("ClaimDetails")(details, err)
	page, err := h.next().Claims(ctx, name, api.Page{})
	for i := range page.Claims {
		page.Claims[i].Claim = ""
	}
	h.note("Claims")(page, err)
}
