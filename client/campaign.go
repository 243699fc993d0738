package client

import (
	"context"
	"io"
	"net/http"
	"time"
)

// ChannelSettings says how often a channel may reach an id, and whom it never may.
type ChannelSettings struct {
	OncePer    string   `json:"once_per,omitempty" doc:"month, the calendar month, or such as 30d, which blocks the day of a claim and 30 more. Default: 30d."`
	Blocklists []string `json:"blocklists,omitzero"`
	TZ         string   `json:"tz,omitempty" doc:"The zone of days and months. Default: UTC."`
}

// Channel is a way to reach people, with one cap for all its campaigns.
type Channel struct {
	Name string `json:"name"`
	ChannelSettings
}

// ChannelList is the channels, by name.
type ChannelList struct {
	Channels []Channel `json:"channels"`
}

// PutChannel makes a channel, or changes its cap and blocklists.
func (c *Client) PutChannel(ctx context.Context, name string, settings ChannelSettings) (Channel, error) {
	return put[Channel](ctx, c, resourcePath("channels", name, ""), settings)
}

// Channel returns a channel.
func (c *Client) Channel(ctx context.Context, name string) (Channel, error) {
	return get[Channel](ctx, c, resourcePath("channels", name, ""), nil)
}

// Channels lists the channels.
func (c *Client) Channels(ctx context.Context) ([]Channel, error) {
	list, err := get[ChannelList](ctx, c, "/v1/channels", nil)
	return list.Channels, err
}

// DeleteChannel deletes a channel that has no campaigns, and forgets its sends.
func (c *Client) DeleteChannel(ctx context.Context, name string) error {
	return remove(ctx, c, resourcePath("channels", name, ""))
}

// AddSends records past sends, so that the cap holds for them. Each row has an id
// and a time, unless date, such as 2026-07-01, gives the day of them all.
func (c *Client) AddSends(ctx context.Context, channel, idempotencyKey, date string, file io.Reader, u Upload) (UploadReply, error) {
	values := u.values()
	if date != "" {
		values.Set("date", date)
	}
	return upload(ctx, c, http.MethodPost, resourcePath("channels", channel, "/sends"), idempotencyKey, values, file)
}

// CampaignSettings says whom a campaign is for, and on which channel.
type CampaignSettings struct {
	Channel  string `json:"channel"`
	Audience Set    `json:"audience"`
}

// Campaign is one message to an audience.
type Campaign struct {
	Name string `json:"name"`
	CampaignSettings
}

// CampaignList is the campaigns, by name.
type CampaignList struct {
	Campaigns []Campaign `json:"campaigns"`
}

// PutCampaign makes a campaign, or changes its audience.
func (c *Client) PutCampaign(ctx context.Context, name string, settings CampaignSettings) (Campaign, error) {
	return put[Campaign](ctx, c, resourcePath("campaigns", name, ""), settings)
}

// Campaign returns a campaign.
func (c *Client) Campaign(ctx context.Context, name string) (Campaign, error) {
	return get[Campaign](ctx, c, resourcePath("campaigns", name, ""), nil)
}

// Campaigns lists the campaigns.
func (c *Client) Campaigns(ctx context.Context) ([]Campaign, error) {
	list, err := get[CampaignList](ctx, c, "/v1/campaigns", nil)
	return list.Campaigns, err
}

// DeleteCampaign deletes a campaign and its claims. The ids that it claimed stay capped.
func (c *Client) DeleteCampaign(ctx context.Context, name string) error {
	return remove(ctx, c, resourcePath("campaigns", name, ""))
}

// Reach splits an audience. Each id counts under the first of the last four that fits.
type Reach struct {
	Audience  int64    `json:"audience"`
	Claimed   int64    `json:"claimed"`
	Blocked   int64    `json:"blocked"`
	Capped    int64    `json:"capped"`
	Reachable int64    `json:"reachable"`
	Warnings  []string `json:"warnings,omitempty"`
}

// Reach returns exactly how many ids a campaign can claim now, and why not the others.
func (c *Client) Reach(ctx context.Context, campaign string) (Reach, error) {
	return get[Reach](ctx, c, resourcePath("campaigns", campaign, "/reach"), nil)
}

// ClaimQuery asks for a page of ids to send to.
type ClaimQuery struct {
	Limit *int `json:"limit,omitempty" doc:"From 1 to 100000. Default: 1000."`
}

// ClaimReply is ids that nobody else is given.
type ClaimReply struct {
	Claim string   `json:"claim" doc:"Names the claim for a release or an audit. Empty if there are no ids."`
	IDs   []string `json:"ids"`
	Done  bool     `json:"done" doc:"Nobody else is reachable now."`
}

// Claim takes ids to send to. The key is required: repeat it to get the same ids after a lost reply.
func (c *Client) Claim(ctx context.Context, campaign, idempotencyKey string, q ClaimQuery) (ClaimReply, error) {
	return post[ClaimReply](ctx, c, resourcePath("campaigns", campaign, "/claim"), idempotencyKey, q)
}

// ReleaseQuery gives back what was not sent.
type ReleaseQuery struct {
	Claim string   `json:"claim"`
	IDs   []string `json:"ids,omitzero" doc:"Left out, it means all of the claim's. An empty array means none."`
}

// ReleaseReply says how many ids were given back that had not been before.
type ReleaseReply struct {
	Released int64    `json:"released"`
	Warnings []string `json:"warnings,omitempty"`
}

// Release undoes a claim's marks, so that its ids can be claimed again.
func (c *Client) Release(ctx context.Context, campaign, idempotencyKey string, q ReleaseQuery) (ReleaseReply, error) {
	return post[ReleaseReply](ctx, c, resourcePath("campaigns", campaign, "/release"), idempotencyKey, q)
}

// ClaimSummary is the record of a claim.
type ClaimSummary struct {
	Claim          string    `json:"claim"`
	IdempotencyKey string    `json:"idempotency_key"`
	Time           time.Time `json:"time"`
	Size           int64     `json:"size"`
	Released       int64     `json:"released"`
}

// ClaimsPage is some of a campaign's claims, oldest first. Its cursor is nil on the last page.
type ClaimsPage struct {
	Claims []ClaimSummary `json:"claims"`
	Cursor *string        `json:"cursor"`
}

// Claims returns a page of a campaign's claims.
func (c *Client) Claims(ctx context.Context, campaign string, page Page) (ClaimsPage, error) {
	return get[ClaimsPage](ctx, c, resourcePath("campaigns", campaign, "/claims"), page.values())
}

// ClaimDetails is a claim with all its ids, and those of them that were released.
type ClaimDetails struct {
	ClaimSummary
	IDs         []string `json:"ids"`
	ReleasedIDs []string `json:"released_ids"`
}

// ClaimDetails fetches a claim again.
func (c *Client) ClaimDetails(ctx context.Context, campaign, claim string) (ClaimDetails, error) {
	return get[ClaimDetails](ctx, c, resourcePath("campaigns", campaign, "/claims/"+escapeSegment(claim)), nil)
}
