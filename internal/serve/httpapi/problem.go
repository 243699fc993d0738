package httpapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/uniques-dev/uniques/api"
)

const problemType = "application/problem+json"

func refusal(status int, detail string) *api.Error {
	return &api.Error{Title: http.StatusText(status), Status: status, Detail: detail}
}

func problemOf(err error) *api.Error {
	if problem, ok := errors.AsType[*api.Error](err); ok && problem.Status != 0 {
		return problem
	}
	problem := refusal(api.StatusFor(err), err.Error())
	problem.Setting = api.SettingOf(err)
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

func refuseIfAllRejected(noun string, reply api.EventsReply) error {
	if reply.Accepted > 0 || reply.Rejected == 0 {
		return nil
	}
	problem := refusal(http.StatusUnprocessableEntity, fmt.Sprintf("every %s was rejected; line %d: %s", noun, reply.Errors[0].Line, reply.Errors[0].Reason))
	problem.EventsReply = &reply
	return problem
}
