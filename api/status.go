package api

import (
	"context"
	"errors"
)

// statuses gives each kind its HTTP status. An error of several kinds takes the first that fits.
var statuses = []struct {
	kind   error
	status int
}{
	{ErrDamaged, 500},
	{ErrInvalid, 422},
	{ErrForbidden, 403},
	{ErrNotFound, 404},
	{ErrConflict, 409},
	{ErrTooLarge, 413},
	{ErrUnavailable, 503},
	{ErrFull, 507},
	{context.DeadlineExceeded, 504},
	{context.Canceled, 499}, // nginx's status for a caller that hung up; it shows only in logs and metrics
}

// StatusFor returns the HTTP status with which a server answers an error.
func StatusFor(err error) int {
	if e, ok := errors.AsType[*Error](err); ok && e.Status != 0 {
		return e.Status
	}
	for _, s := range statuses {
		if errors.Is(err, s.kind) {
			return s.status
		}
	}
	return 500
}

// KindFor returns the kind of error that an HTTP status stands for, or nil. Any failure of a
// server may be a 500, and its deadlines are not the caller's, so those statuses have no kind.
func KindFor(status int) error {
	for _, s := range statuses {
		if s.status == status && status != 500 && status != 504 && status != 499 {
			return s.kind
		}
	}
	return nil
}

// IsRefusal reports whether an operation was turned down as it was asked, and so changed nothing.
// After any other failure, a write may or may not have been made.
func IsRefusal(err error) bool {
	status := StatusFor(err)
	return status/100 == 4 && status != 499
}
