package httpapi

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/internal/serve/auth"
	"github.com/uniques-dev/uniques/internal/serve/dashboard"
)

// The cookie opens the dashboard, which only reads. No route of the API looks at it.
const (
	cookiePrefix = "uniques"
	cookieLife   = 7 * 24 * time.Hour
)

// cookieName differs from token to token. A browser shares a host's cookies among all its ports, so
// with one name, signing in to a second server there would sign out of the first.
func cookieName(token string) string {
	_, signature, _ := strings.Cut(auth.Pass(token, 0), ".")
	return cookiePrefix + "-" + signature[:8]
}

// ownCookies returns those of a request's cookies that open this server's dashboard.
func (s *Server) ownCookies(r *http.Request) []*http.Cookie {
	return slices.DeleteFunc(r.Cookies(), func(cookie *http.Cookie) bool {
		return !strings.HasPrefix(cookie.Name, cookiePrefix) || !s.Tokens.AcceptsPass(cookie.Value, s.Engine.Now())
	})
}

func (s *Server) isSignedIn(r *http.Request) bool { return len(s.ownCookies(r)) > 0 }

func (s *Server) signIn(c *call) error {
	const maxFormBytes = 256 << 10
	c.Body = http.MaxBytesReader(c.w, c.Body, maxFormBytes)
	token, view := strings.TrimSpace(c.PostFormValue("token")), c.PostFormValue("view")
	if s.Tokens.RolesOf(token)&auth.Reader == 0 {
		s.Log.Info("sign-in refused")
		dashboard.WriteSignIn(c.w, view, true)
		return nil
	}
	setCookie(c, cookieName(token), auth.Pass(token, s.Engine.Now().Add(cookieLife).Unix()), int(cookieLife.Seconds()))
	return redirect(c, dashboard.LinkAfterSignIn(view))
}

func (s *Server) signOut(c *call) error {
	for _, cookie := range s.ownCookies(c.Request) {
		setCookie(c, cookie.Name, "", -1)
	}
	return toHome(c)
}

// setCookie uses Lax, so that a link to a view works from mail or chat. With no
// Path, the cookie is for the folder that the browser sees, which under a proxy may not be /.
func setCookie(c *call, name, value string, seconds int) {
	http.SetCookie(c.w, &http.Cookie{Name: name, Value: value, MaxAge: seconds, HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: dashboard.IsHTTPS(c.Request)})
}

func toHome(c *call) error { return redirect(c, "./") }

// redirect leaves a link relative, which http.Redirect would not, so that it works under a proxy's path.
func redirect(c *call, link string) error {
	c.w.Header().Set("Location", link)
	c.w.WriteHeader(http.StatusSeeOther)
	return nil
}
