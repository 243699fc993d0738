package count

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/hll"
	"github.com/uniques-dev/uniques/internal/files"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/memory/spill"
	"github.com/uniques-dev/uniques/internal/period"
)

type event struct {
	id, page string
	day      int
}

var dayZero = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

func encodeEvents(events []event, asJSON bool) []byte {
	var out bytes.Buffer
	w := csv.NewWriter(&out)
	if !asJSON {
		_ = w.Write([]string{"note", "id", "page", "time"})
	}
	for i, e := range events {
		when := dayZero.AddDate(0, 0, e.day).Add(time.Duration(i%24) * time.Hour).Format(time.RFC3339)
		if asJSON {
			_ = json.NewEncoder(&out).Encode(map[string]string{"id": e.id, "page": e.page, "time": when})
		} else {
			_ = w.Write([]string{[]string{"", "two\nlines", "a \"quote\",\n\"", "x"}[i%4], e.id, e.page, when})
		}
	}
	w.Flush()
	return out.Bytes()
}

// model counts with plain maps, and gives the total and then each row as text.
func model(events []event, q Query, from int) []string {
	type cell struct {
		day  int
		page string
	}
	count := func(ids []string) (int, int) {
		set, sketch := map[string]bool{}, new(hll.Sketch)
		for _, id := range ids {
			if id != "" {
				set[id] = true
				sketch.AddString(id)
			}
		}
		if q.Approx {
			return len(ids), min(len(ids), int(sketch.Estimate().Count))
		}
		return len(ids), len(set)
	}
	first, last := 1000, -1
	for _, e := range events {
		first, last = min(first, e.day), max(last, e.day)
	}
	if from > 0 {
		first = from
	}
	var all []string
	cells := map[cell][]string{}
	for day := first; day <= last && q.Per != "" && q.By == nil; day++ {
		cells[cell{day: day}] = nil
	}
	for _, e := range events {
		if e.day >= from {
			all = append(all, e.id)
		}
		if q.By == nil {
			e.page = ""
		}
		for day := max(e.day, first); day < min(e.day+max(q.Rolling, 1), last+1) && q.hasRows(); day++ {
			c := cell{day, e.page}
			if q.Per == "" {
				c.day = 0
			}
			cells[c] = append(cells[c], e.id)
		}
	}
	type row struct {
		cell
		events, uniques int
	}
	var rows []row
	for c, ids := range cells {
		events, uniques := count(ids)
		rows = append(rows, row{c, events, uniques})
	}
	slices.SortFunc(rows, func(a, b row) int {
		return cmp.Or(a.day-b.day, b.uniques-a.uniques, b.events-a.events, strings.Compare(a.page, b.page))
	})
	lines, inDay := []string{fmt.Sprint(count(all))}, map[int]int{}
	for _, r := range rows {
		label := ""
		if q.Per != "" {
			label = dayZero.AddDate(0, 0, r.day).Format(time.DateOnly)
		}
		if inDay[r.day]++; q.Top == 0 || inDay[r.day] <= q.Top {
			lines = append(lines, fmt.Sprintln(label, r.page, r.events, r.uniques))
		}
	}
	return lines
}

// The result depends on neither threads, chunk size, piping nor memory.
func TestAgreesWithMaps(t *testing.T) {
	for seed := range uint64(120) {
		random := rand.New(rand.NewPCG(seed, 0))
		coin := func() bool { return random.IntN(2) == 0 }
		users, pages := 1+random.IntN(2000), 1+random.IntN(1+random.IntN(600))
		idOf := func(n int) string {
			return fmt.Sprintf([]string{"%d", "u%d", "%032x", "line\n%d, \"quoted\" and long"}[n%4], n)
		}
		events := make([]event, 50+random.IntN(3000))
		for i := range events {
			events[i] = event{idOf(random.IntN(users)), fmt.Sprint("/", random.IntN(1+random.IntN(pages))), []int{0, 1, 2, 3, 7, 8, 12}[random.IntN(7)]}
			if i%50 == 1 {
				events[i].id = ""
			}
		}
		events[0].day = 12
		dir, data := t.TempDir(), encodeEvents(events, seed%3 == 0)
		q := Query{Approx: seed%5 == 0, Work: files.Work{
			Inputs: []input.Input{{Name: "pipe", Reader: bytes.NewReader(data)}}, ID: input.ID{Fields: []string{"id"}},
			Read:       input.Options{Threads: 1 + random.IntN(4), ChunkBytes: 1 << (4 + random.IntN(14)), Temp: spill.New(dir)},
			TableBytes: 1 << 28,
		}}
		if coin() {
			q.Inputs[0] = input.Input{Name: filepath.Join(dir, "events")}
			if err := os.WriteFile(q.Inputs[0].Name, data, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if !q.Approx && seed%2 == 0 {
			q.TableBytes = 24 << 10
		}
		if coin() {
			q.By, q.Top = []string{"page"}, random.IntN(3)
		}
		if coin() {
			q.Per, q.Rolling = period.Day, random.IntN(4)
		}
		from := random.IntN(2) * 3
		if from > 0 {
			q.Span = period.Span{Start: dayZero.AddDate(0, 0, from).Unix(), End: period.Always.End}
		}
		if coin() {
			var list []event
			blocked := map[string]bool{}
			for range users / 2 {
				if id := idOf(random.IntN(users)); id != events[0].id {
					list, blocked[id] = append(list, event{id: id}), true
				}
			}
			q.Lists.NotIn = []input.Input{{Name: "list", Reader: bytes.NewReader(encodeEvents(list, false))}}
			events = slices.DeleteFunc(events, func(e event) bool { return blocked[e.id] })
		}
		result, err := Count(t.Context(), q)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		got := []string{fmt.Sprint(*result.Reply.Total.Events, result.Reply.Total.Uniques)}
		err = result.EachRow(t.Context(), func(r api.Row) error {
			got = append(got, fmt.Sprintln(r.Period, r.By["page"], *r.Events, r.Uniques))
			return nil
		})
		if want := model(events, q, from); err != nil || !slices.Equal(got, want) {
			t.Fatalf("seed %d: %v\n got %.500q\nwant %.500q", seed, err, strings.Join(got, ""), strings.Join(want, ""))
		}
		result.Close()
		q.Read.Temp.Close()
	}
}
