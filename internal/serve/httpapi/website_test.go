package httpapi

import (
	"fmt"
	"log/slog"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/serve/auth"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/eachstore"
	"github.com/uniques-dev/uniques/internal/store/storetest"
)

// newWebServer returns a server with tokens. Its clock stands still unless the test moves it.
func newWebServer(s store.Store, web WebConfig) (*Server, *atomic.Int64) {
	clock := new(atomic.Int64)
	clock.Store(time.Date(2026, 7, 15, 12, 0, 0, 0, time.UTC).Unix())
	e := engine.New(s, func() time.Time { return time.Unix(clock.Load(), 0) })
	return New(Config{Engine: e, Tokens: auth.Tokens{Admin: "a"}, Log: slog.New(slog.DiscardHandler), Web: web}), clock
}

func TestAWebsiteCanOnlyReportAndReadItsCounter(t *testing.T) {
	const blog, hit, counter = "https://blog.example", "POST /v1/streams/site/hit", "GET /v1/streams/site/counter"
	const view, settings = `{"visitor":"v1","page":"/","referer":"news.example"}`, `{"id":["user"],"by":["page","referer","plan"]`
	admin := []string{"Authorization", "Bearer a"}
	fromBlog := func(more ...string) []string {
		return append([]string{"Origin", blog, "Sec-Fetch-Site", "cross-site"}, more...)
	}
	eachstore.Run(t, func(t *testing.T, db store.Store) {
		s, clock := newWebServer(db, WebConfig{})
		expect := func(line, body string, headers []string, want string) {
			t.Helper()
			w := ask(s, line, body, headers...)
			if fmt.Sprint(w.Code) != want[:3] || !strings.Contains(w.Body.String(), strings.TrimSpace(want[3:])) {
				t.Errorf("%s %s %q: %d %s; want %s", line, body, headers, w.Code, w.Body, want)
			}
			if allowed := w.Header().Get("Access-Control-Allow-Origin"); allowed != "" && allowed != blog || w.Header().Get("Set-Cookie") != "" {
				t.Errorf("%s %q: %v", line, headers, w.Header())
			}
		}
		expect(hit, view, fromBlog(), "403 no stream")
		expect("PUT /v1/streams/site", settings+`}`, admin, "200")
		expect(hit, view, fromBlog(), "403 no stream")
		for _, web := range []string{`"origins":["*"]`, `"origins":["blog.example"]`, `"origins":["https://blog.example/a"]`, `"origins":["null"]`, `"counter":true`} {
			expect("PUT /v1/streams/site", settings+`,"web":{`+web+`}}`, admin, "422 web: ")
		}
		expect("PUT /v1/streams/other", `{"time":"page","web":{"origins":["`+blog+`"]}}`, admin, "422 different fields")
		expect("PUT /v1/streams/site", settings+`,"web":{"origins":["HTTPS://Blog.example:443/"]}}`, admin, `200 "origins":["`+blog+`"]`)
		expect(hit, view, fromBlog(), "204")
		expect("OPTIONS /v1/streams/site/hit", "", fromBlog(), "204")
		expect(counter, "", fromBlog(), "403 has counter")

		// None of these counts.
		expect(hit, view, nil, "403")
		expect(hit, view, []string{"Origin", blog + ".other.example"}, "403")
		expect(hit, `{"visitor":"v2","plan":"paid"}`, fromBlog(), "422 plan")
		expect(hit, `{"visitor":"v2","time":1}`, fromBlog(), "422 time")
		expect(hit, `{"page":"/"}`, fromBlog(), "422 visitor")
		expect(hit, `{"visitor":"v2","page":"`+strings.Repeat("a", 1025)+`"}`, fromBlog(), "422 rejected")
		expect(hit, view, fromBlog("User-Agent", "Mozilla/5.0 (compatible; Googlebot/2.1)"), "204")
		expect(hit, view, fromBlog("Sec-Purpose", "prefetch;prerender"), "204")
		expect("POST /v1/streams/site/events", `{"user":"v2"}`, fromBlog(), "403")
		expect("GET /v1/streams/site/count", "", fromBlog(), "401")

		expect("PUT /v1/streams/site", settings+`,"web":{"origins":["`+blog+`"],"counter":true}}`, admin, "200")
		expect("PUT /v1/streams/site", settings+`}`, admin, `200 "counter":true`)
		expect(hit, `{"visitor":"v2","page":"/about"}`, fromBlog(), "204")
		const totals = `200 {"page":{"events":1,"uniques":1,"exact":true},"site":{"events":2,"uniques":2,"exact":true}}`
		expect(counter+"?page=/", "", fromBlog(), totals)
		expect(counter+"?where=plan=paid", "", fromBlog(), "422")
		expect(counter, "", []string{"Origin", "https://other.example"}, "403")
		expect(hit, view, fromBlog(), "204")
		expect(counter+"?page=/", "", nil, totals)
		clock.Add(5)
		expect(counter+"?page=/", "", nil, `200 {"page":{"events":2,"uniques":1,"exact":true},"site":{"events":3,`)
		expect(counter+".svg", "", nil, "200 visitors: 2")
		expect("GET /v1/streams/site/count?by=referer&top=1", "", admin, `200 "referer":"news.example"},"events":2`)

		expect("PUT /v1/streams/site", settings+`,"web":null}`, admin, "200")
		expect(hit, view, fromBlog(), "403")
		expect(counter, "", nil, "403")
	})
}

func TestEachAddressHasItsRate(t *testing.T) {
	for trustProxy, want := range map[bool]string{false: "403 403 429 429 429 429 429 403 ", true: "403 403 429 403 403 403 429 403 "} {
		s, clock := newWebServer(storetest.NewMemory(1), WebConfig{Rate: 2, TrustProxy: trustProxy})
		got := ""
		for i, forwarded := range []string{"192.0.2.1", "192.0.2.1:80", "192.0.2.9, 192.0.2.1", "192.0.2.2", "2001:db8::1", "2001:db8::2", "2001:db8::3", "192.0.2.1"} {
			if i == 7 {
				clock.Add(60)
			}
			got += fmt.Sprint(ask(s, "GET /v1/streams/none/counter", "", "X-Forwarded-For", forwarded).Code, " ")
		}
		if got != want {
			t.Errorf("with trust in a proxy %t: %s, want %s", trustProxy, got, want)
		}
	}
}

func TestTheScriptIsSmall(t *testing.T) {
	w := httptest.NewRecorder()
	serveScript(w, nil)
	if size := w.Body.Len(); size == 0 || size >= 2000 {
		t.Errorf("it has %d bytes", size)
	}
}
