package timestamp

import (
	"errors"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/internal/period"
)

func TestSpellings(t *testing.T) {
	berlin, _ := period.LoadZone("Europe/Berlin")
	for want, texts := range map[string][]string{
		"2026-07-25T13:04:05Z": {
			"2026-07-25T13:04:05Z", "2026-07-25t13:04:05.999z", "2026-07-25 15:04:05", "2026-07-25 21:04:05+08", "2026-07-25T18:34:05+0530",
			"2026-07-25 13:04:05,123 UTC", "2026-07-25 08:04:05.1 -0500 CDT", "2026-07-25T15:04:05+02:00[Europe/Berlin]", "2026/7/25 15:04:05",
			"25/Jul/2026:08:04:05 -0500", "[25/Jul/2026:15:04:05.584]", "Sat, 25 Jul 2026 13:04:05 GMT", "Sat Jul 25 15:04:05 CEST 2026",
			"Sat Jul 25 2026 21:04:05 GMT+0800 (China Standard Time)", "July 25th, 2026 at 3:04:05 p.m.", "25-JUL-26 03.04.05.000 PM",
			"7/25/2026 3:04:05\u202fPM", "25.07.2026 15:04:05", "2026年7月25日 下午3:04:05", "20260725T130405Z", "20260725_150405", "20260725150405",
			"2026年7月25日 15时04分05秒", "2026年07月25号 星期六 下午3点4分5.5秒", "2026年7月25日(土) 午後3時04分05秒", "2026년 7월 25일 토요일 오후 3시 4분 5초",
			"2026. 7. 25. 오후 3:04:05", "2026-07-25 15：04：05", "25/07/2026 15h04m05s", "[2026,7,25,15,4,5]", "[ 2026, 7, 25, 15, 4, 5, 120000000 ]",
			"1784984645", "1784984645.9", "1784984645999", "1784984645999999", "1784984645999999999", "1.784984645e+09", "2026-07-25 06:04:05 PDT",
		},
		"2026-07-24T22:00:00Z": {"2026-07-25", "20260725", "25 July 2026", "Jul 25, 2026", "25/07/26", "7/25/2026 12:00 AM", "2026-07-24 24:00:00", "[2026,7,25]", "[2026,7,25,0,0]", "2026年7月25日凌晨12点", "25.07.2026 0h00"},
		"2026-10-25T00:30:00Z": {"2026-10-25 02:30:00"}, // the first of two
		"2026-03-29T01:00:00Z": {"2026-03-29 02:30:00"}, // skipped by the clocks
		"2016-12-31T23:59:59Z": {"2016-12-31T23:59:60Z"},
		"": {
			"", "-", "soon", "42", "45000", "2026-02-30", "2026-13-01T00:00:00Z", "2026-07-25T25:00:00Z", "0000-00-00 00:00:00", "20261340",
			"Jul 25 15:04:05", "2026-07-25 15:04:05 CST", "1.2.3.4", "10:00:00", "99999999999999999999", "2026-07-25T13:04:05+", "31/31/2026",
			"[2026,13,1]", "2026年7月25日 25时", "2026年7月25日 晚上12点",
		},
	} {
		p := Parser{Zone: berlin}
		for _, text := range texts {
			moment, err := p.Parse([]byte(text))
			if got := time.Unix(moment, 0).UTC().Format(time.RFC3339); (err == nil) != (want != "") || err == nil && got != want {
				t.Errorf("%q: %s, %v; want %q", text, got, err, want)
			}
		}
	}
}

func TestOrderAndLayout(t *testing.T) {
	text := []byte("03/04/2026")
	if _, err := (&Parser{Zone: time.UTC}).Parse(text); !errors.Is(err, ErrOrder) {
		t.Errorf("got %v", err)
	}
	for want, p := range map[string]Parser{"04-03": {Order: DayFirst}, "03-04": {Order: MonthFirst}, "03-04 ": {Layout: "%m/%d/%Y"}} {
		p.Zone = time.UTC
		if moment, err := p.Parse(text); err != nil || time.Unix(moment, 0).UTC().Format("01-02") != want[:5] {
			t.Errorf("%s: %d, %v", want, moment, err)
		}
	}
	p := Parser{Zone: time.UTC, Layout: "%d/%m/%Y %H:%M"}
	for text, valid := range map[string]bool{"31/02/2026 10:00": false, "03/03/2026 10:31": true, "1/3/2026 10:29": true, "29/02/2026 10:29": false} {
		if _, err := p.Parse([]byte(text)); (err == nil) != valid {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestAgreesWithStandardLibrary(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		moment := time.Unix(random.Int64N(4e9), random.Int64N(1e9)).In(time.FixedZone("", (random.IntN(104)-48)*900))
		p := Parser{Zone: moment.Location()}
		for _, layout := range []string{time.RFC3339Nano, time.RFC1123Z, time.RubyDate, time.ANSIC, time.DateTime, "02/Jan/2006:15:04:05 -0700", "January 2, 2006 3:04:05 PM"} {
			if got, err := p.Parse([]byte(moment.Format(layout))); err != nil || got != moment.Unix() {
				t.Fatalf("%s: %d, %v", moment.Format(layout), got, err)
			}
		}
	}
}

func TestNeighbouringLogTimes(t *testing.T) {
	const layout = "02/Jan/2006:15:04:05 -0700"
	p, random, moment := Parser{Zone: time.UTC}, rand.New(rand.NewPCG(1, 1)), int64(1784984645)
	for i := range 5000 {
		moment += random.Int64N(40) - 15
		text := time.Unix(moment, 0).In(time.FixedZone("", i/7%3*1800)).Format(layout)
		if got, err := p.Parse([]byte(text)); err != nil || got != moment {
			t.Fatalf("%s: %d, %v", text, got, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"2026-07-25T13:04:05.5+02:00", "25/Jul/2026:08:04:05 -0500", "July 25th, 2026 3:04 pm", "1e9", "20260725T1304"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := (&Parser{Zone: time.UTC}).Parse([]byte(text))
		for _, layout := range []string{time.RFC3339Nano, "02/Jan/2006:15:04:05 -0700"} {
			want, wantErr := time.Parse(layout, text)
			if _, offset := want.Zone(); wantErr != nil || want.Format(layout) != text || want.Year() < 2 || want.Year() > 9998 || offset%86400 != offset {
				continue
			}
			if err != nil || got != want.Unix() {
				t.Errorf("%d, %v; want %d", got, err, want.Unix())
			}
		}
	})
}
