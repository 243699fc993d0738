package demo

import (
	"context"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/client"
)

const (
	blocklist = "unsubscribed"
	channel   = "email"
	campaign  = "pricing-offer"
)

// fillCampaign makes one that is under way, with some ids in each part of its reach.
func fillCampaign(ctx context.Context, c *client.Client, now time.Time) error {
	audience := client.Set{All: []client.Set{{Stream: usersStream, Selection: client.Selection{Where: []string{"page=/pricing"}, Last: "30d"}}}}
	var unsubscribed, mailed strings.Builder
	page, err := c.Members(ctx, audience, client.Page{Limit: 10_000})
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
	if _, err := c.PutList(ctx, blocklist, strings.NewReader(unsubscribed.String()), client.Upload{}); err != nil {
		return err
	}
	if _, err := c.PutChannel(ctx, channel, client.ChannelSettings{Blocklists: []string{blocklist}}); err != nil {
		return err
	}
	lastWeek := now.UTC().AddDate(0, 0, -7).Format(time.DateOnly)
	if _, err := c.AddSends(ctx, channel, "", lastWeek, strings.NewReader(mailed.String()), client.Upload{}); err != nil {
		return err
	}
	if _, err := c.PutCampaign(ctx, campaign, client.CampaignSettings{Channel: channel, Audience: audience}); err != nil {
		return err
	}
	_, err = c.Claim(ctx, campaign, "first", client.ClaimQuery{Limit: new(1000)})
	return err
}
