package campaign_test

import (
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/enginetest"
	"github.com/uniques-dev/uniques/internal/store/storetest"
)

func TestListsThatMiss(t *testing.T) {
	w := enginetest.New(t, storetest.NewMemory(1))
	team := newTeam(w, "30d", "UTC")
	says := func(warnings []string, words ...string) {
		t.Helper()
		if len(warnings) != len(words) {
			t.Fatalf("got %q, want %q", warnings, words)
		}
		for i, word := range words {
			if !strings.Contains(warnings[i], word) {
				t.Errorf("got %q, want %q", warnings[i], word)
			}
		}
	}
	team.campaign("spring", "ann@example.com", "cy@example.com", "123", "456")
	says(enginetest.Must(w.Reach(w.Ctx, "spring")).Warnings)

	team.putList("blocked", nil, "Cy@Example.com")
	past := func(id, date string) {
		enginetest.Must(w.AddSends(w.Ctx, "sms", "", date, enginetest.Lines(id), api.Upload{NoHeader: true}))
	}
	w.SetClock("2026-07-01T10:00:00Z")
	past("00123", "2026-06-30")
	past("ann@example.com", "2026-06-30")
	past("00456", "2026-01-01") // which no longer caps
	want := []string{`"blocked": 1 id does not match, but is on it in another letter case`, `past sends: 1 id does not match`, `"blocked" matched nothing`}
	says(enginetest.Must(w.Reach(w.Ctx, "spring")).Warnings, want...)
	settings := api.CampaignSettings{Channel: "sms", Audience: api.Set{List: "spring"}}
	says(enginetest.Must(w.PutCampaign(w.Ctx, "summer", settings)).Warnings, want...)

	settings.Strict = true
	w.Refuses(422, "normalize lower", enginetest.Err(w.PutCampaign(w.Ctx, "autumn", settings)))
	w.Refuses(404, "autumn", enginetest.Err(w.Campaign(w.Ctx, "autumn")))
}
