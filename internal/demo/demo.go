// Package demo is serve --demo: it fills a throw-away store with made-up data for each view of
// the dashboard, and keeps traffic coming. The traffic is that of package simulate.
package demo

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"golang.org/x/sync/errgroup"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/demo/simulate"
	"github.com/uniques-dev/uniques/internal/engine/ops"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/pebblestore"
)

// The streams: an approx one of all visitors, and an exact one of those who are logged in.
const (
	siteStream  = "site"
	usersStream = "users"
)

const (
	seed          = 1
	historyDays   = 90
	eventsPerDay  = 3000
	livePerSecond = 1
	// exactBelow is under a day's visitors and over an hour's, so that both estimates and exact counts show.
	exactBelow = 500
)

// keep bounds the streams. Neither has links, and users' ids are numbers, which need no dictionary.
// With eight days of hours, a week can be compared with the one before up to the same hour.
var keep = api.Keep{Hour: "8d", Day: "180d", Month: "180d"}

// OpenStore returns a store in memory, so that nothing is left behind however the process ends.
func OpenStore(log *slog.Logger) (store.Store, error) {
	return pebblestore.Open("demo", pebblestore.Options{FS: vfs.NewMem(), Log: log})
}

// Demo is a filled store.
type Demo struct {
	site *simulate.Site
	send simulate.Sink
}

// Fill makes the demo's resources, with history up to now.
func Fill(ctx context.Context, c ops.Operations, now time.Time) (*Demo, error) {
	all := simulate.Settings(time.UTC)
	all.Keep, all.ExactBelow = keep, new(exactBelow)
	users := api.StreamSettings{Mode: api.ModeExact, ID: []string{"user"}, By: []string{"page", "platform"}, Keep: keep}
	for name, settings := range map[string]api.StreamSettings{siteStream: all, usersStream: users} {
		if _, err := c.PutStream(ctx, name, settings); err != nil {
			return nil, err
		}
	}
	d := &Demo{site: simulate.NewSite(seed, eventsPerDay, time.UTC), send: toStreams(c)}
	days := period.Calendar{Grain: period.Day, Zone: time.UTC}
	if err := d.site.History(ctx, period.Span{Start: days.Back(now.Unix(), historyDays-1), End: now.Unix()}, d.send); err != nil {
		return nil, err
	}
	return d, errors.Join(fillCampaign(ctx, c, now), fillDeck(ctx, c))
}

// Run sends live traffic until ctx ends, or a batch fails.
func (d *Demo) Run(ctx context.Context) error { return d.site.Live(ctx, livePerSecond, 0, d.send) }

func toStreams(c ops.Operations) simulate.Sink {
	toSite, toUsers := simulate.ToStream(c, siteStream), simulate.ToStream(c, usersStream)
	return func(ctx context.Context, events []simulate.Event) error {
		var both errgroup.Group
		both.Go(func() error { return toSite(ctx, events) })
		var loggedIn []simulate.Event
		for _, event := range events {
			if event.User != 0 {
				loggedIn = append(loggedIn, event)
			}
		}
		if len(loggedIn) > 0 {
			both.Go(func() error { return toUsers(ctx, loggedIn) })
		}
		return both.Wait()
	}
}
