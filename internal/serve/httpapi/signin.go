package httpapi

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/internal/serve/auth"
	"github.com/uniques-dev/uniques/internal/serve/dashboard"
)

// The cookie opens the dashboard, which only reads. No route of the API looks at it.
const (
	cookieName = "uniques"
	cookieLife = 7 * 24 * time.Hour
)

func (s *Server) isSignedIn(r *http.Request) bool {
	return slices.ContainsFunc(r.CookiesNamed(cookieName), func(cookie *http.Cookie) bool { return s.Tokens.AcceptsPass(cookie.Value, s.Engine.Now()) })
}

func (s *Server) signIn(c *call) error {
	const maxFormBytes = 256 << 10
	c.Body = http.MaxBytesReader(c.w, c.Body, maxFormBytes)
	token, view := strings.TrimSpace(c.PostFormValue("token")), c.PostFormValue("view")
	if s.Tokens.RolesOf(token)&auth.Reader == 0 {
		s.Log.Info("sign-in refused")
		dashboard.WriteSignIn(c.w, view, true)
		return nil
	}
	query, _ := url.ParseQuery(view) // what can be read of it will do
	setCookieAndReturn(c, auth.Pass(token, s.Engine.Now().Add(cookieLife).Unix()), int(cookieLife.Seconds()), query)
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
