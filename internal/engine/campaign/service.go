// Package campaign hands out the ids of an audience to senders: each once, none
// that is blocked, and none that its channel has reached too recently.
//
// Lists, channels, campaigns and claims are all in one shard, so a claim is one guarded write.
package campaign

import (
	"context"
	"errors"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/engine/list"
	"github.com/uniques-dev/uniques/internal/engine/stream"
	"github.com/uniques-dev/uniques/internal/store"
)

// The groups. A number is 4 bytes, and a chunk is as idset names and stores it.
//
//	of a channel:   sendsKind     chunk | day | 'c' for claims or 'p' for past sends    a chunk
//	                progressKind                                                        TagPosition: a activity, as JSON
//	of a campaign:  claimedKind   chunk                                                 a chunk
//	                progressKind                                                        TagPosition: a position, as JSON
//	                claimKind     the claim's number                                    TagClaim: a claim, as JSON
//	                claimIDsKind  the claim's number | 'c' or 'r' for the released      TagOrdinals: sorted ordinals
const (
	sendsKind, progressKind              = 's', 'p'
	claimedKind, claimKind, claimIDsKind = 'c', 'k', 'i'
)

type campaign = catalog.Record[api.CampaignSettings]

// Service is the channels and campaigns of one store. It is safe for concurrent use.
type Service struct {
	*catalog.Catalog
	channels   *catalog.Table[channelState]
	campaigns  *catalog.Table[api.CampaignSettings]
	compactor  *store.Compactor
	streams    *stream.Service
	lists      *list.Service
	dictionary *idset.Dictionary
	locks      catalog.Locks // by channel
}

// New returns the service of a catalog.
func New(c *catalog.Catalog, dictionary *idset.Dictionary, compactor *store.Compactor, streams *stream.Service, lists *list.Service) *Service {
	return &Service{
		Catalog: c, channels: catalog.NewTable[channelState](c, 'h', "channel"), campaigns: catalog.NewTable[api.CampaignSettings](c, 'c', "campaign"),
		streams: streams, lists: lists, dictionary: dictionary, compactor: compactor,
	}
}

func show(r *campaign) api.Campaign {
	return api.Campaign{Name: r.Name, CampaignSettings: r.State}
}

// Put makes a campaign, or changes its audience.
func (v *Service) Put(ctx context.Context, name string, settings api.CampaignSettings) (api.Campaign, error) {
	if settings.Channel == "" {
		return api.Campaign{}, api.InvalidSetting("channel", "name the campaign's channel")
	}
	r, err := v.campaigns.Put(ctx, name, func(old *campaign, w *store.Write) (api.CampaignSettings, error) {
		if !old.IsNew() && old.State.Channel != settings.Channel {
			return settings, api.Errorf(api.ErrConflict, "the campaign exists on the channel %q; only its audience can change", old.State.Channel)
		}
		ch, err := v.channels.Named(ctx, settings.Channel)
		if err != nil {
			return settings, err
		}
		audience, err := v.streams.Bind(ctx, settings.Audience, v.lists.Bind)
		if errors.Is(err, api.ErrNotFound) || errors.Is(err, api.ErrInvalid) {
			return settings, api.InvalidSetting("audience", "%v", err)
		} else if err != nil {
			return settings, err
		}
		next := ch.State
		err = next.adopt(audience.Spelling, "the audience")
		ch.Set(w, next)
		return settings, err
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
	return v.campaigns.Delete(ctx, name, func(r *campaign) (groups []string) {
		for _, kind := range []byte{claimedKind, progressKind, claimKind, claimIDsKind} {
			groups = append(groups, r.Group(catalog.Shared, kind))
		}
		return groups
	})
}

// activity changes with each claim and release of a channel, which are all guarded on it.
type activity struct {
	Claims   int64 `json:"claims"`
	Releases int64 `json:"releases"`
}

// change makes one write to a campaign, in turn with the others of its channel.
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
			key := store.Key{Group: ch.Group(catalog.Shared, progressKind)}
			before, err := catalog.Load[activity](ctx, v.Catalog, key, store.TagPosition, w)
			if err != nil {
				return reply, err
			}
			after := before
			if reply, err = build(w, current, ch, &after); after != before {
				w.Add(store.Put, key, catalog.Encode(store.TagPosition, after))
			}
			return reply, err
		})
		return err
	})
	return reply, r, err
}
