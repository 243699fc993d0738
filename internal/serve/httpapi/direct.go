package httpapi

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/http"

	"github.com/uniques-dev/uniques/client"
)

// Client returns a client that calls the server with no network. So a command
// that opens a store itself goes the same way as one that reaches a server.
func (s *Server) Client() *client.Client {
	return &client.Client{Server: "http://localhost", Token: s.Tokens.Admin, HTTP: &http.Client{Transport: direct{s}}}
}

type direct struct{ server *Server }

func (d direct) RoundTrip(r *http.Request) (*http.Response, error) {
	w := &recorder{header: http.Header{}}
	r = r.Clone(r.Context())
	d.server.ServeHTTP(w, r)
	status := cmp.Or(w.status, http.StatusOK)
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: status, Status: fmt.Sprint(status), Header: w.header, Body: io.NopCloser(&w.Buffer)}, nil
}

type recorder struct {
	bytes.Buffer
	header http.Header
	status int
}

func (r *recorder) Header() http.Header    { return r.header }
func (r *recorder) WriteHeader(status int) { r.status = status }
