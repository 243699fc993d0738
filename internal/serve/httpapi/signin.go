package httpapi

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/internal/serve/dashboard"
)

// The cookie opens the dashboard, which only reads. No route of the API looks at it.
const (
	cookieName = "uniques"
	cookieLife = 7 * 24 * time.Hour
)

// pass is a cookie's value: when it ends, signed with the token that was typed. So it does
// not hold the token, every server with that token takes it, and changing the token ends it.
func pass(token string, end int64) string {
	mac := hmac.New(sha256.New, []byte(token))
	fmt.Fprint(mac, "uniques dashboard until ", end)
	return fmt.Sprintf("%d.%x", end, mac.Sum(nil))
}

func (s *Server) isSignedIn(r *http.Request) bool {
	return slices.ContainsFunc(r.CookiesNamed(cookieName), func(cookie *http.Cookie) bool {
		digits, _, _ := strings.Cut(cookie.Value, ".")
		end, err := strconv.ParseInt(digits, 10, 64)
		return err == nil && s.Now().Unix() < end && slices.ContainsFunc([]string{s.Tokens.Read, s.Tokens.Admin}, func(token string) bool {
			return token != "" && hmac.Equal([]byte(cookie.Value), []byte(pass(token, end)))
		})
	})
}

func (s *Server) signIn(c *call) error {
	const maxFormBytes = 256 << 10
	c.Body = http.MaxBytesReader(c.w, c.Body, maxFormBytes)
	token, view := strings.TrimSpace(c.PostFormValue("token")), c.PostFormValue("view")
	if s.Tokens.rolesOf(token)&reader == 0 {
		s.Log.Info("sign-in refused")
		dashboard.WriteSignIn(c.w, view, true)
		return nil
	}
	query, _ := url.ParseQuery(view) // what can be read of it will do
	setCookieAndReturn(c, pass(token, s.Now().Add(cookieLife).Unix()), int(cookieLife.Seconds()), query)
	return nil
}

func signOut(c *call) error {
	setCookieAndReturn(c, "", -1, nil)
	return nil
}

// setCookieAndReturn uses Lax, so that a link to a view works from mail or chat. With no
// Path, the cookie is for the folder that the browser sees, which under a proxy may not be /.
func setCookieAndReturn(c *call, value string, seconds int, view url.Values) {
	http.SetCookie(c.w, &http.Cookie{Name: cookieName, Value: value, MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: dashboard.IsHTTPS(c.Request)})
	c.w.Header().Set("Location", strings.TrimSuffix("./?"+view.Encode(), "?"))
	c.w.WriteHeader(http.StatusSeeOther)
}
