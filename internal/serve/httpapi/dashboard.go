package httpapi

import (
	"net/http"

	"github.com/uniques-dev/uniques/internal/serve/auth"
	"github.com/uniques-dev/uniques/internal/serve/dashboard"
)

const homePattern = "GET /{$}"

func (s *Server) home(c *call) error {
	needsToken := !s.Tokens.IsEmpty()
	if needsToken && s.Tokens.RolesOf(bearer(c.Request))&auth.Reader == 0 && !s.isSignedIn(c.Request) {
		dashboard.WriteSignIn(c.w, c.URL.RawQuery, false)
		return nil
	}
	return s.withinLimits(auth.Reader, c, func(c *call) error {
		views := dashboard.Dashboard{API: s.Engine, Now: s.Engine.Now, NeedsToken: needsToken}
		views.ServeHTTP(c.w, c.WithContext(c.ctx))
		return nil
	})
}

func asset(c *call) error {
	if !dashboard.ServeAsset(c.w, c.PathValue("version"), c.PathValue("file")) {
		return refusal(http.StatusNotFound, "there is no such asset")
	}
	return nil
}
