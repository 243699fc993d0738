package campaign_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/enginetest"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/storetest"
)

// team has the channel "sms", with the blocklist "blocked".
type team struct{ *enginetest.World }

func newTeam(w *enginetest.World, oncePer, tz string, rules ...string) team {
	t := team{w}
	t.putList("blocked", rules)
	enginetest.Persist(func() (api.Channel, error) {
		return w.PutChannel(w.Ctx, "sms", api.ChannelSettings{OncePer: oncePer, TZ: tz, Blocklists: []string{"blocked"}})
	})
	return t
}

func (t team) putList(name string, rules []string, ids ...string) {
	enginetest.Persist(func() (api.UploadReply, error) {
		return t.PutList(t.Ctx, name, enginetest.Lines(ids...), api.Upload{Normalize: rules, NoHeader: true})
	})
}

// campaign makes one whose audience is a list of the same name.
func (t team) campaign(name string, ids ...string) {
	t.putList(name, enginetest.Must(t.List(t.Ctx, "blocked")).Normalize, ids...)
	enginetest.Persist(func() (api.Campaign, error) {
		return t.PutCampaign(t.Ctx, name, api.CampaignSettings{Channel: "sms", Audience: api.Set{List: name}})
	})
}

func (t team) claim(name string, limit int) api.ClaimReply {
	key := fmt.Sprint(rand.Uint64())
	return enginetest.Persist(func() (api.ClaimReply, error) { return t.Claim(t.Ctx, name, key, api.ClaimQuery{Limit: &limit}) })
}

func (t team) release(name, claim string, ids ...string) int64 {
	key := fmt.Sprint(rand.Uint64())
	return enginetest.Persist(func() (api.ReleaseReply, error) {
		return t.Release(t.Ctx, name, key, api.ReleaseQuery{Claim: claim, IDs: ids})
	}).Released
}

func (t team) block(ids ...string) {
	enginetest.Persist(func() (api.UploadReply, error) {
		return t.AddToList(t.Ctx, "blocked", "", enginetest.Lines(ids...), api.Upload{NoHeader: true})
	})
}

// reaches wants: audience, claimed, blocked, capped, reachable.
func (t team) reaches(name, want string) {
	t.Helper()
	r := enginetest.Must(t.Reach(t.Ctx, name))
	enginetest.Is(t.World, fmt.Sprint(r.Audience, r.Claimed, r.Blocked, r.Capped, r.Reachable), want)
}

func (t team) claims(name string, limit int, want string) api.ClaimReply {
	t.Helper()
	reply := t.claim(name, limit)
	enginetest.Is(t.World, fmt.Sprint(reply.IDs, reply.Done), want)
	return reply
}

func TestCases(t *testing.T) {
	enginetest.OnEach(t, func(w *enginetest.World) {
		t := newTeam(w, "30d", "")
		enginetest.Must(w.AddSends(w.Ctx, "sms", "", "2026-07-01", enginetest.Lines("11", "12", "13", "105"), api.Upload{}))
		t.campaign("unequal", "10", "11", "12", "102")
		t.reaches("unequal", "4 0 0 2 2")
		first := t.claims("unequal", 2, "[10 102] true")
		t.claims("unequal", 2, "[] true")

		t.campaign("second", "10", "11", "20", "21", "22")
		t.block("11")
		t.reaches("second", "5 0 1 1 3")
		t.claims("second", 1, "[20] false")
		t.block("21", "20")
		t.claims("second", 9, "[22] true")
		t.reaches("second", "5 2 2 1 0")

		enginetest.Is(w, t.release("unequal", first.Claim, "10", "20"), "1")
		t.claims("second", 9, "[10] true")
		enginetest.Is(w, t.release("unequal", first.Claim, "10"), "0")
		enginetest.Is(w, t.release("unequal", first.Claim, []string{}...), "0")
		t.reaches("unequal", "4 1 1 2 0")
		details := enginetest.Must(w.ClaimDetails(w.Ctx, "unequal", first.Claim))
		enginetest.Is(w, fmt.Sprint(details.IDs, details.ReleasedIDs, details.Size, details.Released, details.Time), "[10 102] [10] 2 1 2026-07-15 12:00:00 +0000 UTC")

		// A release undoes the claim's mark, and not a past send of the same day.
		enginetest.Must(w.AddSends(w.Ctx, "sms", "", "2026-07-15", enginetest.Lines("102"), api.Upload{}))
		enginetest.Is(w, t.release("unequal", first.Claim), "1")
		t.reaches("unequal", "4 0 1 3 0")

		w.Wait(60 * 24 * time.Hour)
		t.reaches("second", "5 3 2 0 0") // a campaign claims an id once, ever
		t.claims("unequal", 9, "[10 12 102] true")
		t.putList("unequal", nil, "1", "10")
		t.claims("unequal", 9, "[1] true")
	})
}

func TestPhonesAndLostReplies(t *testing.T) {
	enginetest.OnEach(t, func(w *enginetest.World) {
		t := newTeam(w, "month", "", "phone:US")
		t.campaign("c", "(202) 555-0143", "+1 202 555 0143", "202.555.0144", "202.555.0145", "202.555.0146")
		enginetest.Must(w.AddSends(w.Ctx, "sms", "", "", enginetest.Lines("to,sent", "202-555-0145,2026-07-01 00:00", "202-555-0146,2026-06-30 23:59"), api.Upload{ID: "to"}))
		t.reaches("c", "4 0 0 1 3")
		one := api.ClaimQuery{Limit: new(1)}
		first := enginetest.Must(w.Claim(w.Ctx, "c", "k", one))
		enginetest.Is(w, enginetest.Must(w.Another().Claim(w.Ctx, "c", "k", one)), fmt.Sprint(first))
		w.Refuses(422, "another request", enginetest.Err(w.Claim(w.Ctx, "c", "k", api.ClaimQuery{})))
		second := t.claims("c", 1, "[+12025550144] false")
		enginetest.Is(w, t.release("c", first.Claim, "(202) 555-0143"), "1")

		page := enginetest.Must(w.Claims(w.Ctx, "c", api.Page{Limit: 1}))
		enginetest.Is(w, fmt.Sprint(page.Claims[0].IdempotencyKey, page.Claims[0].Released), "k1")
		page = enginetest.Must(w.Claims(w.Ctx, "c", api.Page{Limit: 1, Cursor: *page.Cursor}))
		enginetest.Is(w, fmt.Sprint(page.Claims[0].Claim, page.Cursor), second.Claim+"<nil>")

		w.OK(w.DeleteCampaign(w.Ctx, "c"))
		t.campaign("c", "202.555.0143", "202.555.0144")
		t.reaches("c", "2 0 0 1 1")
		t.claims("c", 1, "[+12025550143] true")
		w.Refuses(404, "no claim", enginetest.Err(w.Release(w.Ctx, "c", "", api.ReleaseQuery{Claim: first.Claim})))
	})
}

func TestTheCapsEnd(t *testing.T) {
	for oncePer, ends := range map[string]string{"month": "2026-06-30T16:00:00Z", "30d": "2026-07-30T16:00:00Z", "0d": "2026-06-30T16:00:00Z", "366d": "2027-07-01T16:00:00Z"} {
		w := enginetest.New(t, storetest.NewMemory(2))
		w.SetClock("2026-06-30T15:59:00Z")
		t := newTeam(w, oncePer, "Asia/Shanghai")
		t.campaign("a", "1")
		t.campaign("b", "1")
		t.claims("a", 9, "[1] true")
		w.SetClock(ends)
		w.Wait(-time.Second)
		w.Bytes()
		t.claims("b", 9, "[] true")
		w.Wait(time.Second)
		t.claims("b", 9, "[1] true")
	}
}

func TestAnAudienceOfStreams(t *testing.T) {
	enginetest.OnEach(t, func(w *enginetest.World) {
		t := newTeam(w, "30d", "")
		enginetest.Must(w.PutStream(w.Ctx, "site", api.StreamSettings{Mode: api.ModeExact}))
		enginetest.Must(w.PutCampaign(w.Ctx, "c", api.CampaignSettings{Channel: "sms", Audience: api.Set{Stream: "site"}}))
		for _, id := range []string{"b", "5", "4"} { // each lies before the place that the campaign has got to
			enginetest.Must(w.Send(w.Ctx, "site", "", api.Event{"id": id}))
			t.claims("c", 9, "["+id+"] true")
		}
	})
}

// racingStore runs something just before the next write.
type racingStore struct {
	store.Store
	before func()
}

func (r *racingStore) Write(ctx context.Context, shard int, w *store.Write) error {
	if before := r.before; before != nil {
		r.before = nil
		before()
	}
	return r.Store.Write(ctx, shard, w)
}

func TestBlockedWhileAClaimIsBuilt(t *testing.T) {
	s := &racingStore{Store: storetest.NewMemory(1)}
	team := newTeam(enginetest.New(t, s), "30d", "")
	team.campaign("c", "1", "2")
	s.before = func() { team.block("1") }
	team.claims("c", 9, "[2] true")
}

func TestRefusals(test *testing.T) {
	w := enginetest.New(test, storetest.NewMemory(2))
	t := newTeam(w, "30d", "")
	t.campaign("c", "1")
	t.putList("phones", []string{"phone:US"}, "2025550143")
	enginetest.Must(w.PutStream(w.Ctx, "rough", api.StreamSettings{}))
	for words, settings := range map[string]api.ChannelSettings{
		`no list "none"`: {Blocklists: []string{"none"}}, "match nobody": {Blocklists: []string{"blocked", "phones"}},
		"once_per": {OncePer: "367d"}, "want month": {OncePer: "week"}, "tz": {TZ: "Mars/Olympus"},
	} {
		w.Refuses(422, words, enginetest.Err(w.PutChannel(w.Ctx, "new", settings)))
	}
	for words, audience := range map[string]api.Set{"match nobody": {List: "phones"}, `no list "none"`: {List: "none"}, "exact": {Stream: "rough"}, "needs a set": {}} {
		w.Refuses(422, words, enginetest.Err(w.PutCampaign(w.Ctx, "new", api.CampaignSettings{Channel: "sms", Audience: audience})))
	}
	w.Refuses(422, "match nobody", enginetest.Err(w.PutChannel(w.Ctx, "sms", api.ChannelSettings{Blocklists: []string{"phones"}})))
	w.Refuses(409, "tz", enginetest.Err(w.PutChannel(w.Ctx, "sms", api.ChannelSettings{TZ: "Asia/Tokyo"})))
	w.Refuses(422, "no channel", enginetest.Err(w.PutCampaign(w.Ctx, "new", api.CampaignSettings{Channel: "fax", Audience: api.Set{List: "c"}})))
	w.Refuses(422, "Idempotency-Key", enginetest.Err(w.Claim(w.Ctx, "c", "", api.ClaimQuery{})))
	w.Refuses(422, "limit: 100001", enginetest.Err(w.Claim(w.Ctx, "c", "k", api.ClaimQuery{Limit: new(100_001)})))
	w.Refuses(422, "after tomorrow", enginetest.Err(w.AddSends(w.Ctx, "sms", "", "", enginetest.Lines("id,time", "1,2026-07-14", "2,2062-07-14"), api.Upload{ID: "id"})))
	w.Refuses(422, "time", enginetest.Err(w.AddSends(w.Ctx, "sms", "", "", enginetest.Lines("1"), api.Upload{})))
	w.Refuses(422, "match nobody", enginetest.Err(w.AddSends(w.Ctx, "sms", "", "2026-07-14", enginetest.Lines("1"), api.Upload{Normalize: []string{"lower"}})))
	t.reaches("c", "1 0 0 0 1")
	w.Refuses(409, `the channel "sms"`, w.DeleteList(w.Ctx, "blocked"))
	w.Refuses(409, `the campaign "c"`, w.DeleteList(w.Ctx, "c"))
	w.Refuses(409, `the campaign "c"`, w.DeleteChannel(w.Ctx, "sms"))

	t.claim("c", 1)
	w.OK(w.DeleteCampaign(w.Ctx, "c"))
	w.OK(w.DeleteChannel(w.Ctx, "sms"))
	w.OK(w.DeleteStream(w.Ctx, "rough"))
	for _, name := range strings.Fields("c blocked phones") {
		w.OK(w.DeleteList(w.Ctx, name))
	}
	if w.Wait(3 * 24 * time.Hour); w.Bytes() > 100 {
		test.Error(w.Bytes(), "bytes are left")
	}
}

func TestAStreamOfAnAudienceCannotBeDeleted(t *testing.T) {
	w := enginetest.New(t, storetest.NewMemory(3))
	enginetest.Must(w.PutStream(w.Ctx, "bought", api.StreamSettings{Mode: api.ModeExact}))
	enginetest.Must(w.PutList(w.Ctx, "all", enginetest.Lines("1"), api.Upload{}))
	enginetest.Must(w.PutChannel(w.Ctx, "sms", api.ChannelSettings{}))
	audience := api.Set{All: []api.Set{{List: "all"}}, None: []api.Set{{Stream: "bought"}}}
	enginetest.Must(w.PutCampaign(w.Ctx, "c", api.CampaignSettings{Channel: "sms", Audience: audience}))
	w.Refuses(409, `the campaign "c"`, w.DeleteStream(w.Ctx, "bought"))
	w.OK(w.DeleteCampaign(w.Ctx, "c"))
	w.OK(w.DeleteStream(w.Ctx, "bought"))
}
