//go:build !race

package dashboard_test

import (
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/serve/auth"
	"github.com/uniques-dev/uniques/internal/serve/httpapi"
	"github.com/uniques-dev/uniques/internal/store/storetest"
	"github.com/uniques-dev/uniques/internal/testkit"
)

// The example page is served from one origin, and the line that it has pasted in reports to another.
func TestThePastedLineCountsAWebsite(t *testing.T) {
	b, start := newTab(t), time.Now()
	// The clock is so fast that no counter is old.
	e := engine.New(storetest.NewMemory(1), func() time.Time { return start.Add(10_000 * time.Since(start)) })
	routes := httpapi.New(httpapi.Config{Engine: e, Tokens: auth.Tokens{Admin: "a"}, Log: slog.New(slog.DiscardHandler)})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("User-Agent", strings.ReplaceAll(r.UserAgent(), "Headless", "")) // or it would be a bot
		routes.ServeHTTP(w, r)
	}))
	defer server.Close()
	example, err := os.ReadFile(filepath.Join(testkit.Root(), "examples", "website", "index.html"))
	testkit.Must(t, err)
	browserSettings := map[string]string{
		"/private": `Object.defineProperty(navigator, "globalPrivacyControl", {value: true})`,
		"/blocked": `Object.defineProperty(window, "localStorage", {get() { throw new DOMException("denied", "SecurityError") }})`,
	}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		edit := strings.NewReplacer("http://127.0.0.1:8647", server.URL, "<title>", "<script>"+browserSettings[r.URL.Path]+"</script><title>")
		_, _ = io.WriteString(w, edit.Replace(string(example))) // the test fails if this does
	}))
	defer site.Close()
	_, err = e.PutStream(t.Context(), "site", api.StreamSettings{By: []string{"page"}, Web: &api.Web{Origins: []string{site.URL}, Counter: true}})
	testkit.Must(t, err)

	// shows takes the page's visitors and views, and then the site's.
	shows := func(figures string) {
		t.Helper()
		b.waitUntil(`document.querySelector("[data-uniques]").textContent != "…"`)
		b.expect("[data-uniques]", strings.Fields(figures)...)
		evaluate[string](b, `document.querySelector("[data-uniques]").textContent = "…"`)
	}
	b.follow(chromedp.Navigate(site.URL + "/private"))
	shows("0 0 0 0")
	if stored := evaluate[int](b, "localStorage.length"); stored != 0 {
		t.Errorf("under Global Privacy Control it stored %d items", stored)
	}
	b.follow(chromedp.Navigate(site.URL + "/"))
	shows("1 1 1 1")
	b.follow(chromedp.Navigate(site.URL + "/?again"))
	shows("1 2 1 2")
	evaluate[bool](b, `history.replaceState(null, "", "?same"), history.pushState(null, "", "/next"), true`)
	shows("1 1 1 3")
	evaluate[bool](b, `history.back(), true`)
	shows("1 3 1 4")
	evaluate[bool](b, `document.querySelector("a:last-child").click(), true`)
	shows("1 1 1 5")
	b.follow(chromedp.Navigate(site.URL + "/blocked"))
	shows("1 1 2 6")

	reply, err := e.Count(t.Context(), "site", api.CountQuery{By: "page"})
	var pages []string
	for _, row := range reply.Rows {
		pages = append(pages, row.By["page"])
	}
	if cookies := evaluate[string](b, "document.cookie"); err != nil || cookies != "" || fmt.Sprint(pages) != "[/ /#/about /blocked /next]" {
		t.Errorf("pages %v, cookies %q, %v", pages, cookies, err)
	}
	b.expectQuietConsole()
}
