package dashboard

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/uniques-dev/uniques/api"
)

// campaignsPerPage bounds a page's work, since each reach reads a whole audience.
const campaignsPerPage = 10

type campaigns struct {
	Menu        *menu // if they do not all fit
	Funnels     []funnel
	HasWarnings bool
}

// funnel is a campaign's reach, or else why that is not known.
type funnel struct {
	Name, Channel string
	api.Reach
	Losses   []loss
	Obstacle string
}

// loss is those who leave the funnel for one reason, and how many are left.
type loss struct {
	Name, Reason string
	Count, Left  int64
}

// Due is those whom the campaign has claimed or still can.
func (f funnel) Due() int64 { return f.Claimed + f.Reachable }

func (v *visit) fillCampaigns() error {
	all, err := v.API.Campaigns(v.ctx)
	if err != nil {
		return err
	}
	var names []string
	for _, c := range all {
		names = append(names, c.Name)
	}
	if err := v.sortByLastClaim(all); err != nil {
		return err
	}
	shown, chosen := all[:min(len(all), campaignsPerPage)], v.address.Get("campaign")
	if chosen != "" {
		at := slices.IndexFunc(all, func(c api.Campaign) bool { return c.Name == chosen })
		if at < 0 {
			return mistake(http.StatusNotFound, "there is no campaign %.200q", chosen)
		}
		shown = all[at : at+1]
	}
	list := &campaigns{}
	if len(shown) < len(all) {
		list.Menu = &menu{"Campaign", cmp.Or(chosen, fmt.Sprintf("latest %d of %d", len(shown), len(all))), v.address.choices("campaign", chosen, names)}
	}
	for _, c := range shown {
		r, err := v.API.Reach(v.ctx, c.Name)
		f := funnel{Name: c.Name, Channel: c.Channel, Reach: r, Losses: []loss{
			{"Claimed", "already handed to a sender", r.Claimed, r.Blocked + r.Capped + r.Reachable},
			{"Blocked", "on a blocklist", r.Blocked, r.Capped + r.Reachable},
			{"Capped", "reached too recently on this channel", r.Capped, r.Reachable},
		}}
		if api.IsRefusal(err) {
			f.Obstacle = err.Error()
		} else if err != nil {
			return err
		}
		list.HasWarnings = list.HasWarnings || len(r.Warnings) > 0
		list.Funnels = append(list.Funnels, f)
	}
	v.Campaigns = list
	return nil
}

// sortByLastClaim puts first those that are sending, or have sent last.
func (v *visit) sortByLastClaim(all []api.Campaign) error {
	claimed := map[string]time.Time{}
	for _, c := range all {
		last, err := v.API.LastClaim(v.ctx, c.Name)
		if err != nil && !errors.Is(err, api.ErrNotFound) { // it may have been deleted since it was listed
			return err
		}
		claimed[c.Name] = last
	}
	slices.SortStableFunc(all, func(a, b api.Campaign) int { return claimed[b.Name].Compare(claimed[a.Name]) })
	return nil
}
