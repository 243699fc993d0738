//go:build !race

package demo

import (
	"context"
	"reflect"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/demo/simulate"
	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/store/storetest"
	"github.com/uniques-dev/uniques/internal/testkit"
)

func TestTheDemosAudienceIsTheSimulators(t *testing.T) {
	ctx, now := t.Context(), time.Date(2026, 7, 15, 12, 0, 0, 0, time.UTC)
	e := engine.New(storetest.NewMemory(1), func() time.Time { return now })
	_, err := Fill(ctx, e, now)
	testkit.Must(t, err)
	days := period.Calendar{Grain: period.Day, Zone: time.UTC}
	users, devices := simulate.NewAudience("user", days), simulate.NewAudience("device", days)
	nowhere := func(context.Context, []simulate.Event) error { return nil }
	history := period.Span{Start: days.Back(now.Unix(), historyDays-1), End: now.Unix()}
	testkit.Must(t, simulate.NewSite(seed, eventsPerDay, time.UTC).History(ctx, history, users.Counting(devices.Counting(nowhere))))

	for _, per := range []period.Grain{period.Day, period.Week, period.Month} {
		got, err := e.Lifecycle(ctx, usersStream, api.Selection{}, string(per))
		if want := users.Lifecycle(per); err != nil || len(got.Rows) < 3 || !reflect.DeepEqual(got, want) {
			t.Errorf("lifecycle by %s: %v, %v; want %v", per, got, err, want)
		}
	}
	got, err := e.Frequency(ctx, usersStream, api.Selection{})
	if want := users.Frequency(); err != nil || len(got.Rows) < 3 || !reflect.DeepEqual(got, want) {
		t.Errorf("frequency: %v, %v; want %v", got, err, want)
	}
	for stream, truth := range map[string]*simulate.Audience{usersStream: users, siteStream: devices} {
		saw := func(page string) api.Set {
			return api.Set{Stream: stream, Selection: api.Selection{Where: []string{"page=" + page}}}
		}
		both, err := e.CountSet(ctx, api.Set{All: []api.Set{saw("/pricing"), saw("/features")}, Estimate: true})
		if want := truth.Overlap("/pricing", "/features"); err != nil || want == 0 || want < both.Low || want > both.High {
			t.Errorf("the overlap in %s: %+v, %v; want %d", stream, both, err, want)
		}
	}
}
