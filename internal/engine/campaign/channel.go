package campaign

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/stored"
	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/store"
)

const channelNoun, maxBlocklists = "channel", 64

type channelState struct {
	stored.ChannelSettings
	// Spelling is the id rules of the channel's first blocklist, campaign or file of past sends. All later ones
	// must have the same, since otherwise one person could be two ids.
	Spelling *idrule.Spelling `json:"spelling"`
}

type channel = catalog.Record[channelState]

// adopt sets the channel's spelling, or refuses one that differs from it. The words name its source in the error.
func (s *channelState) adopt(spelling idrule.Spelling, words string) error {
	if s.Spelling != nil && !s.Spelling.Equal(spelling) {
		return api.Invalid("the ids of %s (%s) are normalized differently from those of the channel's blocklists, campaigns and sends (%s), so they would match nobody",
			words, spelling, s.Spelling)
	}
	s.Spelling = &spelling
	return nil
}

// rulesOf reads a channel's rules only if its record has changed.
func (v *Service) rulesOf(ch *channel) (rules, error) {
	last := v.lastRules.Load()
	if last != nil && last.channel == ch {
		return last.rules, nil
	}
	read, err := rulesOf(ch.State.ChannelSettings)
	if err == nil {
		v.lastRules.Store(&channelRules{ch, read})
	}
	return read, err
}

type channelRules struct {
	channel *channel
	rules   rules
}

func showChannel(r *channel) api.Channel {
	s := r.State
	shown := api.Channel{Name: r.Name, ChannelSettings: api.ChannelSettings{OncePer: s.OncePer, Blocklists: s.Blocklists, TZ: s.TZ}}
	for _, c := range s.Caps {
		shown.Caps = append(shown.Caps, api.Cap(c))
	}
	if s.Spelling != nil {
		shown.Normalize = s.Spelling.Rules
	}
	if rules, err := rulesOf(s.ChannelSettings); err == nil { // every use of the channel reports the error
		shown.Rules = rules.String()
	}
	return shown
}

// PutChannel makes a channel, or changes its rules and blocklists.
func (v *Service) PutChannel(ctx context.Context, name string, settings api.ChannelSettings) (api.Channel, error) {
	if len(settings.Blocklists) > maxBlocklists {
		return api.Channel{}, api.InvalidSetting("blocklists", "a channel has at most %d", maxBlocklists)
	}
	var warnings []string
	r, err := v.channels.Put(ctx, name, func(old *channel, _ *store.Write) (channelState, error) {
		next, err := old.State.changedTo(settings)
		if err != nil {
			return next, err
		}
		if !old.IsNew() && old.State.TZ != next.TZ {
			return next, api.Errorf(api.ErrConflict, "the channel exists with the tz %s; only caps, once_per and blocklists can change", old.State.TZ)
		}
		warnings = nil
		if settings.Blocklists == nil && len(old.State.Blocklists) > 0 {
			warnings = append(warnings, fmt.Sprintf("blocklists was left out, so the channel no longer blocks the ids of %q; put it again with them, unless that was meant", old.State.Blocklists))
		}
		if next.OncePer == "" && old.State.OncePer != "" {
			warnings = append(warnings, fmt.Sprintf("once_per was %s, and no longer holds; only the caps do", old.State.OncePer))
		}
		for _, name := range next.Blocklists {
			list, err := v.lists.Table.Require(ctx, name)
			if err == nil {
				err = next.adopt(v.lists.Bound(list).Spelling, "the blocklist "+strconv.Quote(name))
			}
			if err != nil {
				return next, err
			}
		}
		return next, nil
	})
	if err != nil {
		return api.Channel{}, err
	}
	shown := showChannel(r)
	shown.Warnings = warnings
	return shown, nil
}

// changedTo checks settings and fills in their defaults. Caps that are left out stay, so that a script which knows nothing of them lifts none.
func (s *channelState) changedTo(settings api.ChannelSettings) (channelState, error) {
	next := *s
	next.OncePer, next.TZ, next.Blocklists = settings.OncePer, settings.TZ, append([]string{}, settings.Blocklists...)
	if settings.Caps != nil {
		next.Caps = nil
	}
	for _, c := range settings.Caps {
		next.Caps = append(next.Caps, stored.Cap(c))
	}
	if len(next.Caps) == 0 {
		next.OncePer = cmp.Or(next.OncePer, "30d")
	}
	rules, err := rulesOf(next.ChannelSettings)
	if err != nil {
		return next, err
	}
	next.TZ = rules.zone.String()
	if len(settings.Normalize) == 0 {
		return next, nil
	}
	spelling, err := idrule.Parse(settings.Normalize)
	if err != nil {
		return next, api.InvalidSetting("normalize", "%w", err)
	}
	err = next.adopt(idrule.Spelling{Rules: spelling.Names()}, "the setting normalize")
	return next, err
}

// Channel returns a channel's settings.
func (v *Service) Channel(ctx context.Context, name string) (api.Channel, error) {
	return catalog.ShowOne(ctx, v.channels, name, showChannel)
}

// Channels returns the channels in the order of their names.
func (v *Service) Channels(ctx context.Context) ([]api.Channel, error) {
	return catalog.ShowAll(ctx, v.channels, showChannel)
}

// DeleteChannel removes a channel that has no campaigns.
func (v *Service) DeleteChannel(ctx context.Context, name string) error {
	return v.channels.Delete(ctx, name)
}
