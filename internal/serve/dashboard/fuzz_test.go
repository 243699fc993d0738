package dashboard_test

import (
	"html"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/serve/dashboard"
	"github.com/uniques-dev/uniques/internal/store/storetest"
)

var (
	link    = regexp.MustCompile(`<a [^>]*href="([^"]*)"`)
	ownLink = regexp.MustCompile(`^(\./(\?.*)?|#\w+)$`)
)

// Any address gets a whole page or a download, and never a server's error. Its text stays text, and its links stay on the dashboard.
func FuzzAddress(f *testing.F) {
	const markup = `"'><probe>`
	clock := func() time.Time { return now }
	server := engine.New(storetest.NewMemory(1), clock)
	for name, mode := range map[string]string{"a": api.ModeApprox, "e": api.ModeExact} {
		must(server.PutStream(f.Context(), name, api.StreamSettings{Mode: mode, By: []string{"page", "page,os"}, TZ: "America/Santiago"}))
		must(server.Send(f.Context(), name, "", api.Event{"id": "1", "page": markup}, api.Event{"id": "2", "page": "/", "os": "x", "time": "2026-05-01T10:00:00Z"}))
	}
	dashboard := &dashboard.Dashboard{API: server, Now: clock}
	for _, seed := range []string{
		"last=all&per=week&where=page%3D/", "from=2026-06&to=2026-W30&by=page", "last=24h&id=id&download=csv", "to=2026-07-14T10&where=page%3D!",
		"stream=e&view=retention&per=day&last=7d", "stream=e&view=overlap&a_from=today&b_where=os%3D!", "stream=e&view=lookup&value=!&!=!", "view=storage",
		"view=campaigns&campaign=!", "stream=!", "from=0000-01&to=9999-12", "stream=e&view=overlap&to=0001-01-01", "stream=e&view=retention&from=9999-12-31",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, query string) {
		request, response := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil), httptest.NewRecorder()
		request.URL.RawQuery = strings.ReplaceAll(query, "!", url.QueryEscape(markup))
		dashboard.ServeHTTP(response, request)
		page := response.Body.String()
		if strings.HasPrefix(response.Header().Get("Content-Type"), "text/csv") && strings.Contains(page, "events,uniques,exact,low,high\n") {
			return
		}
		if response.Code >= 500 || !strings.HasSuffix(page, "</html>\n") || strings.Contains(page, "<probe") || (response.Code != http.StatusOK) != strings.Contains(page, `id="message"`) {
			t.Fatalf("%d: %.1000s", response.Code, wordsOf(page))
		}
		for _, found := range link.FindAllStringSubmatch(page, -1) {
			if !ownLink.MatchString(html.UnescapeString(found[1])) {
				t.Errorf("a link leads to %s", found[1])
			}
		}
	})
}
