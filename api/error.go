package api

import (
	"errors"
	"fmt"
	"time"
)

// The kinds of error that callers must tell apart. Test for one with [errors.Is], which
// gives the same answer for an error of the engine and for one that has crossed the network.
var (
	ErrInvalid     = errors.New("invalid")
	ErrForbidden   = errors.New("forbidden")
	ErrNotFound    = errors.New("not found")
	ErrConflict    = errors.New("conflict")
	ErrTooLarge    = errors.New("too large")
	ErrUnavailable = errors.New("unavailable") // worth trying again
	ErrFull        = errors.New("full")
	ErrDamaged     = errors.New("damaged")
)

// Error says why an operation was refused or failed. A server sends it as application/problem+json.
type Error struct {
	// Title and Status are HTTP's. They are empty unless the error came from a server.
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
	// Kind is one of the kinds above, or nil.
	Kind error `json:"-"`
	// Setting is what the error is about, if it is about one thing.
	Setting string `json:"setting,omitempty" doc:"The parameter or field that is wrong, or the kind of resource that is missing."`
	// EventsReply is set where every event of a batch was rejected.
	*EventsReply
	// RetryAfter is how long the server asks to be left alone, if it does.
	RetryAfter time.Duration `json:"-"`

	cause error
}

func (e *Error) Error() string { return e.Detail }

// Is reports whether target is the error's kind.
func (e *Error) Is(target error) bool { return target == e.Kind }

// Unwrap returns the error's cause, if it has one.
func (e *Error) Unwrap() error { return e.cause }

// Errorf returns an [*Error] of a kind, whose text is the message alone. The format may use %w.
func Errorf(kind error, format string, args ...any) error {
	return newError(kind, "", fmt.Errorf(format, args...))
}

// Invalid returns an [ErrInvalid] for a request that is wrong as a whole.
func Invalid(format string, args ...any) error { return Errorf(ErrInvalid, format, args...) }

// InvalidSetting returns an [ErrInvalid] about one parameter or field, named as in JSON.
// Its text is that name, a colon and the message.
func InvalidSetting(setting, format string, args ...any) error {
	return newError(ErrInvalid, setting, fmt.Errorf("%s: %w", setting, fmt.Errorf(format, args...)))
}

// NotFound returns an [ErrNotFound] for a resource. Its setting is the noun, such as "stream".
func NotFound(noun, name string) error {
	return newError(ErrNotFound, noun, fmt.Errorf("there is no %s %.200q", noun, name))
}

func newError(kind error, setting string, cause error) error {
	return &Error{Detail: cause.Error(), Kind: kind, Setting: setting, cause: cause}
}

// SettingOf returns the setting that an error is about, or "".
func SettingOf(err error) string {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Setting
	}
	return ""
}
