//go:build !race

package dashboard_test

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/render"
	"github.com/uniques-dev/uniques/internal/serve/auth"
	"github.com/uniques-dev/uniques/internal/serve/dashboard"
	"github.com/uniques-dev/uniques/internal/testkit"
)

var number = render.Grouped

func shown(count api.Count) string {
	if count.Exact {
		return number(count.Uniques)
	}
	return "~" + number(count.Uniques)
}

func interval(count api.Count) string {
	if count.Exact {
		return "exact"
	}
	return number(count.Low) + " to " + number(*count.High)
}

// expectOverview holds the page to the API, for a selection with a range in days and the days before it.
// If the range ends today, the changes leave that day out, since the hours of the period before are not kept.
func (s *site) expectOverview(b *tab, name string, selected api.Selection, beforeFrom, beforeTo string, groupings ...string) {
	b.t.Helper()
	count := func(q api.CountQuery, from, to, last string) api.CountReply {
		if q.Selection = selected; from+last != "" {
			q.From, q.To, q.Last = from, to, last
		}
		return must(s.Count(b.ctx, name, q))
	}
	figures := func(c api.Count) []string {
		mark := strings.TrimRight(shown(c), "0123456789,")
		return []string{shown(c), number(*c.Events), fmt.Sprintf("%s%.2f", mark, float64(*c.Events)/float64(c.Uniques))}
	}
	total, before := count(api.CountQuery{}, "", "", "").Total, count(api.CountQuery{}, beforeFrom, beforeTo, "").Total
	b.expect("#totals .value", figures(total)...)
	compared, upTo := total, make([]string, 3)
	if selected.Last != "" {
		compared = count(api.CountQuery{}, map[string]string{"7d": "2026-07-09", "30d": "2026-06-16"}[selected.Last], "yesterday", "").Total
		for i, text := range figures(compared) {
			upTo[i] = " to " + text
		}
	}
	if note := b.texts("#totals .note")[0]; !strings.HasSuffix(strings.ToLower(note), interval(total)) {
		b.t.Errorf("the note is %q, want %s", note, interval(total))
	}
	for i, change := range b.texts("#totals .change") {
		if !strings.HasSuffix(change, " from "+figures(before)[i]+upTo[i]) {
			b.t.Errorf("the change is %q, want it from %s", change, figures(before)[i])
		}
	}
	rise := 100 * float64(*compared.Events-*before.Events) / float64(*before.Events)
	b.expect("#totals .figures > :nth-child(2) b", strings.NewReplacer("+", "↑ ", "-", "↓ ").Replace(fmt.Sprintf("%+.*f%%", map[bool]int{true: 1}[rise*rise < 100], rise)))

	days := count(api.CountQuery{Per: "day"}, "", "", "").Rows
	var cells, actives []string
	for _, row := range days {
		if cells = append(cells, shown(row.Count)); slices.ContainsFunc(days, func(row api.Row) bool { return !row.Exact }) {
			cells = append(cells, interval(row.Count))
		}
		cells = append(cells, number(*row.Events))
	}
	b.expect(".periods td", cells...)
	for i, note := range b.texts(".chart .position text") {
		if !regexp.MustCompile(": " + shown(days[i].Count) + "( |$)").MatchString(note) {
			b.t.Errorf("the chart says %q, want %s", note, shown(days[i].Count))
		}
	}
	for _, n := range []int{1, 7, 30} {
		rolling := count(api.CountQuery{Per: "day", Rolling: n}, "", "", "").Rows
		actives = append(actives, shown(rolling[len(rolling)-1].Count))
	}
	b.expect("#actives .value", actives...)

	var tops []string
	for _, by := range groupings {
		for _, row := range count(api.CountQuery{By: by, Top: 10}, "", "", "").Rows {
			value := strings.NewReplacer("page", row.By["page"], "channel", row.By["channel"], "os", row.By["os"], ",", " · ").Replace(by)
			tops = append(tops, value+"|"+shown(row.Count)+"|"+number(*row.Events))
		}
	}
	b.expect(".values tbody tr", tops...)
}

// download clicks a link, and returns the file's rows.
func (b *tab) download(selector, name string) [][]string {
	b.t.Helper()
	dir := b.t.TempDir()
	must(chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: dir}))
	b.do(chromedp.Click(chromedp.CSS(selector)))
	var text []byte
	testkit.Eventually(b.t, name+" is saved", func() bool {
		text, _ = os.ReadFile(filepath.Join(dir, name))
		return len(text) > 0
	})
	return must(csv.NewReader(strings.NewReader(strings.TrimPrefix(string(text), "\ufeff"))).ReadAll())
}

// TestInChromium has parts that follow each other in one tab, as a visitor's steps would.
func TestInChromium(t *testing.T) {
	b := newTab(t)
	s := newSite(t, auth.Tokens{Read: "reading", Admin: "anything"}).fill()
	for _, part := range []struct {
		name string
		run  func(*site, *tab)
	}{
		{"sign in", signIn}, {"range and filter", changeRangeAndFilter}, {"download", download}, {"exact views", useExactViews},
		{"campaigns", showCampaigns}, {"storage", showStorage}, {"phone", fitPhone}, {"page of its own", openReport}, {"live", stayLive},
		{"made again", outliveA404}, {"sign out", signOut}, {"sign in to a file", signInToCSV},
	} {
		if !t.Run(part.name, func(t *testing.T) { b.t = t; part.run(s, b) }) {
			return
		}
	}
}

func signIn(s *site, b *tab) {
	b.do(chromedp.Navigate(s.Server + "/?last=7d"))
	b.expect("h1", "Sign in")
	b.follow(chromedp.SendKeys(chromedp.CSS("[name=token]"), "reading"+kb.Enter))
	if b.query() != "?last=7d" || evaluate[string](b, "document.cookie") != "" {
		b.t.Errorf("the address is %s, or a script can read the cookie", b.query())
	}
	s.expectOverview(b, "approx", api.Selection{Last: "7d"}, "2026-07-02", "2026-07-07", "page", "channel", "page,channel", "os")
	if n := evaluate[int](b, `performance.getEntries().reduce((sum, e) => sum + (e.transferSize ?? 0), 0)`); n == 0 || n > 200_000 {
		b.t.Errorf("the first view took %d bytes", n)
	}
}

func changeRangeAndFilter(s *site, b *tab) {
	b.click(`.ranges a[href*="last=30d"]`)
	s.expectOverview(b, "approx", api.Selection{Last: "30d"}, "2026-05-17", "2026-06-14", "page", "channel", "page,channel", "os")
	if drawn := len(b.texts("path.band, path.partial, circle.partial, #estimates")); drawn != 4 {
		b.t.Errorf("of the band, the unfinished day's line and dot, and the note on estimates, there are %d", drawn)
	}

	// By keyboard: the second id, and then a page whose name is markup.
	b.do(chromedp.Focus(chromedp.CSS(".controls > .menu summary")), chromedp.KeyEvent(kb.Enter+kb.Tab+kb.Tab))
	b.follow(chromedp.KeyEvent(kb.Enter))
	b.do(chromedp.Focus(chromedp.CSS(`.values a[title*="onerror"]`)))
	b.follow(chromedp.KeyEvent(kb.Enter))
	b.expect(".filters bdi", "page is "+pages[2])
	selected := api.Selection{ID: "device", Where: []string{"page=" + pages[2]}, Last: "30d"}
	s.expectOverview(b, "approx", selected, "2026-05-17", "2026-06-14", "page", "channel")

	b.click(`.values a[title="ads"]`)
	b.do(chromedp.Click(chromedp.CSS(".ranges summary")), chromedp.SetValue(chromedp.CSS("[name=from]"), "2026-06-11"), chromedp.SetValue(chromedp.CSS("[name=to]"), "2026-06-30"))
	b.click(".ranges button")
	b.do(chromedp.Reload()) // the address holds the view
	selected = api.Selection{ID: "device", Where: append(selected.Where, "channel=ads"), From: "2026-06-11", To: "2026-06-30"}
	s.expectOverview(b, "approx", selected, "2026-05-22", "2026-06-10", "page,channel")
	b.click(".filters a")
	b.expect(".filters bdi", "channel is ads")
	b.expect("title, main img, main script", "approx · Overview · uniques")
	b.expectQuietConsole()
}

func download(s *site, b *tab) {
	b.do(chromedp.Navigate(s.Server + "/?last=30d"))
	b.click(`.pers a[href*="per=week"]`)
	for _, c := range []struct {
		link, name string
		query      api.CountQuery
	}{{"#totals .download", "week", api.CountQuery{Per: "week"}}, {".top .download", "page", api.CountQuery{By: "page"}}} {
		c.query.Last = "30d"
		var want [][]string
		for _, row := range must(s.Count(b.ctx, "approx", c.query)).Rows {
			label := strings.Replace(row.Period+row.By["page"], "=cmd", "'=cmd", 1)
			cells := strings.Fields(fmt.Sprint(*row.Events, row.Uniques, row.Exact, row.Low, *row.High))
			if row.Period != "" {
				cells = append(cells, fmt.Sprint(row.Period == "2026-W25" || row.Period == "2026-W29"))
			}
			want = append(want, append([]string{label}, cells...))
		}
		if got := b.download(c.link, "approx-"+c.name+"-2026-06-16-2026-07-15.csv")[1:]; !slices.EqualFunc(got, want, slices.Equal) {
			b.t.Errorf("%s:\n got %q\nwant %q", c.name, got, want)
		}
	}
}

func useExactViews(s *site, b *tab) {
	b.click(`.tabs a[href*="view=retention"]`)
	var sizes, returned []string
	for _, cohort := range must(s.Cohorts(b.ctx, "exact", api.Selection{Last: "30d"}, "week")).Cohorts {
		sizes = append(sizes, number(cohort.Size))
		for _, n := range cohort.Returned {
			returned = append(returned, number(n))
		}
	}
	b.expect(".triangle th + td", sizes...)
	b.expect(".triangle td small", returned...)

	b.click(`.tabs a[href*="view=overlap"]`)
	b.follow(chromedp.SendKeys(chromedp.CSS("[name=b_where]"), "page==cmd()"), chromedp.Focus(chromedp.CSS("main button")), chromedp.KeyEvent(kb.Enter))
	both := []api.Set{
		{Stream: "exact", Selection: api.Selection{From: "2026-05-17", To: "2026-06-15"}},
		{Stream: "exact", Selection: api.Selection{Last: "30d", Where: []string{"page==cmd()"}}},
	}
	sizes = nil
	for _, set := range []api.Set{{All: both[:1], None: both[1:]}, {All: both}, {All: both[1:], None: both[:1]}, {Any: both}} {
		sizes = append(sizes, number(must(s.CountSet(b.ctx, set)).Uniques))
	}
	b.expect("#overlap .value", sizes...)

	must(s.Send(b.ctx, "exact", "", api.Event{"user": "<b>ada", "time": "2026-07-01"}))
	b.click(`.tabs a[href*="view=lookup"]`)
	b.follow(chromedp.SendKeys(chromedp.CSS("[name=value]"), "<b>ada"+kb.Enter))
	b.expect("#answer p", "Yes", "<b>ada was seen in this range.")
	b.click(`.ranges a[href*="last=7d"]`)
	b.expect("#answer p", "No", "<b>ada was not seen in this range, but was at another time.")
}

func showCampaigns(s *site, b *tab) {
	must(s.PutList(b.ctx, "blocked", strings.NewReader("1\n2\n3\n4\n5\n6\n7\n8\n9\n"), api.Upload{}))
	must(s.PutChannel(b.ctx, "sms", api.ChannelSettings{Blocklists: []string{"blocked"}}))
	for i, name := range []string{pages[1], "spring"} {
		must(s.PutCampaign(b.ctx, name, api.CampaignSettings{Channel: "sms", Audience: api.Set{Stream: "exact"}}))
		must(s.Claim(b.ctx, name, "key", api.ClaimQuery{Limit: new(300 + 200*i)}))
	}
	b.click(`.tabs a[href*="view=campaigns"]`)
	var funnels, progress []string
	for _, name := range []string{pages[1], "spring"} {
		r := must(s.Reach(b.ctx, name))
		funnels = append(funnels, number(r.Audience), "−"+number(r.Claimed), "−"+number(r.Blocked), "−"+number(r.Capped), number(r.Reachable))
		progress = append(progress, strings.Replace(fmt.Sprintf("%.1f%%", 100*float64(r.Claimed)/float64(r.Claimed+r.Reachable)), ".0", "", 1))
	}
	b.expect(".campaign h2", pages[1]+" on sms", "spring on sms")
	b.expect(".funnel th + td", funnels...)
	b.expect(".progress b", progress...)
}

func showStorage(s *site, b *tab) {
	b.click(`.tabs a[href*="view=storage"]`)
	var cells []string
	for _, name := range []string{"approx", "exact"} {
		for _, part := range must(s.Stream(b.ctx, name)).Storage {
			cells = append(cells, number(part.Cells))
		}
	}
	b.expect(".storage tbody td:nth-child(5)", cells...)
}

func fitPhone(s *site, b *tab) {
	b.do(chromedp.EmulateViewport(360, 740))
	for _, view := range []string{"", "by=page", "where=page%3D" + strings.Repeat("long", 50), "view=lifecycle", "view=overlap", "view=lookup", "view=campaigns", "view=storage", "view=retention&per=day"} {
		b.do(chromedp.Navigate(s.Server + "/?stream=exact&" + view))
		if width := evaluate[int](b, "document.documentElement.scrollWidth"); width > 360 {
			b.t.Errorf("%q is %d pixels wide", view, width)
		}
		const allOnScreen = `document.querySelector(".triangle")?.parentElement.scrollTo(9999, 0),
			[...document.querySelectorAll(".triangle tbody th, .storage td:last-child, .parts td")].map(e => e.getBoundingClientRect()).every(r => r.left >= 0 && r.right <= 360)`
		if !evaluate[bool](b, allOnScreen) {
			b.t.Errorf("%q has sizes or labels off the screen", view)
		}
	}
	b.do(chromedp.ResetViewport())
}

func openReport(s *site, b *tab) {
	reply := must(s.Count(b.ctx, "approx", api.CountQuery{Per: "month", By: "page", Top: 4}))
	own := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if err := dashboard.WritePage(w, pages[1], render.CountOf(reply, true, []string{"page"})); err != nil {
			panic(err)
		}
	}))
	defer own.Close()
	b.do(chromedp.Navigate(own.URL))
	b.expect("title, img, script", pages[1])
	var values []string
	for _, row := range reply.Rows {
		values = append(values, row.By["page"], shown(row.Count))
	}
	b.expect("td.words, td.words + td", values...)
	if notes := strings.Join(b.texts(".chart text"), " "); !strings.Contains(notes, pages[1]) || evaluate[string](b, "getComputedStyle(document.body).maxWidth") == "none" {
		b.t.Errorf("the styles were refused, or the chart lacks %s: %s", pages[1], notes)
	}
	b.expectQuietConsole()
}

func stayLive(s *site, b *tab) {
	b.do(chromedp.Navigate(s.Server+"/"), chromedp.Click(chromedp.CSS(".chart-foot summary")))
	const isLive = `document.querySelector(".live").checkVisibility() && offline.hidden`
	b.waitUntil(isLive)
	b.expectQuietConsole()
	old := b.texts("#totals .value")

	s.isDying.Store(true)
	start := time.Now()
	b.waitUntil(`offline.checkVisibility() && !document.querySelector(".live").checkVisibility()`)
	if waited := time.Since(start); waited > 45*time.Second {
		b.t.Errorf("after one slow reply, the page took %v to notice that the server had gone", waited)
	}
	b.expect("#offline", "The server cannot be reached. These numbers are from 15 Jul 14:30:00 Asia/Shanghai, and are not live. Trying again…")

	s.isGone.Store(false)
	events := must(s.Count(b.ctx, "approx", api.CountQuery{Selection: api.Selection{Last: "30d"}})).Total.Events
	must(s.Send(b.ctx, "approx", "", api.Event{"user": "new", "page": "/", "channel": "radio", "os": "linux"}))
	b.waitUntil(isLive + fmt.Sprintf(` && totals.querySelectorAll(".value")[1].textContent == %q && document.body.textContent.includes("radio")`, number(*events+1)))
	if old[1] != number(*events) || !evaluate[bool](b, `document.activeElement.parentElement.open === true`) {
		b.t.Errorf("it had %s events, or the refresh took the focus or closed the table", old[1])
	}
	s.expectOverview(b, "approx", api.Selection{Last: "30d"}, "2026-05-17", "2026-06-14", "page", "channel", "page,channel", "os")
	b.expectQuietConsole("net::ERR_")
}

func outliveA404(s *site, b *tab) {
	b.do(chromedp.Navigate(s.Server + "/?view=campaigns&campaign=spring"))
	testkit.Must(b.t, s.DeleteCampaign(b.ctx, "spring"))
	b.waitUntil(`document.getElementById("message") != null`)
	must(s.PutCampaign(b.ctx, "spring", api.CampaignSettings{Channel: "sms", Audience: api.Set{Stream: "exact"}}))
	b.waitUntil(`document.querySelector(".funnel") != null && document.querySelector(".live").checkVisibility()`)
}

// signOut does so on Storage, which like any costly page only checks on the server between its refreshes.
func signOut(s *site, b *tab) {
	b.do(chromedp.Navigate(s.Server + "/?view=storage"))
	s.isGone.Store(true)
	b.waitUntil(`offline.checkVisibility()`)
	s.isGone.Store(false)
	b.waitUntil(`offline.hidden`)
	b.waitUntil(`fetch("sign-out", {method: "POST"}) != null`) // as another tab would
	b.waitUntil(`document.querySelector(".sign-in") != null`)
	b.expect("h1, table", "Sign in")
	b.follow(chromedp.SendKeys(chromedp.CSS("[name=token]"), "wrong"+kb.Enter))
	b.expect("#message", "That is not this server's read token.")
	b.expectQuietConsole("net::ERR_", "401", "404")
}

func signInToCSV(s *site, b *tab) {
	b.do(chromedp.Navigate(s.Server+"/?last=7d&where=os%3Dlinux&download=csv"), chromedp.SendKeys(chromedp.CSS("[name=token]"), "reading"))
	if rows := b.download(".sign-in button", "approx-day-2026-07-09-2026-07-15-os-linux.csv"); len(rows) != 8 {
		b.t.Errorf("the file has %q", rows)
	}
	b.expect(".filters bdi", "os is linux")
	b.click("header button")
	b.expect("h1", "Sign in")
}
