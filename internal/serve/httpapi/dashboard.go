package httpapi

import (
	"cmp"
	"net/http"

	"github.com/uniques-dev/uniques/internal/serve/dashboard"
)

const homePath = "/{$}"

func (s *Server) dashboardRoutes() []route {
	return []route{
		{http.MethodGet, homePath, anyone, "home", "Show the dashboard, or where tokens are set a form to sign in to it", nil, nil, serves(s.home)},
		{http.MethodGet, "/assets/{version}/{file}", anyone, "asset", "Show the dashboard's styles, script or icon", nil, nil, endpoint{handle: asset, status: http.StatusOK}},
		{http.MethodPost, "/sign-in", anyone, "signIn", "Trade a token, sent in a form, for a cookie that opens the dashboard", nil, nil, endpoint{handle: s.signIn, status: http.StatusSeeOther}},
		{http.MethodPost, "/sign-out", anyone, "signOut", "Drop the dashboard's cookie", nil, nil, endpoint{handle: signOut, status: http.StatusSeeOther}},
	}
}

func (s *Server) home(w http.ResponseWriter, r *http.Request) {
	if !s.Tokens.isEmpty() && s.Tokens.rolesOf(bearer(r))&reader == 0 && !s.isSignedIn(r) {
		dashboard.WriteSignIn(w, r.URL.RawQuery, false)
		return
	}
	server := s.Client()
	server.Token = cmp.Or(s.Tokens.Read, s.Tokens.Admin)
	(&dashboard.Dashboard{API: server, Now: s.Now, NeedsToken: !s.Tokens.isEmpty()}).ServeHTTP(w, r)
}

func asset(c *call) error {
	if !dashboard.ServeAsset(c.w, c.PathValue("version"), c.PathValue("file")) {
		return refusal(http.StatusNotFound, "there is no such asset")
	}
	return nil
}
