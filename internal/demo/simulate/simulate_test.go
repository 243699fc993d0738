package simulate_test

import (
	"bytes"
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/uniques-dev/uniques/internal/demo/simulate"
	"github.com/uniques-dev/uniques/internal/period"
)

var (
	shanghai = time.FixedZone("+08:00", 8*3600)
	monday   = time.Date(2026, 7, 6, 0, 0, 0, 0, shanghai).Unix()
)

func collect(events *[]simulate.Event) simulate.Sink {
	return func(_ context.Context, batch []simulate.Event) error {
		*events = append(*events, batch...)
		return nil
	}
}

func history(t *testing.T, seed uint64, days int64) (events []simulate.Event) {
	span := period.Span{Start: monday, End: monday + days*86400}
	if err := simulate.NewSite(seed, 3000, shanghai).History(t.Context(), span, collect(&events)); err != nil {
		t.Fatal(err)
	}
	return events
}

func TestTheSeedDecidesTheEvents(t *testing.T) {
	lines := func(seed uint64, days int64) []byte { return simulate.AppendLines(nil, history(t, seed, days)) }
	if !bytes.HasPrefix(lines(1, 5), lines(1, 4)) || bytes.Equal(lines(1, 4), lines(2, 4)) {
		t.Error("want the same start from one seed, and another from another")
	}
}

func TestTrafficIsBelievable(t *testing.T) {
	const days = 42
	events := history(t, 1, days)
	var hours [24]int
	var weekdays [7]int
	pages, firstDay, returned := map[string]int{}, map[uint64]int64{}, map[uint64]bool{}
	userDevice, twoDevices := map[uint32]uint64{}, map[uint32]bool{}
	anonymous, loggedInLater := map[uint64]bool{}, map[uint64]bool{}
	for i, e := range events {
		day, local := (e.Time-monday)/86400, time.Unix(e.Time, 0).In(shanghai)
		if e.Time < monday || day >= days || i > 0 && e.Time < events[i-1].Time {
			t.Fatalf("event %d is out of order or range", i)
		}
		hours[local.Hour()]++
		weekdays[local.Weekday()]++
		pages[e.Page]++
		if first, ok := firstDay[e.Device]; !ok {
			firstDay[e.Device] = day
		} else if first < day {
			returned[e.Device] = true
		}
		if e.User == 0 {
			anonymous[e.Device] = true
			continue
		}
		if anonymous[e.Device] {
			loggedInLater[e.Device] = true
		}
		if device, ok := userDevice[e.User]; ok && device != e.Device {
			twoDevices[e.User] = true
		}
		userDevice[e.User] = e.Device
	}
	for _, c := range []struct {
		what        string
		part, whole int
		low, high   float64
	}{
		{"events, of those asked for", len(events), 3000 * days, 0.95, 1.15},
		{"4:00 against 11:00", hours[4], hours[11], 0.05, 0.3},
		{"Saturday against Wednesday", weekdays[time.Saturday], weekdays[time.Wednesday], 0.4, 0.9},
		{"the home page", pages["/"], len(events), 0.15, 0.4},
		{"devices that came back on a later day", len(returned), len(firstDay), 0.1, 0.5},
		{"devices with a login after a view", len(loggedInLater), len(firstDay), 0.03, 0.3},
		{"users with two devices", len(twoDevices), len(userDevice), 0.1, 0.5},
	} {
		if share := float64(c.part) / float64(c.whole); share < c.low || share > c.high {
			t.Errorf("%s: %.3f, want %v to %v", c.what, share, c.low, c.high)
		}
	}
}

func TestLiveKeepsItsRate(t *testing.T) {
	for _, rate := range []float64{0.5, 40, 2000} {
		synctest.Test(t, func(t *testing.T) {
			var events []simulate.Event
			start := time.Now().Unix()
			err := simulate.NewSite(1, 3000, time.UTC).Live(t.Context(), rate, 10*time.Second, collect(&events))
			if err != nil || len(events) != int(10*rate) {
				t.Fatalf("rate %v: %d events, %v", rate, len(events), err)
			}
			if middle := events[len(events)/2].Time - start; middle != 5 {
				t.Errorf("rate %v: the middle event is at %d s", rate, middle)
			}
		})
	}
}

func TestLiveSendsAllOfItsLastTick(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var events []simulate.Event
		if err := simulate.NewSite(1, 3000, time.UTC).Live(t.Context(), 250_000, time.Second/10, collect(&events)); err != nil || len(events) != 25_000 {
			t.Errorf("%d events, %v", len(events), err)
		}
	})
}

func TestOnlyWhatWasTakenIsCounted(t *testing.T) {
	truth, err := simulate.NewTruth("device", nil, period.Calendar{Zone: time.UTC})
	if err != nil {
		t.Fatal(err)
	}
	full, taken := errors.New("full"), 0
	err = simulate.NewSite(1, 100_000, time.UTC).History(t.Context(), period.Span{Start: monday, End: monday + 86400},
		truth.Counting(func(_ context.Context, batch []simulate.Event) error {
			if taken > 0 {
				return full
			}
			taken = len(batch)
			return nil
		}))
	if events := *truth.Reply().Total.Events; !errors.Is(err, full) || events != int64(taken) {
		t.Errorf("%d events of %d, %v", events, taken, err)
	}
}
