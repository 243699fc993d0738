package client

import (
	"context"

	"github.com/uniques-dev/uniques/api"
)

// Allow says for each id whether a channel may send to it now, and counts a send to those that it may.
// Repeat the key to get the same verdicts after a lost reply.
func (c *Client) Allow(ctx context.Context, channel, idempotencyKey string, q api.AllowQuery) (api.AllowReply, error) {
	return post[api.AllowReply](ctx, c, resourcePath("channels", channel, "/allow"), idempotencyKey, q)
}

// ChannelWhy says whether a channel may send to an id now, with the blocklists and sends that decide it.
func (c *Client) ChannelWhy(ctx context.Context, channel, id string) (api.ChannelWhy, error) {
	return get[api.ChannelWhy](ctx, c, resourcePath("channels", channel, "/ids/"+escapeSegment(id)))
}

// CampaignWhy says whether a campaign can claim an id now, and if not, why.
func (c *Client) CampaignWhy(ctx context.Context, campaign, id string) (api.CampaignWhy, error) {
	return get[api.CampaignWhy](ctx, c, resourcePath("campaigns", campaign, "/ids/"+escapeSegment(id)))
}
