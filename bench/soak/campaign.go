package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/uniques-dev/uniques/client"
)

const (
	capDays, campaignDays = 2, 4
	audiencePopulation    = 8000
)

type idSet = map[string]bool

// campaignLoad has two campaigns at a time on one channel, and starts new ones with a new audience every few days.
type campaignLoad struct {
	caller
	audience, blocked idSet
	sent              map[string]int64 // the day of each id's claim
	era               int64
	claimed           [2]idSet
}

var lines = client.Upload{Format: "lines"}

func (l *campaignLoad) campaign(i int) string { return fmt.Sprint(l.era, "-", i) }

func (l *campaignLoad) putList(ctx context.Context, name string, count int) (idSet, error) {
	ids, set := l.someIDs(count, audiencePopulation), idSet{}
	for _, id := range ids {
		set[id] = true
	}
	_, err := ask(ctx, l.target, func() (client.UploadReply, error) {
		return l.PutList(ctx, name, strings.NewReader(strings.Join(ids, "\n")), lines)
	})
	return set, err
}

func (l *campaignLoad) start(ctx context.Context) (err error) {
	l.sent = map[string]int64{}
	if l.blocked, err = l.putList(ctx, "blocked", 100); err != nil {
		return err
	}
	_, err = ask(ctx, l.target, func() (client.Channel, error) {
		return l.PutChannel(ctx, l.name, client.ChannelSettings{OncePer: fmt.Sprint(capDays, "d"), Blocklists: []string{"blocked"}})
	})
	return err
}

func (c caller) deleteCampaign(ctx context.Context, name string) error {
	err := c.retry(ctx, func() error { return c.DeleteCampaign(ctx, name) })
	if client.StatusOf(err) == http.StatusNotFound { // a deletion whose reply was lost finds nothing the second time
		return nil
	}
	return err
}

func (l *campaignLoad) renew(ctx context.Context) (err error) {
	for i := range l.claimed {
		if err := l.deleteCampaign(ctx, l.campaign(i)); err != nil {
			return err
		}
	}
	l.era, l.claimed = l.today()/campaignDays, [2]idSet{{}, {}}
	if l.audience, err = l.putList(ctx, "audience", 5000); err == nil {
		l.blocked, err = l.putList(ctx, "blocked", 100)
	}
	for i := 0; i < len(l.claimed) && err == nil; i++ {
		_, err = ask(ctx, l.target, func() (client.Campaign, error) {
			return l.PutCampaign(ctx, l.campaign(i), client.CampaignSettings{Channel: l.name, Audience: client.Set{All: []client.Set{{List: "audience"}}}})
		})
	}
	return err
}

func (l *campaignLoad) reach(i int) (reach client.Reach, reachable idSet) {
	reachable = idSet{}
	for id := range l.audience {
		switch reach.Audience++; {
		case l.claimed[i][id]:
			reach.Claimed++
		case l.blocked[id]:
			reach.Blocked++
		case l.sent[id]+capDays >= l.today():
			reach.Capped++
		default:
			reach.Reachable, reachable[id] = reach.Reachable+1, true
		}
	}
	return reach, reachable
}

func (l *campaignLoad) step(ctx context.Context) error {
	if l.era != l.today()/campaignDays {
		return l.renew(ctx)
	}
	i, limit, key := l.random.IntN(len(l.claimed)), 1+l.random.IntN(20), l.newKey()
	if l.random.IntN(10) == 0 {
		id := l.someID(audiencePopulation)
		l.blocked[id] = true
		_, err := ask(ctx, l.target, func() (client.UploadReply, error) {
			return l.AddToList(ctx, "blocked", key, strings.NewReader(id), lines)
		})
		return err
	}
	_, reachable := l.reach(i)
	claim, err := ask(ctx, l.target, func() (client.ClaimReply, error) {
		return l.Claim(ctx, l.campaign(i), key, client.ClaimQuery{Limit: &limit})
	})
	if err == nil && len(claim.IDs) != min(limit, len(reachable)) {
		return fmt.Errorf("campaign: a claim of %d got %d ids, with %d reachable", limit, len(claim.IDs), len(reachable))
	}
	unsent := l.random.IntN(2) * l.random.IntN(1+len(claim.IDs))
	for place, id := range claim.IDs {
		if !reachable[id] {
			return fmt.Errorf("campaign: a claim got %s, which is not reachable", id)
		}
		if delete(reachable, id); place >= unsent {
			l.claimed[i][id], l.sent[id] = true, l.today()
		}
	}
	if unsent == 0 {
		return err
	}
	back, err := ask(ctx, l.target, func() (client.ReleaseReply, error) {
		return l.Release(ctx, l.campaign(i), key+"-back", client.ReleaseQuery{Claim: claim.Claim, IDs: claim.IDs[:unsent]})
	})
	if err == nil && back.Released != int64(unsent) {
		err = fmt.Errorf("campaign: %d ids were released, want %d", back.Released, unsent)
	}
	return err
}

func (l *campaignLoad) check(ctx context.Context) error {
	for i := range l.claimed {
		got, err := ask(ctx, l.target, func() (client.Reach, error) { return l.Reach(ctx, l.campaign(i)) })
		if err != nil {
			return err
		}
		got.Warnings = nil
		if want, _ := l.reach(i); fmt.Sprint(got) != fmt.Sprint(want) {
			return fmt.Errorf("campaign: its reach is %+v, want %+v", got, want)
		}
	}
	return nil
}
