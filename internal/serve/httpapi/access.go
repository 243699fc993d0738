package httpapi

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/uniques-dev/uniques/internal/serve/auth"
)

// admit refuses a request that lacks a role, or that a web page has made on another site's behalf.
func (s *Server) admit(needs auth.Role, c *call) error {
	if s.origins.Check(c.Request) != nil {
		return refusal(http.StatusForbidden, "a web page from another origin may not make this request")
	}
	if s.Tokens.IsEmpty() {
		// A page whose own name has been pointed at loopback still sends that name.
		if !auth.IsLoopback((&url.URL{Host: c.Host}).Hostname()) {
			return refusal(http.StatusForbidden, "with no token set, the Host must be localhost or a loopback address")
		}
	}
	if needs == auth.Anyone {
		return nil
	}
	switch token, err := s.Engine.FindToken(c.ctx, bearer(c.Request)); {
	case err != nil:
		return err
	case token != nil:
		return admitLimited((*auth.Limited)(token), needs, c)
	case s.Tokens.IsEmpty():
		return nil
	}
	switch roles := s.Tokens.RolesOf(bearer(c.Request)); {
	case roles == 0:
		c.w.Header().Set("WWW-Authenticate", "Bearer")
		return refusal(http.StatusUnauthorized, "this needs "+needs.String()+", as Authorization: Bearer TOKEN, or for a command in UNIQUES_TOKEN")
	case roles&needs == 0:
		return refusal(http.StatusForbidden, "this needs "+needs.String())
	}
	return nil
}

// bearer returns a request's token, which is empty if it has none.
func bearer(r *http.Request) string {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}
