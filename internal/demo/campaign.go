package demo

import (
	"context"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/ops"
)

const (
	blocklist = "unsubscribed"
	channel   = "email"
	campaign  = "pricing-offer"
)

// fillCampaign makes one that is under way, with some ids in each part of its reach.
func fillCampaign(ctx context.Context, c ops.Operations, now time.Time) error {
	audience := api.Set{All: []api.Set{{Stream: usersStream, Selection: api.Selection{Where: []string{"page=/pricing"}, Last: "30d"}}}}
	var unsubscribed, mailed strings.Builder
	page, err := c.Members(ctx, audience, api.Page{Limit: 10_000})
	if err != nil {
		return err
	}
	for n, id := range page.IDs {
		if n%12 == 0 {
			unsubscribed.WriteString(id + "\n")
		} else if n%7 == 0 {
			mailed.WriteString(id + "\n")
		}
	}
	if _, err := c.PutList(ctx, blocklist, strings.NewReader(unsubscribed.String()), api.Upload{}); err != nil {
		return err
	}
	if _, err := c.PutChannel(ctx, channel, api.ChannelSettings{Blocklists: []string{blocklist}}); err != nil {
		return err
	}
	lastWeek := now.UTC().AddDate(0, 0, -7).Format(time.DateOnly)
	if _, err := c.AddSends(ctx, channel, "", lastWeek, strings.NewReader(mailed.String()), api.Upload{}); err != nil {
		return err
	}
	if _, err := c.PutCampaign(ctx, campaign, api.CampaignSettings{Channel: channel, Audience: audience}); err != nil {
		return err
	}
	_, err = c.Claim(ctx, campaign, "first", api.ClaimQuery{Limit: new(1000)})
	return err
}
