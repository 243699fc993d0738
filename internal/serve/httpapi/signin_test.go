package httpapi

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/internal/serve/auth"
	"github.com/uniques-dev/uniques/internal/store/storetest"
)

func TestSignIn(t *testing.T) {
	s := newServer(t, storetest.NewMemory(1), auth.Tokens{Read: "secret-r", Write: "secret-w", Admin: "secret-a"}, io.Discard)
	signIn := func(token, view string, headers ...string) *http.Response {
		form := url.Values{"token": {token}, "view": {view}}.Encode()
		return ask(s, "POST /sign-in", form, append(headers, "Content-Type", "application/x-www-form-urlencoded")...).Result()
	}
	opens := func(headers ...string) bool {
		return !strings.Contains(ask(s, "GET /?token=secret-r", "", headers...).Body.String(), `name="token"`)
	}
	for _, token := range []string{"", "secret-", "secret-w"} {
		if reply := signIn(token, ""); reply.StatusCode != http.StatusUnauthorized || len(reply.Cookies()) > 0 || opens("Authorization", "Bearer "+token) {
			t.Errorf("%q: %d %v", token, reply.StatusCode, reply.Cookies())
		}
	}
	if reply := signIn("secret-r", "", "Sec-Fetch-Site", "cross-site"); reply.StatusCode != http.StatusForbidden {
		t.Errorf("from another origin: %d", reply.StatusCode)
	}
	if to := signIn("secret-r", "//other.example/\r\n").Header.Get("Location"); to != "./?%2F%2Fother.example%2F%0D%0A=" {
		t.Errorf("it returns to %q", to)
	}
	if !signIn("secret-r", "", "X-Forwarded-Proto", "https").Cookies()[0].Secure {
		t.Error("the cookie is not Secure over HTTPS")
	}
	far := time.Now().Add(time.Hour).Unix()
	if opens() || opens("Cookie", "uniques="+auth.Pass("secret-w", far)) || opens("Cookie", "uniques="+auth.Pass("", far)) || !opens("Authorization", "Bearer secret-r") {
		t.Error("the dashboard opens for the wrong callers")
	}

	for _, token := range []string{"secret-r", "secret-a"} {
		reply := signIn(token, "last=7d")
		cookie := reply.Cookies()[0]
		sent := cookie.Name + "=" + cookie.Value
		if !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || strings.Contains(sent, "secret") || reply.Header.Get("Location") != "./?last=7d" || !opens("Cookie", sent) {
			t.Errorf("%s: %v", token, reply.Header)
		}
		for _, r := range s.routes() {
			if code := ask(s, r.pattern, "{}", "Cookie", sent, "Authorization", "Bearer "+cookie.Value).Code; r.role != auth.Anyone && code != http.StatusUnauthorized {
				t.Errorf("the cookie of %s got %d from %s", token, code, r.id)
			}
		}
		if opens("Cookie", strings.Replace(sent, "=", "=9", 1)) {
			t.Error("a cookie's end could be moved")
		}
		tokens := s.Tokens
		if s.Tokens = (auth.Tokens{Read: "new", Write: "secret-w"}); opens("Cookie", sent) || opens("Cookie", "uniques="+auth.Pass("", far)) {
			t.Error("a cookie outlived its token")
		}
		s.Tokens, s.Engine.Now = tokens, func() time.Time { return time.Now().Add(cookieLife) }
		if opens("Cookie", sent) {
			t.Error("a cookie outlived its end")
		}
		s.Engine.Now = time.Now
	}
}
