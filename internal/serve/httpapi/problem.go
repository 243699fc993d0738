package httpapi

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/fault"
)

const problemType = "application/problem+json"

// statusClientGone is nginx's status for a caller that hung up. It shows only in logs and metrics.
const statusClientGone = 499

var statuses = []struct {
	kind   error
	status int
}{
	{fault.ErrDamaged, http.StatusInternalServerError},
	{fault.ErrInvalid, http.StatusUnprocessableEntity},
	{fault.ErrNotFound, http.StatusNotFound},
	{fault.ErrConflict, http.StatusConflict},
	{fault.ErrTooLarge, http.StatusRequestEntityTooLarge},
	{fault.ErrUnavailable, http.StatusServiceUnavailable},
	{fault.ErrFull, http.StatusInsufficientStorage},
	{context.DeadlineExceeded, http.StatusGatewayTimeout},
	{context.Canceled, statusClientGone},
}

func refusal(status int, detail string) *client.Error {
	return &client.Error{Title: http.StatusText(status), Status: status, Detail: detail}
}

func problemOf(err error) *client.Error {
	if problem, ok := errors.AsType[*client.Error](err); ok {
		return problem
	}
	for _, s := range statuses {
		if errors.Is(err, s.kind) {
			return refusal(s.status, err.Error())
		}
	}
	return refusal(http.StatusInternalServerError, err.Error())
}

func writeProblem(w http.ResponseWriter, problem *client.Error) {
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

func refuseIfAllRejected(noun string, reply client.EventsReply) error {
	if reply.Accepted > 0 || reply.Rejected == 0 {
		return nil
	}
	problem := refusal(http.StatusUnprocessableEntity, fmt.Sprintf("every %s was rejected; line %d: %s", noun, reply.Errors[0].Line, reply.Errors[0].Reason))
	problem.EventsReply = &reply
	return problem
}
