package httpapi

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/uniques-dev/uniques/api"
)

const problemType = "application/problem+json"

func refusal(status int, detail string) *api.Error {
	return &api.Error{Title: http.StatusText(status), Status: status, Detail: detail}
}

// problemOf words any error as a reply.
func problemOf(err error) *api.Error {
	problem := refusal(api.StatusFor(err), err.Error())
	if known, ok := errors.AsType[*api.Error](err); ok {
		problem.Setting, problem.EventsReply = known.Setting, known.EventsReply
	}
	return problem
}

func writeProblem(w http.ResponseWriter, problem *api.Error) {
	if problem.Status == http.StatusServiceUnavailable || problem.Status == http.StatusInsufficientStorage {
		w.Header().Set("Retry-After", "1")
	}
	writeJSON(w, problemType, problem.Status, problem)
}

func writeJSON[Reply any](w http.ResponseWriter, contentType string, status int, reply Reply) {
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(reply) // it fails only if the caller has gone
}
