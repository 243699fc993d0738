package stream

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/store/storetest"
)

// visits has the days on which each id came. They count from firstDay.
type visits map[string]map[int]bool

const modelDays = 45

// fillAtRandom sends events in no order, over days that have a gap and a change of the clocks. It returns the
// visits under each condition.
func (w *world) fillAtRandom(random *rand.Rand, dayOf func(int) time.Time) map[string]visits {
	truth := map[string]visits{"": {}, "page=a": {}, "page=b": {}}
	var body strings.Builder
	for n := range 90 {
		id, habit := []string{fmt.Sprint(n), fmt.Sprint(n * 40_009), fmt.Sprint("u", n)}[n%3], random.Float64()
		for day := random.IntN(modelDays); day < modelDays; day++ {
			if random.Float64() > habit*1.3 || day == 30 {
				continue
			}
			page := string(rune('a' + random.IntN(4)/3))
			at := []time.Time{dayOf(day), dayOf(day + 1).Add(-time.Second)}[random.IntN(2)]
			fmt.Fprintf(&body, "{\"id\":%q,\"page\":%q,\"time\":%d}\n", id, page, at.Unix())
			for _, where := range []string{"", "page=" + page} {
				if truth[where][id] == nil {
					truth[where][id] = map[int]bool{}
				}
				truth[where][id][day] = true
			}
		}
		if n%30 == 29 {
			w.postJSON("s", body.String())
			body.Reset()
		}
	}
	return truth
}

// activity returns on how many days from first up to end an id came, and on how many in a row.
func activity(days map[int]bool, first, end int) (active, longest int) {
	run := 0
	for day := first; day < end; day++ {
		run++
		if days[day] {
			active++
		} else {
			run = 0
		}
		longest = max(longest, run)
	}
	return active, longest
}

func cameIn(days map[int]bool, first, end int) bool {
	active, _ := activity(days, first, end)
	return active > 0
}

func (v visits) behaving(b api.Behavior, first, end int) (ids []string) {
	for id, days := range v {
		active, longest := activity(days, first, end)
		if active > 0 && (b.MinDays == nil || active >= *b.MinDays) && (b.MaxDays == nil || active <= *b.MaxDays) &&
			(b.Streak == nil || longest >= *b.Streak) && (!b.First || !cameIn(days, 0, first)) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

func (v visits) frequency(first, end int) (rows []api.FrequencyRow) {
	for n := 1; n <= end-first; n++ {
		if exactly := v.behaving(api.Behavior{MinDays: &n, MaxDays: &n}, first, end); len(exactly) > 0 {
			rows = append(rows, api.FrequencyRow{Days: n, Uniques: int64(len(exactly)), AtLeast: int64(len(v.behaving(api.Behavior{MinDays: &n}, first, end)))})
		}
	}
	return rows
}

func (v visits) lifecycle(label string, first, length int) api.LifecycleRow {
	row := api.LifecycleRow{Period: label}
	for _, days := range v {
		now, before := cameIn(days, first, first+length), cameIn(days, first-length, first)
		switch {
		case now && before:
			row.Retained++
		case now && cameIn(days, 0, first):
			row.Returned++
		case now:
			row.New++
		case before:
			row.Lapsed++
		}
	}
	row.Active = row.New + row.Retained + row.Returned
	return row
}

func TestBehaviorAgreesWithMaps(t *testing.T) {
	zone, _ := period.LoadZone("Europe/Berlin")
	dayOf := func(day int) time.Time { return time.Date(2026, 3, 2+day, 0, 0, 0, 0, zone) } // day 0 is a Monday
	date := func(day int) string { return dayOf(day).Format(time.DateOnly) }
	onEachStore(t, func(w *world) {
		random := rand.New(rand.NewPCG(1, 2))
		w.must(w.put("s", `{"mode":"exact","by":["page"],"tz":"Europe/Berlin"}`))
		truth := w.fillAtRandom(random, dayOf)
		some := func(most int) *int { return []*int{nil, new(1 + random.IntN(most))}[random.IntN(2)] }
		for round := range 12 {
			where, first := []string{"", "page=a", "page=b"}[round%3], random.IntN(modelDays-10)
			end := first + 1 + random.IntN(modelDays+2-first)
			selection, v := api.Selection{Where: strings.Fields(where), From: date(first), To: date(end - 1)}, truth[where]
			for range 3 {
				b := api.Behavior{MinDays: some(8), MaxDays: some(12), Streak: some(5), First: random.IntN(3) == 0}
				if b.MinDays != nil && b.MaxDays != nil {
					*b.MaxDays += *b.MinDays - 1
				}
				page, err := w.Members(w.Context(), api.MembersQuery{Set: api.Set{Stream: "s", Selection: selection, Behavior: b}})
				slices.Sort(page.IDs)
				if want := v.behaving(b, first, end); err != nil || !slices.Equal(page.IDs, want) || len(page.Warnings) > 0 {
					w.Errorf("round %d, %+v: %v, %v; want %v", round, selection, page, err, want)
				}
			}
			frequency, err := w.Frequency(w.Context(), "s", selection)
			if want := v.frequency(first, end); err != nil || !slices.Equal(frequency.Rows, want) || len(frequency.Warnings) > 0 {
				w.Errorf("frequency of %+v: %v, %v; want %v", selection, frequency, err, want)
			}
			per, length := period.Day, 1
			if round%2 == 1 {
				per, length, first, end = period.Week, 7, first/7*7, (end+6)/7*7
				selection.From, selection.To = date(first), date(end-1)
			}
			var want []api.LifecycleRow
			for day := first; day < end; day += length {
				want = append(want, v.lifecycle(period.Calendar{Grain: per, Zone: zone}.Label(dayOf(day).Unix()), day, length))
			}
			lifecycle, err := w.Lifecycle(w.Context(), "s", selection, string(per))
			if err != nil || !slices.Equal(lifecycle.Rows, want) || len(lifecycle.Warnings) > 0 {
				w.Errorf("lifecycle of %+v: %v, %v; want %v", selection, lifecycle, err, want)
			}
		}
	})
}

func TestBehaviorWarnsOfExpiredDays(t *testing.T) {
	w := newWorld(t, storetest.NewMemory(1))
	w.must(w.put("s", `{"mode":"exact","keep":{"hour":"1d","day":"5d"}}`))
	w.post("s", `,"time":"2026-07-09T10:00:00Z"`, "a")
	w.post("s", `,"time":"2026-07-10T10:00:00Z"`, "a", "b")
	kept := api.Selection{From: "2026-07-10", To: "2026-07-10"}
	lifecycle, err := w.Lifecycle(w.Context(), "s", kept, "")
	w.must(err)
	first, err := w.CountSet(w.Context(), api.Set{Stream: "s", Selection: kept, Behavior: api.Behavior{First: true}})
	w.must(err)
	open, err := w.Frequency(w.Context(), "s", api.Selection{})
	w.must(err)
	closed, err := w.Frequency(w.Context(), "s", kept)
	w.must(err)
	if len(lifecycle.Warnings) != 2 || len(first.Warnings) != 1 || len(open.Warnings) != 1 || len(closed.Warnings) != 0 {
		t.Errorf("%v\n%v\n%v\n%v", lifecycle, first, open, closed)
	}
	_, err = w.Frequency(w.Context(), "s", api.Selection{From: "2026-07", To: "2026-07"})
	w.refuses(api.ErrInvalid, "cannot cover", err)
}

func TestBehaviorIsChecked(t *testing.T) {
	w := newWorld(t, storetest.NewMemory(1))
	w.must(w.put("approx", `{}`))
	w.must(w.put("s", `{"mode":"exact"}`))
	for set, reason := range map[string]string{
		`{"stream":"approx","min_days":2}`:                                            "needs exact mode",
		`{"stream":"approx","first":true,"estimate":true}`:                            "needs exact mode",
		`{"stream":"s","max_days":0}`:                                                 "max_days: 0 is not from 1",
		`{"stream":"s","min_days":3,"max_days":2}`:                                    "more than max_days",
		`{"all":[{"stream":"s"}],"streak":2}`:                                         "a set is either",
		`{"all":[{"stream":"s","estimate":true}]}`:                                    "only at the top",
		`{"all":[{"stream":"approx"},{"stream":"approx"}]}`:                           "ask for an estimate",
		`{"all":[{"stream":"approx"},{"stream":"s"},{"stream":"s"}],"estimate":true}`: "of two sets",
	} {
		_, err := w.CountSet(w.Context(), fromJSON[api.Set](set))
		w.refuses(api.ErrInvalid, reason, err)
	}
	_, err := w.Lifecycle(w.Context(), "approx", api.Selection{}, "day")
	w.refuses(api.ErrInvalid, "lifecycle needs exact mode", err)
	_, err = w.Frequency(w.Context(), "approx", api.Selection{})
	w.refuses(api.ErrInvalid, "frequency needs exact mode", err)
	if empty, err := w.CountSet(w.Context(), fromJSON[api.Set](`{"stream":"s","min_days":1,"streak":2,"first":true}`)); err != nil || empty.Uniques != 0 {
		t.Errorf("a stream with no events: %v, %v", empty, err)
	}
}

func TestEstimatedOverlap(t *testing.T) {
	onEachStore(t, func(w *world) {
		w.must(w.put("s", `{"by":["page"]}`))
		w.must(w.put("exact", `{"mode":"exact"}`))
		w.post("exact", "", numbers(51, 3050)...)
		for page, ids := range map[string][]string{"a": numbers(1, 100), "b": numbers(71, 300), "c": numbers(1, 4000), "d": numbers(3001, 6000)} {
			w.post("s", `,"page":"`+page+`"`, ids...)
		}
		pages := strings.NewReplacer("A", `{"stream":"s","where":["page=a"]}`, "B", `{"stream":"s","where":["page=b"]}`,
			"C", `{"stream":"s","where":["page=c"]}`, "D", `{"stream":"s","where":["page=d"]}`, "E", `{"stream":"exact"}`)
		for _, c := range []struct {
			set         string
			truth, most int64
			exact       bool
		}{
			{`"all":[A,B]`, 30, 100, true}, {`"all":[A],"none":[B]`, 70, 100, true}, {`"all":[A,E]`, 50, 100, true}, {`"all":[E,E]`, 3000, 3000, true},
			{`"all":[C,D]`, 1000, 3000, false}, {`"all":[D],"none":[C]`, 2000, 3000, false}, {`"all":[A,C]`, 100, 100, false},
			{`"all":[A,D]`, 0, 100, false}, {`"all":[C],"any":[A,D]`, 1100, 3100, false}, {`"all":[C],"none":[D,E]`, 50, 4000, false},
		} {
			got, err := w.CountSet(w.Context(), fromJSON[api.Set](`{"estimate":true,`+pages.Replace(c.set)+`}`))
			slack := (got.High - got.Low) / 2 // these are single draws, so the interval is doubled
			isOrdered := 0 <= got.Low && got.Low <= got.Uniques && got.Uniques <= got.High && got.High <= c.most
			if err != nil || got.Exact != c.exact || !isOrdered || slack > 50 || c.truth < got.Low-slack || c.truth > got.High+slack {
				w.Errorf("%s: %+v, %v; want %d", c.set, got, err, c.truth)
			}
		}
	})
}
