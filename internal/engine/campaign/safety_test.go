package campaign_test

import (
	"testing"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/enginetest"
	"github.com/uniques-dev/uniques/internal/store/storetest"
)

func TestLeavingOutBlocklistsWarns(t *testing.T) {
	w := enginetest.New(t, storetest.NewMemory(1))
	for want, blocklists := range map[string][]string{"1": nil, "0": {}} {
		newTeam(w, "30d", "")
		channel := enginetest.Must(w.PutChannel(w.Ctx, "sms", api.ChannelSettings{Blocklists: blocklists}))
		enginetest.Is(w, len(channel.Warnings), want)
	}
}

func TestAnExclusionThatHasExpiredStopsClaims(t *testing.T) {
	w := enginetest.New(t, storetest.NewMemory(2))
	team := newTeam(w, "30d", "")
	team.putList("all", nil, "1", "2")
	enginetest.Must(w.PutStream(w.Ctx, "shop", api.StreamSettings{ID: []string{"id"}, Mode: api.ModeExact, Keep: api.Keep{Hour: "2d", Day: "7d", Month: "7d"}}))
	enginetest.Must(w.Send(w.Ctx, "shop", "", api.Event{"id": "1"}))
	put := func(buyers api.Selection) error {
		audience := api.Set{All: []api.Set{{List: "all"}}, None: []api.Set{{Stream: "shop", Selection: buyers}}}
		return enginetest.Err(w.PutCampaign(w.Ctx, "spring", api.CampaignSettings{Channel: "sms", Audience: audience}))
	}
	w.OK(put(api.Selection{}))
	team.reaches("spring", "1 0 0 0 1")
	w.Wait(90 * 24 * time.Hour)
	for range 2 { // before the sweep, and after it
		w.Refuses(422, "expired", enginetest.Err(w.Claim(w.Ctx, "spring", "k", api.ClaimQuery{})))
		w.OK(w.Engine.Tidy(w.Ctx))
	}
	w.Refuses(422, "expired", put(api.Selection{}))
	w.OK(put(api.Selection{Last: "3d"}))
	team.claims("spring", 9, "[1 2] true")
}
