// Package campaign is the engine's channels and campaigns. A campaign hands out the ids of an audience to senders,
// a page at a time, and each such page is a claim. It gives each id once, none that is on a blocklist of its
// channel, and none that the channel's rules hold back. Audiences are set expressions of package stream. A single
// message outside any campaign goes through [Service.Allow], and counts towards the same rules.
//
// Lists, channels, campaigns and claims are all in one shard, so a claim is one guarded write.
package campaign

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/engine/list"
	"github.com/uniques-dev/uniques/internal/engine/stored"
	"github.com/uniques-dev/uniques/internal/engine/stream"
	"github.com/uniques-dev/uniques/internal/store"
)

// The groups. A number is 4 bytes, and a chunk is as idset names and stores it.
//
//	of a channel:   sendsKeys and allowedKeys, which sends.go draws
//	                progressKeys                                                        TagPosition: an activity, as JSON
//	of a campaign:  claimedKeys   chunk                                                 a chunk
//	                progressKeys                                                        TagPosition: a position, as JSON
//	                claimKeys     the claim's number                                    TagClaim: a claim, as JSON
//	                claimIDsKeys  the claim's number | 'c' or 'r' for the released      TagOrdinals: sorted ordinals
const (
	sendsKeys, allowedKeys, progressKeys = catalog.Shared + "s", catalog.Shared + "a", catalog.Shared + "p"
	claimedKeys, claimKeys, claimIDsKeys = catalog.Shared + "c", catalog.Shared + "k", catalog.Shared + "i"
)

type campaign = catalog.Record[stored.CampaignSettings]

// Service is the channels and campaigns of one store. It is safe for concurrent use.
type Service struct {
	*catalog.Catalog
	channels   *catalog.Table[channelState]
	campaigns  *catalog.Table[stored.CampaignSettings]
	compactor  *store.Compactor
	streams    *stream.Service
	lists      *list.Service
	dictionary *idset.Dictionary
	locks      catalog.Locks // by channel
	lastRules  atomic.Pointer[channelRules]
}

// New returns the service of a catalog.
func New(c *catalog.Catalog, dictionary *idset.Dictionary, compactor *store.Compactor, streams *stream.Service, lists *list.Service) *Service {
	v := &Service{Catalog: c, streams: streams, lists: lists, dictionary: dictionary, compactor: compactor}
	v.channels = catalog.NewTable(c, catalog.Kind[channelState]{
		Noun: channelNoun, Records: catalog.Shared + "h", Groups: catalog.GroupsOf[channelState](sendsKeys, allowedKeys, progressKeys), Expire: v.expireSends,
		Refers: func(s channelState, noun, name string) bool {
			return noun == list.Noun && slices.Contains(s.Blocklists, name)
		},
	})
	v.campaigns = catalog.NewTable(c, catalog.Kind[stored.CampaignSettings]{
		Noun: "campaign", Records: catalog.Shared + "c", Groups: catalog.GroupsOf[stored.CampaignSettings](claimedKeys, progressKeys, claimKeys, claimIDsKeys),
		Refers: func(s stored.CampaignSettings, noun, name string) bool {
			return noun == channelNoun && name == s.Channel || hasPart(s.Audience, noun, name)
		},
	})
	return v
}

// hasPart reports whether a set expression names a list or a stream.
func hasPart(set stored.Set, noun, name string) bool {
	return noun == list.Noun && name == set.List || noun == stream.Noun && name == set.Stream ||
		slices.ContainsFunc(slices.Concat(set.All, set.Any, set.None), func(part stored.Set) bool { return hasPart(part, noun, name) })
}

func show(r *campaign) api.Campaign {
	return api.Campaign{Name: r.Name, CampaignSettings: api.CampaignSettings{Channel: r.State.Channel, Audience: r.State.Audience.API()}}
}

// Put makes a campaign, or changes its audience.
func (v *Service) Put(ctx context.Context, name string, settings api.CampaignSettings) (api.Campaign, error) {
	if settings.Channel == "" {
		return api.Campaign{}, api.InvalidSetting("channel", "name the campaign's channel")
	}
	state := stored.CampaignSettings{Channel: settings.Channel, Audience: stored.SetOf(settings.Audience)}
	r, err := v.campaigns.Put(ctx, name, func(old *campaign, w *store.Write) (stored.CampaignSettings, error) {
		if !old.IsNew() && old.State.Channel != settings.Channel {
			return state, api.Errorf(api.ErrConflict, "the campaign exists on the channel %q; only its audience can change", old.State.Channel)
		}
		ch, err := v.channels.Require(ctx, settings.Channel)
		if err != nil {
			return state, err
		}
		audience, err := v.streams.Bind(ctx, settings.Audience, v.lists.Bind)
		if err == nil {
			err = v.streams.CheckExclusions(ctx, settings.Audience)
		}
		if errors.Is(err, api.ErrNotFound) || errors.Is(err, api.ErrInvalid) {
			return state, api.InvalidSetting("audience", "%v", err)
		} else if err != nil {
			return state, err
		}
		next := ch.State
		err = next.adopt(audience.Spelling, "the audience")
		ch.Set(w, next)
		return state, err
	})
	return show(r), err
}

// Get returns a campaign's settings.
func (v *Service) Get(ctx context.Context, name string) (api.Campaign, error) {
	return catalog.ShowOne(ctx, v.campaigns, name, show)
}

// List returns the campaigns in the order of their names.
func (v *Service) List(ctx context.Context) ([]api.Campaign, error) {
	return catalog.ShowAll(ctx, v.campaigns, show)
}

// Delete removes a campaign and its claims. Its channel keeps the sends.
func (v *Service) Delete(ctx context.Context, name string) error {
	return v.campaigns.Delete(ctx, name)
}

// activity counts a channel's claims and releases. Each of them is guarded on it, so no two overlap.
type activity struct {
	Claims   int64 `json:"claims"`
	Releases int64 `json:"releases"`
	// Allows is set by the first send by allow. From then on, a claim is also guarded on the keys of the ids that it takes.
	Allows bool `json:"allows,omitempty"`
}

func activityKey(ch *channel) store.Key { return store.Key{Group: ch.Group(progressKeys)} }

// change makes one write to a campaign, after any other to its channel has ended.
func change[Reply any](ctx context.Context, v *Service, name, operation string, receipt catalog.Receipt,
	build func(w *store.Write, r *campaign, ch *channel, a *activity) (Reply, error),
) (reply Reply, r *campaign, err error) {
	if r, err = v.campaigns.Get(ctx, name); err != nil {
		return reply, nil, err
	}
	err = v.locks.With(ctx, r.State.Channel, func() (err error) {
		reply, err = catalog.Change(ctx, v.Catalog, catalog.Target{Scope: r.Incarnation + operation}, receipt, func(w *store.Write) (reply Reply, err error) {
			current, err := v.campaigns.Get(ctx, name)
			if err != nil {
				return reply, err
			} else if current.Incarnation != r.Incarnation {
				return reply, api.Errorf(api.ErrUnavailable, "the campaign has just been made anew; try again")
			}
			ch, err := v.channels.Get(ctx, current.State.Channel)
			if err != nil {
				return reply, err
			}
			current.Guard(w)
			ch.Guard(w)
			key := activityKey(ch)
			before, err := catalog.Load[activity](ctx, v.Catalog, key, store.TagPosition, w)
			if err != nil {
				return reply, err
			}
			after := before
			reply, err = build(w, current, ch, &after)
			if after != before {
				w.Add(store.Put, key, catalog.Encode(store.TagPosition, after))
			}
			return reply, err
		})
		return err
	})
	return reply, r, err
}
