// Package client is the Go client of a uniques server. The types of its requests and replies
// are those of package api, under the same names.
//
// Each route has one call. A refusal is an [*Error]. A call that takes an idempotency key
// can be repeated with it for 24 hours, and takes effect once; an empty key is none. A
// call that takes a [Page] returns one page, and [Pages] goes through them all.
package client

import (
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/uniques-dev/uniques/api"
)

// DefaultServer is where a server listens unless it is told otherwise.
const DefaultServer = api.DefaultServer

// Client calls one server. It is safe for concurrent use. Set its fields before the first call.
type Client struct {
	Server string // such as DefaultServer
	Token  string // may be empty
	HTTP   *http.Client
}

// New returns a client that keeps enough connections open for many goroutines.
func New(server, token string) *Client {
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
		MaxIdleConnsPerHost: 128, IdleConnTimeout: time.Minute, TLSHandshakeTimeout: 10 * time.Second, ResponseHeaderTimeout: 6 * time.Minute,
	}
	return &Client{Server: server, Token: token, HTTP: &http.Client{Transport: transport}}
}

// StatusOf returns the HTTP status of an [Error], or 0 for any other.
func StatusOf(err error) int {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Status
	}
	return 0
}
