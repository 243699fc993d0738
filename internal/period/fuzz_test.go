package period

import (
	"testing"
	"time"

	"github.com/uniques-dev/uniques/internal/testkit"
)

// A label reads back as its period, and any range that is accepted is whole hours.
func FuzzParseRange(f *testing.F) {
	var zones []*time.Location
	for _, name := range []string{"UTC", "America/Santiago", "Australia/Lord_Howe", "Pacific/Apia", "Asia/Kathmandu", "America/St_Johns", "-03:30"} {
		zone, err := LoadZone(name)
		testkit.Must(f, err)
		zones = append(zones, zone)
	}
	f.Add("2026-W27", "2026-07-01t10:00", "", uint8(1), uint32(1e9))
	f.Add("yesterday", "2026-07", "", uint8(2), uint32(0))
	f.Add("", "", "3mo", uint8(3), uint32(1009713600))
	f.Fuzz(func(t *testing.T, from, to, last string, zoneNumber uint8, since1980 uint32) {
		zone, now := zones[int(zoneNumber)%len(zones)], time.Date(1980, 1, 1, 0, 0, int(since1980), 0, time.UTC)
		for _, grain := range []Grain{Hour, Day, Week, Month} {
			c := Calendar{grain, zone}
			label := c.Label(now.Unix())
			if got, err := ParseRange(label, label, "", zone, now); err != nil || got != c.At(now.Unix()) || !got.Contains(now.Unix()) {
				t.Errorf("%s in %s: %v, %v; want %v", label, zone, got, err, c.At(now.Unix()))
			}
		}
		span, err := ParseRange(from, to, last, zone, now)
		if err != nil {
			return
		}
		hours := Calendar{Hour, zone}
		if span.IsEmpty() || last != "" && !span.Contains(now.Unix()) || from != "" && hours.At(span.Start).Start != span.Start || to != "" && hours.At(span.End-1).End != span.End {
			t.Errorf("in %s: %v", zone, span)
		}
	})
}
