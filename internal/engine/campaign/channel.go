package campaign

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/stored"
	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/store"
)

const (
	channelNoun = "channel"
	perMonth    = "month"
	// MaxCapDays bounds once_per. Sends are kept for as long, so a cap can be made longer at any time.
	MaxCapDays    = 366
	maxBlocklists = 64
)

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

// calendar is a channel's days, which are numbered from 1970 in its zone.
type calendar struct {
	zone    *time.Location
	capDays int64 // -1 for the month
}

func (s *channelState) calendar() (c calendar, err error) {
	if c.zone, err = period.LoadZone(s.TZ); err != nil {
		return c, api.InvalidSetting("tz", "%w", err)
	}
	length, ok := period.ParseLength(s.OncePer, "d")
	c.capDays = length.Count
	if s.OncePer == perMonth {
		c.capDays = -1
	} else if !ok || length.Count > MaxCapDays {
		return c, api.InvalidSetting("once_per", "cannot read %.40q: want month, or up to %d days such as 30d", s.OncePer, MaxCapDays)
	}
	return c, nil
}

func (c calendar) day(t time.Time) int64 {
	year, month, day := t.In(c.zone).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Unix() / period.DaySeconds
}

// firstCapped returns the first day whose sends still block an id.
func (c calendar) firstCapped(now time.Time) int64 {
	if c.capDays < 0 {
		return c.day(now) - int64(now.In(c.zone).Day()-1)
	}
	return c.day(now) - c.capDays
}

func showChannel(r *channel) api.Channel {
	return api.Channel{Name: r.Name, ChannelSettings: api.ChannelSettings(r.State.ChannelSettings)}
}

// PutChannel makes a channel, or changes its cap and blocklists.
func (v *Service) PutChannel(ctx context.Context, name string, settings api.ChannelSettings) (api.Channel, error) {
	wanted := channelState{ChannelSettings: stored.ChannelSettings{OncePer: cmp.Or(settings.OncePer, "30d"), TZ: settings.TZ, Blocklists: append([]string{}, settings.Blocklists...)}}
	days, err := wanted.calendar()
	if err != nil {
		return api.Channel{}, err
	}
	wanted.TZ = days.zone.String()
	if len(wanted.Blocklists) > maxBlocklists {
		return api.Channel{}, api.InvalidSetting("blocklists", "a channel has at most %d", maxBlocklists)
	}
	var warnings []string
	r, err := v.channels.Put(ctx, name, func(old *channel, _ *store.Write) (channelState, error) {
		next := wanted
		next.Spelling = old.State.Spelling
		if !old.IsNew() && old.State.TZ != next.TZ {
			return next, api.Errorf(api.ErrConflict, "the channel exists with the tz %s; only once_per and blocklists can change", old.State.TZ)
		}
		warnings = nil
		if settings.Blocklists == nil && len(old.State.Blocklists) > 0 {
			warnings = append(warnings, fmt.Sprintf("blocklists was left out, so the channel no longer blocks the ids of %q; put it again with them, unless that was meant", old.State.Blocklists))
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
	shown := showChannel(r)
	shown.Warnings = warnings
	return shown, err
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
