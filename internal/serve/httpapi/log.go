package httpapi

import (
	"cmp"
	"errors"
	"net/http"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/serve/auth"
)

// A log line has a request's route and its resource's name, and never the rest of its address or
// its body, which may hold ids.

func aboutCall(route *route, c *call) []any {
	const maxNameBytes = 200
	about := []any{"route", route.pattern}
	if name := c.name(); name != "" {
		about = append(about, "resource", name[:min(len(name), maxNameBytes)])
	}
	return about
}

func (s *Server) logRefusal(route *route, c *call, status int, err error) {
	about := append(aboutCall(route, c), "status", status)
	switch {
	case status == http.StatusServiceUnavailable:
		s.Log.Info("request refused", append(about, "reason", Loggable(err))...)
	case status >= 500:
		s.Log.Error("request failed", append(about, "error", Loggable(err))...)
	default:
		s.Log.Info("request refused", append(about, "reason", reasonOf(err, status))...)
	}
}

// reasonOf words a caller's mistake without quoting the caller.
func reasonOf(err error, status int) string {
	problem, ok := errors.AsType[*api.Error](err)
	switch {
	case ok && problem.Title != "": // one of this package's own refusals
		return problem.Detail
	case ok && problem.EventsReply != nil:
		return "everything in the batch was rejected"
	}
	reason := api.ReasonOf(err)
	if reason == "…" {
		reason = ""
	}
	return cmp.Or(reason, http.StatusText(status), "the caller hung up")
}

// logChange logs what an operator may have to trace: deletions, and all that needs the admin token.
func (s *Server) logChange(route *route, c *call, took time.Duration) {
	var what string
	switch {
	case c.Method == http.MethodDelete:
		what = "deleted"
	case route.role != auth.Admin:
		return
	case route.id == "backup":
		what = "backup taken"
	case c.Method == http.MethodGet:
		return
	case route.id == "importCells" || route.request == fileType:
		what = "imported"
	default:
		what = "changed"
	}
	s.Log.Info(what, append(aboutCall(route, c), "seconds", took.Round(time.Millisecond).Seconds())...)
}

// Loggable returns an error's text, unless that names a key, which may hold an id.
func Loggable(err error) string {
	if errors.Is(err, api.ErrDamaged) {
		return "a stored value is damaged; the reply to a request that reads it names the key"
	}
	return err.Error()
}
