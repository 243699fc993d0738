package api

import (
	"cmp"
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

	cause  error
	reason string
}

func (e *Error) Error() string { return e.Detail }

// Is reports whether target is the error's kind.
func (e *Error) Is(target error) bool { return target == e.Kind }

// Unwrap returns the error's cause, if it has one.
func (e *Error) Unwrap() error { return e.cause }

// Errorf returns an [*Error] of a kind, whose text is the message alone. The format may use %w.
func Errorf(kind error, format string, args ...any) error {
	return newError(kind, "", fmt.Errorf(format, args...), redact(format, args))
}

// Invalid returns an [ErrInvalid] for a request that is wrong as a whole.
func Invalid(format string, args ...any) error { return Errorf(ErrInvalid, format, args...) }

// InvalidSetting returns an [ErrInvalid] about one parameter or field, named as in JSON.
// Its text is that name, a colon and the message.
func InvalidSetting(setting, format string, args ...any) error {
	return newError(ErrInvalid, setting, fmt.Errorf("%s: %w", setting, fmt.Errorf(format, args...)), setting+": "+redact(format, args))
}

// NotFound returns an [ErrNotFound] for a resource. Its setting is the noun, such as "stream".
func NotFound(noun, name string) error {
	return newError(ErrNotFound, noun, fmt.Errorf("there is no %s %.200q", noun, name), "there is no such "+noun)
}

func newError(kind error, setting string, cause error, reason string) error {
	return &Error{Detail: cause.Error(), Kind: kind, Setting: setting, cause: cause, reason: reason}
}

// SettingOf returns the setting that an error is about, or "".
func SettingOf(err error) string {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Setting
	}
	return ""
}

// ReasonOf returns an error's text with none of the caller's own in it, and so no id. It is meant for
// logs, and is empty unless the error was made by this package's functions.
func ReasonOf(err error) string {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.reason
	}
	return ""
}

// redact formats a message with "…" in place of each argument but counts, limits and the reasons of other errors.
func redact(format string, args []any) string {
	safe := make([]any, len(args))
	for i, arg := range args {
		safe[i] = redacted("…")
		switch arg := arg.(type) {
		case int:
			safe[i] = arg
		case *Error:
			safe[i] = redacted(cmp.Or(arg.reason, "…"))
		}
	}
	return fmt.Errorf(format, safe...).Error()
}

// redacted prints as it is under any verb. It is an error so that %w takes it.
type redacted string

func (r redacted) Error() string { return string(r) }

func (r redacted) Format(out fmt.State, _ rune) { fmt.Fprint(out, string(r)) }
