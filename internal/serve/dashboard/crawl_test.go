//go:build !race

package dashboard_test

import (
	"context"
	"encoding/csv"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/demo"
	"github.com/uniques-dev/uniques/internal/demo/simulate"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/serve/auth"
	"github.com/uniques-dev/uniques/internal/testkit"
)

// shownPage is what the browser has made of an address.
type shownPage struct {
	Status  int
	Words   string
	Queries []string // where its links lead, and its forms if they are sent as they are
}

const readPage = `({
	Status: performance.getEntriesByType("navigation")[0].responseStatus,
	Words: document.body.textContent,
	Queries: [
		...[...document.querySelectorAll("a[href]")].map(a => new URL(a.getAttribute("href"), location)).filter(to => to.origin === location.origin && to.pathname === "/").map(to => to.search.slice(1)),
		...[...document.forms].filter(form => form.method === "get").map(form => String(new URLSearchParams(new FormData(form)))),
	],
})`

// crawl follows links and forms in a browser, and expects no error. They combine without end, so it takes one of each kind.
func (s *site) crawl(b *tab, kindOf func(url.Values) string) (pages int) {
	seen := map[string]bool{}
	for queue := []url.Values{{}}; len(queue) > 0; queue = queue[1:] {
		pages++
		var page shownPage
		if query := queue[0].Encode(); queue[0].Has("download") { // a file, which the browser would only save
			response, _ := s.get(query)
			page.Status = response.StatusCode
		} else {
			b.do(chromedp.Navigate(s.Server + "/?" + query))
			page = evaluate[shownPage](b, readPage)
		}
		if page.Status != http.StatusOK || strings.Contains(page.Words, "No chart") || strings.Contains(page.Words, "cannot cover") {
			s.t.Errorf("%s: %d %.400s", queue[0].Encode(), page.Status, wordsOf(page.Words))
			continue
		}
		for _, text := range page.Queries {
			query := must(url.ParseQuery(text))
			if kind := kindOf(query); !seen[kind] {
				seen[kind], queue = true, append(queue, query)
			}
		}
	}
	b.expectQuietConsole()
	return pages
}

func TestNoButtonOfAShortKeepLeadsToAnError(t *testing.T) {
	b := newTab(t)
	for _, keep := range []api.Keep{{Hour: "2h", Day: "3d", Month: "40d"}, {Day: "30d"}, {Hour: "1h", Day: "10d", Month: "1d"}} {
		s := newSite(t, auth.Tokens{})
		settings := api.StreamSettings{Mode: api.ModeExact, By: []string{"page"}}
		s.stream("short", settings)
		for _, ago := range []int{0, 1, 2, 5, 9, 20, 35, 60} {
			s.visit("short", now.Add(-time.Duration(ago)*day), ago, 3)
		}
		settings.Keep = keep
		s.stream("short", settings)
		pages := s.crawl(b, func(q url.Values) string {
			// Of ranges, it takes those from the first of a month or a year, and one other of each length.
			if from := q.Get("from"); from != "" && !strings.HasSuffix(from, "01") {
				return fmt.Sprint(q.Get("view"), " some period ", len(from), q.Get("per"), from == q.Get("to"))
			}
			return fmt.Sprint(q["view"], q["last"], q["from"], q["per"], q["download"], q.Has("by"), q.Has("a_from"))
		})
		t.Log(pages, "pages")
		if pages < 100 {
			t.Errorf("%v: only %d pages were found", keep, pages)
		}
	}
}

// demoUsers runs the demo's simulator again, with its seed, and returns who was logged in on each of its 90 days.
func demoUsers(t *testing.T) []map[uint32]bool {
	days := make([]map[uint32]bool, 90)
	for i := range days {
		days[i] = map[uint32]bool{}
	}
	start := now.Truncate(day).Add(-89 * day).Unix()
	err := simulate.NewSite(1, 3000, time.UTC).History(t.Context(), period.Span{Start: start, End: now.Unix()}, func(_ context.Context, events []simulate.Event) error {
		for _, event := range events {
			if event.User != 0 {
				days[(event.Time-start)/period.DaySeconds][event.User] = true
			}
		}
		return nil
	})
	testkit.Must(t, err)
	return days
}

func TestTheDemo(t *testing.T) {
	s := newSite(t, auth.Tokens{})
	must(demo.Fill(t.Context(), s.engine, now))
	s.expectWords("stream=site&last=12mo", "200 So of Aug 2025 – Jul 2026, this shows")
	s.expectWords("stream=site&last=1w", "200 against 6 Jul 00:00 – 8 Jul 2026 06:59")
	s.expectTruth(demoUsers(t))

	// Each button of each view, and each range with each period.
	pages := s.crawl(newTab(t), func(q url.Values) string {
		if q.Has("download") || q.Has("where") || q.Has("id") || q.Has("from") || q.Has("by") {
			return fmt.Sprint(q["stream"], q["view"], q["download"], q.Has("by"), q.Has("a_from"), !q.Has("download") && q.Has("where"), !q.Has("download") && q.Has("id"))
		}
		return fmt.Sprint(q["stream"], q["view"], q["last"], q["per"], q.Has("a_from"))
	})
	t.Log(pages, "pages")
	if pages < 100 {
		t.Errorf("only %d pages were found", pages)
	}
}

// expectTruth holds the downloads of the last 30 days to the users of each day, of which the last is today.
func (s *site) expectTruth(days []map[uint32]bool) {
	union := func(days []map[uint32]bool) map[uint32]bool {
		all := map[uint32]bool{}
		for _, users := range days {
			maps.Copy(all, users)
		}
		return all
	}
	var lifecycle, stickiness, frequency []string
	daysOf := map[uint32]int{}
	for i := len(days) - 30; i < len(days); i++ {
		earlier := union(days[:i])
		var fresh, retained int
		for user := range days[i] {
			daysOf[user]++
			if !earlier[user] {
				fresh++
			} else if days[i-1][user] {
				retained++
			}
		}
		active, monthly := len(days[i]), len(union(days[i-29:i+1]))
		lifecycle = append(lifecycle, fmt.Sprint(active, fresh, retained, active-fresh-retained, len(days[i-1])-retained))
		stickiness = append(stickiness, fmt.Sprintf("%d %d %.4f", active, monthly, float64(active)/float64(monthly)))
	}
	var uniques [31]int
	for _, n := range daysOf {
		uniques[n]++
	}
	for n, count := range uniques {
		if count > 0 {
			frequency = append(frequency, fmt.Sprint(n, count))
		}
	}
	a, b, either := len(union(days[len(days)-60:len(days)-30])), len(daysOf), len(union(days[len(days)-60:]))
	overlap := strings.Fields(fmt.Sprint(a, b, either-b, a+b-either, either-a, either))
	for _, c := range []struct {
		view     string
		from, to int // of the columns
		want     []string
	}{{"lifecycle", 1, 6, lifecycle}, {"stickiness", 1, 4, stickiness}, {"frequency", 0, 2, frequency}, {"overlap", 2, 3, overlap}} {
		_, file := s.get("stream=users&download=csv&view=" + c.view)
		var got []string
		for _, row := range must(csv.NewReader(strings.NewReader(file)).ReadAll())[1:] {
			got = append(got, strings.Join(row[c.from:c.to], " "))
		}
		if !slices.Equal(got, c.want) {
			s.t.Errorf("%s:\n got %q\nwant %q", c.view, got, c.want)
		}
	}
}
