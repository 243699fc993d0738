package record

import "errors"

// ErrNoise is Parse's answer to a line that a program wrote between its records, such as a server's
// start-up message. It is skipped and counted, but no amount of it makes a file unreadable.
var ErrNoise = errors.New("skipped: the line is not a request")
