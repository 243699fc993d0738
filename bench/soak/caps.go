package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/uniques-dev/uniques/api"
)

const claimers, allowers = 4, 12

// capsLoad has 16 callers send to the same few ids at once, some by claims and the rest by allow.
// They are more than any rule lets through, so each id must get exactly as many sends as it has room for.
type capsLoad struct {
	caller
	sent map[string][]time.Time
}

func soakCaps() map[time.Duration]int {
	return map[time.Duration]int{time.Hour: 5, 24 * time.Hour: 8, 168 * time.Hour: 20}
}

func (l *capsLoad) start(ctx context.Context) error {
	var settings api.ChannelSettings
	for length, count := range soakCaps() {
		settings.Caps = append(settings.Caps, api.Cap{Count: count, Per: fmt.Sprint(length.Hours(), "h")})
	}
	_, err := ask(ctx, l.target, func() (api.Channel, error) { return l.PutChannel(ctx, l.name, settings) })
	return err
}

// room returns how many more sends the rules allow to an id now.
func (l *capsLoad) room(id string) int {
	var rooms []int
	for length, room := range soakCaps() {
		for _, at := range l.sent[id] {
			if l.now().Sub(at) < length {
				room--
			}
		}
		rooms = append(rooms, room)
	}
	return slices.Min(rooms)
}

func (l *capsLoad) step(ctx context.Context) error {
	ids := slices.Compact(slices.Sorted(slices.Values(l.someIDs(4, 100))))
	_, err := ask(ctx, l.target, func() (api.UploadReply, error) {
		return l.PutList(ctx, l.name, strings.NewReader(strings.Join(ids, "\n")), lines)
	})
	if err != nil {
		return err
	}
	var callers errgroup.Group
	var got [claimers + allowers][]string
	for i := range got {
		key := l.newKey()
		callers.Go(func() (err error) {
			if i < claimers {
				got[i], err = l.claimAll(ctx, fmt.Sprint(l.name, i), key)
			} else {
				got[i], err = l.allow(ctx, ids, key)
			}
			return err
		})
	}
	if err := callers.Wait(); err != nil {
		return err
	}
	sends := map[string]int{}
	for _, id := range slices.Concat(got[:]...) {
		sends[id]++
	}
	for _, id := range ids {
		if sends[id] != l.room(id) {
			return fmt.Errorf("caps: %s got %d sends, with room for %d", id, sends[id], l.room(id))
		}
		l.sent[id] = append(l.sent[id], slices.Repeat([]time.Time{l.now()}, sends[id])...)
	}
	return nil
}

// claimAll makes a campaign, claims all that it can reach, and deletes it.
func (l *capsLoad) claimAll(ctx context.Context, campaign, key string) ([]string, error) {
	_, err := ask(ctx, l.target, func() (api.Campaign, error) {
		return l.PutCampaign(ctx, campaign, api.CampaignSettings{Channel: l.name, Audience: api.Set{List: l.name}})
	})
	if err != nil {
		return nil, err
	}
	claim, err := ask(ctx, l.target, func() (api.ClaimReply, error) { return l.Claim(ctx, campaign, key, api.ClaimQuery{}) })
	if err != nil {
		return nil, err
	}
	return claim.IDs, l.deleteCampaign(ctx, campaign)
}

func (l *capsLoad) allow(ctx context.Context, ids []string, key string) (allowed []string, err error) {
	reply, err := ask(ctx, l.target, func() (api.AllowReply, error) { return l.Allow(ctx, l.name, key, api.AllowQuery{IDs: ids}) })
	for _, verdict := range reply.Results {
		if verdict.Allowed {
			allowed = append(allowed, verdict.ID)
		}
	}
	return allowed, err
}

func (l *capsLoad) check(ctx context.Context) error {
	id := l.someID(100)
	why, err := ask(ctx, l.target, func() (api.ChannelWhy, error) { return l.ChannelWhy(ctx, l.name, id) })
	if err == nil && why.Allowed != (l.room(id) > 0) {
		err = fmt.Errorf("caps: why gives %+v, with room for %d", why, l.room(id))
	}
	return err
}
