package sample

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/uniques-dev/uniques/api"
)

func users(first, count int) []string {
	ids := make([]string, count)
	for i := range ids {
		ids[i] = user(first + i)
	}
	return ids
}

func subjectItems(subject string, items []string) string {
	body, _ := json.Marshal(api.SubjectItems{Subject: subject, Items: items}) // it has only plain values
	return string(body)
}

func (f *filler) seenFilters() {
	f.do("PUT /v1/seen/feed", `{"keep":"30d"}`)
	f.do("POST /v1/seen/feed/mark", subjectItems("heavy", users(0, 1500))) // enough for pages
	f.do("POST /v1/seen/feed/unmark", subjectItems("heavy", users(2, 1)))
	f.ask("GET /v1/seen", "")
	for _, subject := range []string{"a", "b", "c", "heavy"} {
		f.doAndRepeat("POST /v1/seen/feed/unseen", subjectItems(subject, users(1497, 6)), "unseen-"+subject)
		f.ask("POST /v1/seen/feed/unseen", subjectItems(subject, append(users(0, 4), users(1501, 2)...)))
		f.ask("GET /v1/seen/feed/subjects/"+subject, "")
	}
	f.ask("GET /v1/seen/feed/subjects/a/members", "")
}

func (f *filler) decks() {
	f.do("PUT /v1/seen/swipes", "")
	f.do("PUT /v1/decks/near", `{"seen":"swipes"}`)
	var profiles []byte
	for n, id := range users(0, 40) {
		profiles = fmt.Appendf(profiles, `{"id":%q,"lat":51.%02d,"lon":0.1,"tags":["t%d","u%d"]}`+"\n", id, n, n%2, n%3)
	}
	f.doAndRepeat("POST /v1/decks/near/profiles", string(profiles), "profiles")
	f.do("DELETE /v1/decks/near/profiles/user-6", "")
	f.ask("GET /v1/decks", "")
	f.ask("GET /v1/decks/near/profiles/user-2", "")
	for _, subject := range users(1, 3) {
		next := fmt.Sprintf(`{"subject":%q,"limit":4}`, subject)
		f.doAndRepeat("POST /v1/decks/near/next", next, "next-"+subject)
		f.ask("POST /v1/decks/near/next", next)
	}
	f.ask("POST /v1/decks/near/next", `{"subject":"0","limit":10}`)
}

func (f *filler) campaigns() {
	lines := func(first, count int) string { return strings.Join(users(first, count), "\n") }
	f.do("PUT /v1/lists/audience?format=lines", lines(100, 5)) // a generation that is then replaced
	f.do("PUT /v1/lists/audience?format=lines", lines(0, 60))
	f.doAndRepeat("POST /v1/lists/audience/add?format=lines", lines(60, 4), "add")
	f.do("POST /v1/lists/audience/remove?format=lines", lines(3, 2))
	f.do("PUT /v1/lists/blocked?format=lines", lines(8, 6))
	f.do("PUT /v1/lists/phones?format=lines&normalize=phone:US", "(202) 555-0143")
	f.do("PUT /v1/channels/sms", `{"once_per":"30d","blocklists":["blocked"],"tz":"Europe/Berlin"}`)
	f.do("POST /v1/channels/sms/sends?format=lines&date=2026-07-01", lines(20, 6))
	f.do("PUT /v1/campaigns/spring", `{"channel":"sms","audience":{"all":[{"list":"audience"}]}}`)
	f.do("PUT /v1/campaigns/summer", `{"channel":"sms","audience":{"all":[{"stream":"exact"}],"none":[{"list":"blocked"}]}}`)
	var claim api.ClaimReply
	if err := json.Unmarshal(f.doAndRepeat("POST /v1/campaigns/spring/claim", `{"limit":30}`, "claim-1").Reply, &claim); err != nil {
		f.t.Fatal(err)
	}
	f.doAndRepeat("POST /v1/campaigns/spring/release", fmt.Sprintf(`{"claim":%q,"ids":[%q]}`, claim.Claim, claim.IDs[0]), "release")
	f.do("PUT /v1/channels/codes", `{"caps":[{"count":1,"per":"60s"},{"count":5,"per":"day"}]}`)
	f.do("POST /v1/channels/codes/sends?format=csv&id=id", "id,time\nuser-2,2026-07-01T09:30:00Z\n")
	f.doAndRepeat("POST /v1/channels/codes/allow", `{"ids":["user-2","user-2",""]}`, "allow")
	f.ask("GET /v1/channels/codes/ids/user-2", "")
	f.do("PUT /v1/tokens/scraper", `{"can":["metrics"]}`)
	f.ask("GET /v1/tokens", "")
	f.ask("GET /v1/channels/sms/ids/"+claim.IDs[1], "")
	for _, path := range []string{"lists", "lists/audience/members", "lists/phones/members", "channels", "campaigns",
		"campaigns/spring/reach", "campaigns/summer/reach", "campaigns/spring/claims", "campaigns/spring/claims/" + claim.Claim} {
		f.ask("GET /v1/"+path, "")
	}
	f.ask("POST /v1/campaigns/spring/claim", `{"limit":100}`, "Idempotency-Key", "claim-2")
	f.ask("POST /v1/campaigns/spring/release", fmt.Sprintf(`{"claim":%q}`, claim.Claim))
	f.ask("GET /v1/campaigns/summer/reach", "")
}
