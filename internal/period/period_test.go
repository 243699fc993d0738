package period

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"
)

func zone(t *testing.T, name string) *time.Location {
	z, err := LoadZone(name)
	if err != nil {
		t.Fatal(err)
	}
	return z
}

func TestDayLengths(t *testing.T) {
	for _, c := range []struct {
		zone, day string
		hours     float64
		first     string
	}{
		{"Europe/Berlin", "2026-10-25", 25, "2026-10-25T00:00+02:00"},
		{"europe/berlin", "2026-03-29", 23, "2026-03-29T00:00+01:00"},
		{"America/Sao_Paulo", "2018-11-04", 23, "2018-11-04T01:00-02:00"},
		{"America/Havana", "2026-11-01", 25, "2026-11-01T00:00-04:00"},
		{"Australia/Lord_Howe", "2026-10-04", 23.5, "2026-10-04T00:00+10:30"},
		{"Asia/Kathmandu", "2026-07-01", 24, "2026-07-01T00:00+05:45"},
		{"-03:30", "1969-07-01", 24, "1969-07-01T00:00-03:30"},
	} {
		z := zone(t, c.zone)
		span, err := ParseRange(c.day, c.day, "", z, time.Time{})
		if first := (Calendar{Hour, z}).Label(span.Start); err != nil || float64(span.End-span.Start)/3600 != c.hours || first != c.first {
			t.Errorf("%v: %v, %s, %v", c, span, first, err)
		}
	}
}

// Periods tile time, agree with the standard library's dates, and read back from their labels.
func TestPeriodsTile(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, name := range []string{"UTC", "Europe/Berlin", "Australia/Lord_Howe", "Pacific/Apia", "America/Santiago", "Asia/Kolkata", "Pacific/Chatham"} {
		z := zone(t, name)
		for _, grain := range []Grain{Hour, Day, Week, Month} {
			c := Calendar{grain, z}
			finder := Finder{Calendar: c}
			from := time.Date(2011, 9, 1, 0, 0, 0, 0, z).Unix()
			for p := c.At(from); p.Start < from+240*DaySeconds; p = c.At(p.End) {
				moment := p.Start + random.Int64N(p.End-p.Start)
				local, label := time.Unix(moment, 0).In(z), c.Label(moment)
				year, week := local.ISOWeek()
				want := map[Grain]string{
					Hour: local.Format("2006-01-02T15"), Day: local.Format(time.DateOnly), Week: fmt.Sprintf("%d-W%02d", year, week), Month: local.Format("2006-01"),
				}[grain]
				parsed, err := parsePeriod(label, z, time.Time{})
				if c.At(moment) != p || c.At(p.End).Start != p.End || finder.Start(moment) != p.Start || label[:len(want)] != want || err != nil || parsed != p {
					t.Fatalf("%s %s at %v: %v, %s, %v", name, grain, local, p, label, err)
				}
			}
		}
	}
}

func TestParseRange(t *testing.T) {
	z, now := zone(t, "Asia/Shanghai"), time.Date(2026, 6, 30, 16, 30, 0, 0, time.UTC)
	for args, want := range map[[3]string]string{
		{"", "", "7d"}: "06-25 00 to 07-02 00", {"", "", "2h"}: "06-30 23 to 07-01 01", {"", "", "2mo"}: "06-01 00 to 08-01 00",
		{"yesterday", "today", ""}: "06-30 00 to 07-02 00", {"2026-W01", "2026-02", ""}: "12-29 00 to 03-01 00",
		{"2026-07-02", "2026-07-01", ""}: "", {"2025-W53", "", ""}: "", {"2026-02-30", "", ""}: "",
		{"today", "", "7d"}: "", {"", "", "0d"}: "", {"", "", "7"}: "", {"2026-07-01T10:30Z", "", ""}: "",
	} {
		span, err := ParseRange(args[0], args[1], args[2], z, now)
		got := ""
		if err == nil {
			got = time.Unix(span.Start, 0).In(z).Format("01-02 15") + " to " + time.Unix(span.End, 0).In(z).Format("01-02 15")
		}
		if got != want {
			t.Errorf("%q: %q (%v), want %q", args, got, err, want)
		}
	}
	if _, err := LoadZone("Local"); err == nil {
		t.Error("the machine's own zone was accepted")
	}
}
