package dashboard

import (
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/period"
)

// whyView is Look up for a channel, which needs no stream.
var whyView = view{"lookup", "Look up", false, false, (*visit).fillWhy}

// why is a form for one id, and once it is filled in where that id stands with a channel and its campaigns.
type why struct {
	Channel api.Channel
	Kept    url.Values
	Value   string

	Answer    *api.ChannelWhy
	Campaigns []standing
	LeftOut   int // campaigns that do not fit

	zone *time.Location
}

// standing is an id's state in a campaign, or else why that is not known.
type standing struct {
	Campaign, Obstacle string
	api.CampaignWhy
}

// When words a moment in the channel's zone.
func (w *why) When(t time.Time) string { return t.In(w.zone).Format("2 Jan 2006, 15:04:05") }

// lookupPlaces leads to the stream and to each channel, with the id that was typed.
func (v *visit) lookupPlaces() (places []choice) {
	chosen := v.address.Get("channel")
	if v.stream.Mode == api.ModeExact {
		places = append(places, choice{"Visits", v.address.without("channel").link(), chosen == ""})
	}
	for _, c := range v.channels {
		places = append(places, choice{"Sends on " + c.Name, v.address.with("channel", c.Name).link(), c.Name == chosen})
	}
	return places
}

func (v *visit) fillWhy() (err error) {
	name := v.address.Get("channel")
	at := slices.IndexFunc(v.channels, func(c api.Channel) bool { return c.Name == name })
	if at < 0 {
		return mistake(http.StatusNotFound, "there is no channel %.200q", name)
	}
	w := &why{Channel: v.channels[at], Kept: v.address.without("value").Values, Value: v.address.Get("value")}
	if w.zone, err = period.LoadZone(w.Channel.TZ); err != nil {
		return err
	}
	v.Why, v.zone = w, w.zone
	if w.Value == "" {
		return nil
	}
	answer, err := v.API.ChannelWhy(v.ctx, name, w.Value)
	if err != nil {
		return err
	}
	w.Answer = &answer
	return v.addStandings(w)
}

func (v *visit) addStandings(w *why) error {
	all, err := v.API.Campaigns(v.ctx)
	if err != nil {
		return err
	}
	all = slices.DeleteFunc(all, func(c api.Campaign) bool { return c.Channel != w.Channel.Name })
	if err := v.sortByLastClaim(all); err != nil {
		return err
	}
	shown := all[:min(len(all), campaignsPerPage)]
	w.LeftOut = len(all) - len(shown)
	for _, c := range shown {
		reply, err := v.API.CampaignWhy(v.ctx, c.Name, w.Value)
		s := standing{Campaign: c.Name, CampaignWhy: reply}
		if api.IsRefusal(err) {
			s.Obstacle = err.Error()
		} else if err != nil {
			return err
		}
		w.Campaigns = append(w.Campaigns, s)
	}
	return nil
}
