package campaign

import (
	"context"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/store"
)

// ChannelWhy says whether a channel may send to an id, and what decides it. It stores nothing.
func (v *Service) ChannelWhy(ctx context.Context, name, id string) (api.ChannelWhy, error) {
	ch, err := v.channels.Get(ctx, name)
	if err != nil {
		return api.ChannelWhy{}, err
	}
	c, why, err := v.explain(ctx, ch, id)
	if err != nil || len(c.distinct) == 0 {
		return why, err
	}
	histories, err := v.sendsOf(ch, c.rules.calendar).read(ctx, c.distinct, 0)
	if err != nil {
		return why, err
	}
	for _, s := range histories[0].sent {
		past := api.PastSend{Time: time.Unix(s.time/second, 0).UTC(), Source: s.source}
		if s.campaign != "" {
			past.Campaign = &s.campaign
		}
		why.Sends = append(why.Sends, past)
	}
	return why, nil
}

// explain returns all of a [api.ChannelWhy] but its sends.
func (v *Service) explain(ctx context.Context, ch *channel, id string) (*check, api.ChannelWhy, error) {
	ids := [][]byte{[]byte(id)}
	c, err := v.check(ctx, ch, ids, nil)
	if err != nil {
		return nil, api.ChannelWhy{}, err
	}
	why := api.ChannelWhy{Verdict: replyOf(ids, c.refusals(false)).Results[0], Blocklists: []string{}, Sends: []api.PastSend{}}
	if c.invalid[0] != nil {
		why.Rule = c.invalid[0].Error()
	}
	if len(c.distinct) > 0 {
		why.Blocklists = append(why.Blocklists, c.blockedBy[0]...)
		holding, _ := c.windows.judge(c.histories[0].sent)
		if holding != nil {
			why.Rule = holding.words
		}
	}
	return c, why, nil
}

// Why says where an id stands in a campaign, by the same steps as [Service.Reach].
func (v *Service) Why(ctx context.Context, name, id string) (why api.CampaignWhy, err error) {
	r, err := v.campaigns.Get(ctx, name)
	if err != nil {
		return why, err
	}
	ch, err := v.channels.Get(ctx, r.State.Channel)
	if err != nil {
		return why, err
	}
	f, err := v.funnelOf(ctx, r, ch, nil)
	if err != nil {
		return why, err
	}
	c, onChannel, err := v.explain(ctx, ch, id)
	why = api.CampaignWhy{ID: onChannel.ID, State: api.Outside}
	if err != nil || len(c.distinct) == 0 {
		return why, err
	}
	isInside, err := idset.Has(ctx, f.audience, c.distinct[0])
	if err != nil || !isInside {
		return why, err
	}
	isClaimed, err := idset.Has(ctx, f.claimed, c.distinct[0])
	switch {
	case err != nil:
	case isClaimed:
		why.State = api.Claimed
		why.Claim, err = v.claimWith(ctx, r, c.distinct[0])
	case len(onChannel.Blocklists) > 0:
		why.State, why.List = api.Blocked, onChannel.Blocklists[0]
	case !onChannel.Allowed:
		why.State, why.Rule, why.RetryAt = api.Capped, onChannel.Rule, onChannel.RetryAt
	default:
		why.State = api.Reachable
	}
	return why, err
}

// claimWith returns the name of the last claim that took an ordinal, which is the one that still has it.
func (v *Service) claimWith(ctx context.Context, r *campaign, ordinal uint64) (string, error) {
	var last string
	group := r.Group(claimIDsKeys)
	err := store.EachPage(ctx, v.Store, v.Shard, store.Range{Group: group, Limit: claimsAPage}, func(page []store.Entry) error {
		for _, entry := range page {
			ordinals, err := decodeOrdinals(entry.Key, entry.Value)
			if err != nil {
				return err
			}
			if ordinals.Has(ordinal) {
				last = entry.Key.Name[:len(entry.Key.Name)-len(allIDs)]
			}
		}
		return nil
	})
	if err != nil || last == "" {
		return "", err
	}
	c, err := catalog.Load[claim](ctx, v.Catalog, store.Key{Group: r.Group(claimKeys), Name: last}, store.TagClaim, nil)
	return c.Claim, err
}

// claimsAPage keeps a listing of claims' ids to some megabytes.
const claimsAPage = 32
