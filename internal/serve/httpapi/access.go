package httpapi

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// Tokens are the secrets that callers may show. An empty one is not set.
type Tokens struct{ Read, Write, Admin string }

func (t Tokens) isEmpty() bool { return t == Tokens{} }

// role is a bit for each token that a route takes. The admin token has them all.
type role uint8

const (
	anyone role = 0
	reader role = 1 << iota
	writer
	admin
)

// rolesOf compares hashes, so that the time tells nothing of a token, not even its length.
func (t Tokens) rolesOf(token string) (roles role) {
	given := sha256.Sum256([]byte(token))
	for _, known := range [...]struct {
		token string
		roles role
	}{{t.Read, reader}, {t.Write, writer}, {t.Admin, reader | writer | admin}} {
		hash := sha256.Sum256([]byte(known.token))
		if subtle.ConstantTimeCompare(given[:], hash[:]) == 1 && known.token != "" {
			roles |= known.roles
		}
	}
	return roles
}

func (r role) String() string {
	switch r {
	case anyone:
		return "no token"
	case reader:
		return "the read or admin token"
	case writer:
		return "the write or admin token"
	case admin:
		return "the admin token"
	}
	return "any token"
}

func (s *Server) admit(needs role, c *call) error {
	if s.origins.Check(c.Request) != nil {
		return refusal(http.StatusForbidden, "a web page from another origin may not make this request")
	}
	if s.Tokens.isEmpty() {
		// A page whose own name has been pointed at loopback still sends that name.
		if !isLoopback((&url.URL{Host: c.Host}).Hostname()) {
			return refusal(http.StatusForbidden, "with no token set, the Host must be localhost or a loopback address")
		}
		return nil
	}
	if needs == anyone {
		return nil
	}
	switch roles := s.Tokens.rolesOf(bearer(c.Request)); {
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

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback() || strings.EqualFold(host, "localhost")
}
