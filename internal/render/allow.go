package render

import (
	"strconv"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/api"
)

// The columns of a channel's verdicts.
var (
	Verdicts    = Columns[api.Verdict]{[]string{"id", "allowed", "reason", "retry_at"}, 4, verdictRow}
	ChannelWhys = Columns[api.ChannelWhy]{[]string{"id", "allowed", "reason", "retry_at", "rule", "blocklists"}, 6, func(w api.ChannelWhy, s Style) []string {
		return append(verdictRow(w.Verdict, s), w.Rule, strings.Join(w.Blocklists, " "))
	}}
	PastSends = Columns[api.PastSend]{[]string{"sent", "source", "campaign"}, 3, func(s api.PastSend, _ Style) []string {
		return []string{s.Time.Format(time.RFC3339), s.Source, textOrNone(s.Campaign)}
	}}
	CampaignWhys = Columns[api.CampaignWhy]{[]string{"id", "state", "claim", "list", "rule", "retry_at"}, 6, func(w api.CampaignWhy, _ Style) []string {
		return []string{w.ID, w.State, w.Claim, w.List, w.Rule, timeOrNone(w.RetryAt)}
	}}
)

func verdictRow(v api.Verdict, _ Style) []string {
	return []string{v.ID, strconv.FormatBool(v.Allowed), textOrNone(v.Reason), timeOrNone(v.RetryAt)}
}

func textOrNone(text *string) string {
	if text == nil {
		return ""
	}
	return *text
}

func timeOrNone(t *time.Time) string {
	if t == nil {
		return ""
	}
	return t.Format(time.RFC3339)
}
