// Package fault has the kinds of error that callers must tell apart.
package fault

import (
	"errors"
	"fmt"
)

// The kinds. Test for one with errors.Is.
var (
	ErrInvalid     = errors.New("invalid")
	ErrNotFound    = errors.New("not found")
	ErrConflict    = errors.New("conflict")
	ErrTooLarge    = errors.New("too large")
	ErrUnavailable = errors.New("unavailable") // worth trying again
	ErrFull        = errors.New("full")
	ErrDamaged     = errors.New("damaged")
)

type kindError struct {
	error
	kind error
}

func (e kindError) Unwrap() []error { return []error{e.error, e.kind} }

// New returns an error of a kind, whose text is the message alone.
func New(kind error, format string, args ...any) error {
	return kindError{fmt.Errorf(format, args...), kind}
}

// Invalid is New for what a caller has asked wrongly.
func Invalid(format string, args ...any) error { return New(ErrInvalid, format, args...) }
