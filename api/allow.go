package api

import "time"

// Cap is one rule of a channel: at most Count sends to an id in any stretch of Per.
type Cap struct {
	Count int    `json:"count"`
	Per   string `json:"per" doc:"Rolling, as in 90s, 10m, 24h or 7d, or the calendar's day, week or month in the channel's zone."`
}

// The reasons for a refusal, and the states of an id in a campaign.
const (
	Blocked   = "blocked"
	Capped    = "capped"
	InvalidID = "invalid"
	Outside   = "outside"
	Claimed   = "claimed"
	Reachable = "reachable"
)

// AllowQuery asks whether a channel may send to some ids now.
type AllowQuery struct {
	IDs  []string `json:"ids" doc:"Up to 10000."`
	Mark *bool    `json:"mark,omitempty" doc:"Count a send to each id that is allowed. Default: true."`
}

// Verdict says whether one id may be sent to.
type Verdict struct {
	ID      string     `json:"id" doc:"As it was given."`
	Allowed bool       `json:"allowed"`
	Reason  *string    `json:"reason" doc:"Null, blocked, capped or invalid."`
	RetryAt *time.Time `json:"retry_at" doc:"For a capped id, when every rule will let it through."`
}

// AllowReply has a verdict for each id, in order.
type AllowReply struct {
	Results []Verdict `json:"results"`
}

// ChannelWhy is a verdict with all that it rests on.
type ChannelWhy struct {
	Verdict
	Rule       string     `json:"rule,omitempty" doc:"In words, the rule that holds the id back longest, or why the id is invalid."`
	Blocklists []string   `json:"blocklists" doc:"Those that hold the id."`
	Sends      []PastSend `json:"sends" doc:"Those that are kept, oldest first."`
}

// PastSend is one message to an id.
type PastSend struct {
	Time     time.Time `json:"time" doc:"23:59:59 in the channel's zone if only the day is known."`
	Campaign *string   `json:"campaign"`
	Source   string    `json:"source" doc:"claim, allow or upload."`
}

// CampaignWhy says where an id stands in a campaign.
type CampaignWhy struct {
	ID      string     `json:"id"`
	State   string     `json:"state" doc:"outside, claimed, blocked, capped or reachable: the first that fits."`
	Claim   string     `json:"claim,omitempty" doc:"The claim that has a claimed id."`
	List    string     `json:"list,omitempty" doc:"The first blocklist that has a blocked id."`
	Rule    string     `json:"rule,omitempty" doc:"In words, the rule that holds a capped id back longest."`
	RetryAt *time.Time `json:"retry_at,omitempty"`
}
