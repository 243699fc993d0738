package api

import "time"

// ChannelSettings says how often a channel may reach an id, and whom it never may.
type ChannelSettings struct {
	OncePer    string   `json:"once_per,omitempty" doc:"month, the calendar month, or such as 30d, which blocks the day of a send and 30 more. Default: 30d, or none with caps."`
	Blocklists []string `json:"blocklists,omitzero"`
	TZ         string   `json:"tz,omitempty" doc:"The zone of days and months. Default: UTC."`
	Caps       []Cap    `json:"caps,omitzero" doc:"Up to 10 rules, which must all hold. Left out, they stay as they are; an empty array removes them."`
	Normalize  []string `json:"normalize,omitempty" doc:"The id rules. Default: those of the first blocklist, audience or sends. They cannot change."`
}

// Channel is a way to reach people, with the same rules for all that it sends.
type Channel struct {
	Name string `json:"name"`
	ChannelSettings
	Rules    string   `json:"rules" doc:"The caps and once_per, in words."`
	Warnings []string `json:"warnings,omitempty" doc:"Only in the reply to a PUT."`
}

// ChannelList is the channels, by name.
type ChannelList struct {
	Channels []Channel `json:"channels"`
}

// CampaignSettings says whom a campaign is for, and on which channel.
type CampaignSettings struct {
	Channel  string `json:"channel"`
	Audience Set    `json:"audience"`
	Strict   bool   `json:"strict,omitempty" doc:"Refuse an audience with ids that a blocklist or a past send has only in another spelling. It is not kept."`
}

// Campaign is one message to an audience.
type Campaign struct {
	Name string `json:"name"`
	CampaignSettings
	Warnings []string `json:"warnings,omitempty" doc:"Only in the reply to a PUT."`
}

// CampaignList is the campaigns, by name.
type CampaignList struct {
	Campaigns []Campaign `json:"campaigns"`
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

// ClaimDetails is a claim with all its ids, and those of them that were released.
type ClaimDetails struct {
	ClaimSummary
	IDs         []string `json:"ids"`
	ReleasedIDs []string `json:"released_ids"`
}

// SendsUpload says how to read a file of past sends.
type SendsUpload struct {
	Upload
	Date string `query:"date" doc:"The day of all the sends, such as 2026-07-01, for a file with no times."`
}
