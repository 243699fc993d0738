package httpapi

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"io"
	"net/http"
	"reflect"
	"strconv"
	"strings"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/stream"
	"github.com/uniques-dev/uniques/internal/render"
	"github.com/uniques-dev/uniques/internal/serve/auth"
	"github.com/uniques-dev/uniques/internal/serve/urlquery"
)

// This file has the routes that a website's pages call with no token. A stream's setting web says which sites may.

// DefaultWebRate lets many people share an address, as in an office. A view takes two requests where it shows a counter.
const DefaultWebRate = 600

const (
	hitPath     = "/v1/streams/{name}/hit"
	maxHitBytes = 16 << 10
)

// WebConfig limits the routes that need no token.
type WebConfig struct {
	Rate       int  // requests a minute from one address; 0 is DefaultWebRate
	TrustProxy bool // take the address from X-Forwarded-For
}

//go:embed uq.js
var pageScript string

func serveScript(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
	w.Header().Set("Cache-Control", "public, max-age=3600")
	w.Header().Set("Access-Control-Allow-Origin", "*")
	w.Header().Set("Cross-Origin-Resource-Policy", "cross-origin")
	_, _ = io.WriteString(w, pageScript) // it fails only if the caller has gone
}

// openToWebsites lets other origins post hits, and answers the question that a browser asks before it posts JSON.
func (s *Server) openToWebsites() {
	s.origins.AddInsecureBypassPattern("POST " + hitPath)
	s.mux.Handle("OPTIONS "+hitPath, s.handler(route{pattern: "OPTIONS " + hitPath, endpoint: endpoint{status: http.StatusNoContent, handle: func(c *call) error {
		return s.fromWebsite(c, auth.Reader, true, func(c *call) error {
			c.w.Header().Set("Access-Control-Allow-Headers", "Content-Type")
			c.w.Header().Set("Access-Control-Max-Age", "86400")
			c.w.WriteHeader(http.StatusNoContent)
			return nil
		})
	}}}))
}

// fromWebsite runs a handler within the limits of the caller's address and of a role, if the stream is open to the
// request's origin. A browser names none when it fetches an image.
func (s *Server) fromWebsite(c *call, role auth.Role, needsOrigin bool, handle func(c *call) error) error {
	now := s.Engine.Now()
	if !s.webRates.allows(addressOf(c.Request, s.Web.TrustProxy), cmp.Or(s.Web.Rate, DefaultWebRate), now) {
		c.w.Header().Set("Retry-After", strconv.Itoa(60-now.Second()))
		return refusal(http.StatusTooManyRequests, "this address has made too many requests in this minute")
	}
	return s.withinLimits(role, c, func(c *call) error {
		c.w.Header().Set("Vary", "Origin")
		if origin := c.Header.Get("Origin"); origin != "" || needsOrigin {
			if err := s.Engine.CheckOrigin(c.ctx, c.name(), origin); err != nil {
				return err
			}
			c.w.Header().Set("Access-Control-Allow-Origin", origin)
		}
		return handle(c)
	})
}

func (s *Server) hitEndpoint() endpoint {
	return takes[api.Hit](endpoint{status: http.StatusNoContent, handle: func(c *call) error { return s.fromWebsite(c, auth.Writer, true, s.hit) }})
}

func (s *Server) hit(c *call) error {
	hit, _, err := decode[api.Hit](c, maxHitBytes)
	if err == nil && !isPrefetch(c.Header) && !s.bots.IsBot(c.UserAgent()) {
		err = s.Engine.HitRaw(c.ctx, c.name(), hit)
	}
	if err == nil {
		c.w.WriteHeader(http.StatusNoContent)
	}
	return err
}

// isPrefetch reports whether a browser is loading a page that nobody has asked to see yet.
func isPrefetch(header http.Header) bool {
	for _, name := range [...]string{"Sec-Purpose", "Purpose", "X-Purpose", "X-Moz"} {
		if purpose := header.Get(name); strings.Contains(purpose, "prefetch") || purpose == "preview" {
			return true
		}
	}
	return false
}

// counterEndpoint has write turn a stream's counter into the reply.
func (s *Server) counterEndpoint(reply reflect.Type, write func(w http.ResponseWriter, counter api.Counter)) endpoint {
	handle := func(c *call) error {
		counter, err := s.Engine.Counter(c.ctx, c.name(), c.query.Get("page"))
		if err == nil {
			c.w.Header().Set("Cache-Control", "public, max-age="+strconv.Itoa(stream.CounterSeconds))
			write(c.w, counter)
		}
		return err
	}
	return endpoint{
		reply: reply, parameters: urlquery.Parameters(reflect.TypeFor[api.CounterQuery]()),
		handle: func(c *call) error { return s.fromWebsite(c, auth.Reader, false, handle) },
	}
}

func (s *Server) counter() endpoint {
	return s.counterEndpoint(reflect.TypeFor[api.Counter](), func(w http.ResponseWriter, counter api.Counter) {
		writeJSON(w, "application/json", http.StatusOK, counter)
	})
}

func (s *Server) badge() endpoint {
	return s.counterEndpoint(nil, func(w http.ResponseWriter, counter api.Counter) {
		w.Header().Set("Content-Type", "image/svg+xml")
		w.Header().Set("Cross-Origin-Resource-Policy", "cross-origin")
		_ = render.Badge(w, counter) // it fails only if the caller has gone
	})
}

// putStream tells "web":null, which closes a stream, from a web that is left out, which changes nothing.
func (s *Server) putStream(c *call) (api.StreamSettings, error) {
	settings, receipt, err := decode[api.StreamSettings](c, maxJSONBytes)
	if err != nil {
		return settings, err
	}
	var given struct{ Web json.RawMessage }
	_ = json.Unmarshal(receipt.Body, &given) // it has been read once, or is empty
	if string(given.Web) == "null" {
		settings.Web = &api.Web{}
	}
	return s.Engine.PutStream(c.ctx, c.name(), settings)
}
