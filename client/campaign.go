package client

import (
	"context"
	"io"
	"net/http"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/serve/urlquery"
)

// PutChannel makes a channel, or changes its cap and blocklists.
func (c *Client) PutChannel(ctx context.Context, name string, settings ChannelSettings) (Channel, error) {
	return put[Channel](ctx, c, resourcePath("channels", name, ""), settings)
}

// Channel returns a channel.
func (c *Client) Channel(ctx context.Context, name string) (Channel, error) {
	return get[Channel](ctx, c, resourcePath("channels", name, ""))
}

// Channels lists the channels.
func (c *Client) Channels(ctx context.Context) ([]Channel, error) {
	list, err := get[ChannelList](ctx, c, "/v1/channels")
	return list.Channels, err
}

// DeleteChannel deletes a channel that has no campaigns, and forgets its sends.
func (c *Client) DeleteChannel(ctx context.Context, name string) error {
	return remove(ctx, c, resourcePath("channels", name, ""))
}

// AddSends records past sends, so that the cap holds for them. Each row has an id
// and a time, unless date, such as 2026-07-01, gives the day of them all.
func (c *Client) AddSends(ctx context.Context, channel, idempotencyKey, date string, file io.Reader, u Upload) (UploadReply, error) {
	query := urlquery.Encode(api.SendsUpload{Upload: u, Date: date})
	return upload(ctx, c, http.MethodPost, resourcePath("channels", channel, "/sends")+query, idempotencyKey, file)
}

// PutCampaign makes a campaign, or changes its audience.
func (c *Client) PutCampaign(ctx context.Context, name string, settings CampaignSettings) (Campaign, error) {
	return put[Campaign](ctx, c, resourcePath("campaigns", name, ""), settings)
}

// Campaign returns a campaign.
func (c *Client) Campaign(ctx context.Context, name string) (Campaign, error) {
	return get[Campaign](ctx, c, resourcePath("campaigns", name, ""))
}

// Campaigns lists the campaigns.
func (c *Client) Campaigns(ctx context.Context) ([]Campaign, error) {
	list, err := get[CampaignList](ctx, c, "/v1/campaigns")
	return list.Campaigns, err
}

// DeleteCampaign deletes a campaign and its claims. The ids that it claimed stay capped.
func (c *Client) DeleteCampaign(ctx context.Context, name string) error {
	return remove(ctx, c, resourcePath("campaigns", name, ""))
}

// Reach returns exactly how many ids a campaign can claim now, and why not the others.
func (c *Client) Reach(ctx context.Context, campaign string) (Reach, error) {
	return get[Reach](ctx, c, resourcePath("campaigns", campaign, "/reach"))
}

// Claim takes ids to send to. The key is required: repeat it to get the same ids after a lost reply.
func (c *Client) Claim(ctx context.Context, campaign, idempotencyKey string, q ClaimQuery) (ClaimReply, error) {
	return post[ClaimReply](ctx, c, resourcePath("campaigns", campaign, "/claim"), idempotencyKey, q)
}

// Release undoes a claim's marks, so that its ids can be claimed again.
func (c *Client) Release(ctx context.Context, campaign, idempotencyKey string, q ReleaseQuery) (ReleaseReply, error) {
	return post[ReleaseReply](ctx, c, resourcePath("campaigns", campaign, "/release"), idempotencyKey, q)
}

// Claims returns a page of a campaign's claims.
func (c *Client) Claims(ctx context.Context, campaign string, page Page) (ClaimsPage, error) {
	return get[ClaimsPage](ctx, c, resourcePath("campaigns", campaign, "/claims")+urlquery.Encode(page))
}

// ClaimDetails fetches a claim again.
func (c *Client) ClaimDetails(ctx context.Context, campaign, claim string) (ClaimDetails, error) {
	return get[ClaimDetails](ctx, c, resourcePath("campaigns", campaign, "/claims/"+escapeSegment(claim)))
}
