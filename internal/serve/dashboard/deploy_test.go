package dashboard_test

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/serve/auth"
	"github.com/uniques-dev/uniques/internal/store/eachstore"
	"github.com/uniques-dev/uniques/internal/store/redisstore"
	"github.com/uniques-dev/uniques/internal/testkit"
)

func read(response *http.Response, err error) string {
	defer func() { _ = must(response, err).Body.Close() }() // all has been read
	return string(must(io.ReadAll(must(response, err).Body)))
}

func TestOverHTTPSUnderAProxysPath(t *testing.T) {
	s := newSite(t, auth.Tokens{Read: "reading"})
	inner := http.StripPrefix("/stats", s.handler)
	proxy := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Header.Set("X-Forwarded-Prefix", "/stats")
		inner.ServeHTTP(w, r)
	}))
	defer proxy.Close()
	browser, home := proxy.Client(), proxy.URL+"/stats/"
	browser.Jar = must(cookiejar.New(nil))

	if page := read(browser.Get(home + "sign-in")); !strings.Contains(page, `name="token"`) {
		t.Errorf("GET sign-in shows %s", page)
	}
	page := read(browser.PostForm(home+"sign-in", url.Values{"token": {"reading"}}))
	if !strings.Contains(wordsOf(page), `src="`+home+`uq.js"`) {
		t.Errorf("once signed in: %s", wordsOf(page))
	}
	for _, link := range regexp.MustCompile(`<(?:a|link|script|img) [^>]*(?:href|src)="([^"]*)"`).FindAllStringSubmatch(page, -1) {
		response := must(browser.Get(must(must(url.Parse(home)).Parse(link[1])).String()))
		if body := read(response, nil); response.StatusCode != http.StatusOK || strings.Contains(body, `name="token"`) {
			t.Errorf("%s: %d", link[1], response.StatusCode)
		}
	}
	if outside := browser.Jar.Cookies(must(url.Parse(proxy.URL + "/other/"))); len(outside) > 0 {
		t.Error("the cookie is also sent outside the path")
	}
	if page := read(browser.PostForm(home+"sign-out", nil)); !strings.Contains(page, `name="token"`) {
		t.Error("it is still signed in")
	}
}

func TestTwoServersOnOneHostKeepTheirOwnCookies(t *testing.T) {
	a, b := newSite(t, auth.Tokens{Read: "for a"}), newSite(t, auth.Tokens{Read: "for b"})
	browser := &http.Client{Jar: must(cookiejar.New(nil))}
	isIn := func(s *site) bool { return !strings.Contains(read(browser.Get(s.Server)), `name="token"`) }
	read(browser.PostForm(a.Server+"/sign-in", url.Values{"token": {"for a"}}))
	read(browser.PostForm(b.Server+"/sign-in", url.Values{"token": {"for b"}}))
	if !isIn(a) || !isIn(b) {
		t.Error("signing in to one signed out of the other")
	}
	read(browser.PostForm(b.Server+"/sign-out", nil))
	if !isIn(a) || isIn(b) {
		t.Error("signing out did not leave just the other")
	}
}

// A page's script keeps its old numbers, and says so, on any status from 500.
func TestARedisThatFailsBetweenRefreshes(t *testing.T) {
	redis := testkit.StartRedis(t)
	s := newSiteOn(t, eachstore.Redis(t, "redis://"+redis.Address, redisstore.Options{Shards: 2}), auth.Tokens{})
	s.stream("site", api.StreamSettings{Mode: api.ModeExact}, api.Event{"id": "1"})
	s.expectWords("", "200 Uniques 1 Exact")

	testkit.Must(t, redis.Do("ACL", "SETUSER", "default", "-@read", "-@scripting").Err())
	for _, query := range []string{"", "check", "view=storage", "view=lifecycle&download=csv"} {
		if response, page := s.get(query); response.StatusCode < 500 || strings.Contains(page, "data-live") || strings.Contains(page, `class="value"`) {
			t.Errorf("%q: %d %s", query, response.StatusCode, wordsOf(page))
		}
	}
	testkit.Must(t, redis.Do("ACL", "SETUSER", "default", "+@all").Err())
	s.expectWords("", "200 Uniques 1 Exact")
	if response, _ := s.get("check"); response.StatusCode != http.StatusNoContent {
		t.Errorf("the check gives %d", response.StatusCode)
	}
}
