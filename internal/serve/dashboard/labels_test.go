package dashboard_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/serve/auth"
	"github.com/uniques-dev/uniques/internal/testkit"
)

const day = 24 * time.Hour

func TestSteadyTrafficShowsNoFall(t *testing.T) {
	s := newSite(t, auth.Tokens{})
	for name, hours := range map[string]string{"hours": "forever", "days": "7d"} {
		s.stream(name, api.StreamSettings{TZ: "Asia/Shanghai", Keep: api.Keep{Hour: hours}})
		var events []api.Event
		for i := range 24 * 16 {
			events = append(events, api.Event{"id": fmt.Sprint(i), "time": now.Add(-time.Duration(i) * time.Hour).Format(time.RFC3339)})
		}
		must(s.Send(t.Context(), name, "", events...))
	}
	s.expectWords("stream=hours&last=1w", "200 against 6 Jul 00:00 – 8 Jul 2026 14:59|Uniques 63 no change from 63")
	s.expectWords("stream=hours&from=2026-W29&to=2026-W29", "200 Uniques 63 no change from 63")
	s.expectWords("stream=hours&last=7d", "200 Uniques 159 no change from 159")
	s.expectWords("stream=days&last=1w", "200 leave out today: 13 Jul – 14 Jul 2026 against 6 Jul – 7 Jul 2026|Uniques 63 no change from 48 to 48")

	s.later.Store(int64(35 * time.Minute)) // an hour has begun, and its visitor is yet to come
	s.expectWords("stream=hours&last=1d", "200 Uniques 15 no clear change from 16")
	s.later.Store(int64(3 * time.Hour))
	s.expectWords("stream=hours&last=1d", "200 Uniques 15 ↓ 17% from 18")
}

func TestVisitorsKnownFromMonthsAreNotNew(t *testing.T) {
	s := newSite(t, auth.Tokens{})
	s.stream("site", api.StreamSettings{Mode: api.ModeExact, Keep: api.Keep{Day: "30d"}})
	s.visit("site", now.Add(-70*day), 0, 10)  // in May
	s.visit("site", now.Add(-40*day), 10, 13) // in June, on a day that has expired
	s.visit("site", now.Add(-day), 0, 81)
	s.expectWords("view=retention&per=week", "200 Week of 13 Jul 2026 unfinished 58|earlier visits have expired")
	s.expectWords("view=lifecycle", "200 Tue 14 Jul 2026 81 58 0 23 0")
	if _, page := s.get("view=retention"); strings.Contains(page, "is exact") {
		t.Error("the page calls its numbers exact, though some visits may be hidden")
	}
}

func TestAMistakeKeepsWhatWasTyped(t *testing.T) {
	s := newSite(t, auth.Tokens{})
	s.stream("site", api.StreamSettings{Mode: api.ModeExact}, api.Event{"id": "1"})
	for query, want := range map[string]string{
		"from=2026-07-02&to=2026-07-01":        `name="from" value="2026-07-02"`,
		"from=soon":                            `type="text" name="from" value="soon"`,
		"view=overlap&b_to=x&a_where=colour=1": `name="a_where" value="colour=1"`,
		"view=retention&last=90d&per=day":      `per=week`,
	} {
		if response, page := s.get(query); response.StatusCode != 422 || !strings.Contains(page, want) {
			t.Errorf("%s: %d, or no %s", query, response.StatusCode, want)
		}
	}
}

func TestCampaignsAndStorageWithNoStream(t *testing.T) {
	s, ctx := newSite(t, auth.Tokens{}), t.Context()
	must(s.PutList(ctx, "all", strings.NewReader("1\n2\n"), api.Upload{}))
	s.expectWords("view=storage", "200 Stored|list all")

	must(s.PutChannel(ctx, "sms", api.ChannelSettings{}))
	for _, name := range strings.Fields("a b c d e f g h i j k sending") {
		must(s.PutCampaign(ctx, name, api.CampaignSettings{Channel: "sms", Audience: api.Set{List: "all"}}))
	}
	must(s.Claim(ctx, "sending", "key", api.ClaimQuery{}))
	s.expectWords("view=campaigns", "200 latest 10 of 12|sending on sms 100% done|a on sms Nobody to reach now")
}

func TestTheEmptyDashboardHasTheLineToPaste(t *testing.T) {
	s := newSite(t, auth.Tokens{})
	s.expectWords("", `200 --origin https://blog.example|<script defer src="`+s.Server+`/uq.js" data-stream="blog"></script>`)
	_, err := s.PutStream(t.Context(), `a"b`, api.StreamSettings{By: []string{"page"}, Web: &api.Web{Origins: []string{"https://a.example"}}})
	testkit.Must(t, err)
	s.expectWords("", `200 into the pages of https://a.example|data-stream="a&#34;b"`)
}

func TestLookUpSaysWhyAnIDGotNothing(t *testing.T) {
	s, ctx := newSite(t, auth.Tokens{}), t.Context()
	must(s.PutList(ctx, "all", strings.NewReader("1\n2\n"), api.Upload{}))
	must(s.PutList(ctx, "stop", strings.NewReader("2\n"), api.Upload{}))
	must(s.PutChannel(ctx, "sms", api.ChannelSettings{TZ: "Asia/Shanghai", Blocklists: []string{"stop"}, Caps: []api.Cap{{Count: 1, Per: "24h"}}}))
	for _, name := range []string{"autumn", "spring"} {
		must(s.PutCampaign(ctx, name, api.CampaignSettings{Channel: "sms", Audience: api.Set{List: "all"}}))
	}
	claim := must(s.Claim(ctx, "spring", "key", api.ClaimQuery{})).Claim
	if _, page := s.get(""); !strings.Contains(page, "channel=sms&amp;view=lookup") {
		t.Error("with no stream, no tab leads to Look up")
	}
	const ask = "view=lookup&channel=sms&value="
	s.expectWords(ask+"1", "200 No 1 is capped.|again from 16 Jul 2026, 14:30:0|15 Jul 2026, 14:30:00 claim by spring|spring claimed in "+claim+" autumn capped by")
	s.expectWords(ask+"2", "200 No 2 is blocked.|on the blocklist stop|spring blocked by stop")
	s.expectWords(ask+"%3Cb%3E3", "200 Yes <b>3 may be sent to now.|spring outside the audience")
	s.expectWords("view=lookup&channel=mail", "404 there is no channel|Sends on sms")
}
