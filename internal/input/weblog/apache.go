package weblog

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"
)

// apacheName gives the variable for a code of Apache's, such as 's' for %>s or 'i' for %{Referer}i.
// It is nginx's name where nginx has one, so that both kinds of format have the same fields.
func apacheName(code, argument string) (name string, ok bool) {
	if argument != "" {
		prefixes := map[string]string{"i": "http_", "o": "sent_http_", "C": "cookie_", "e": "", "n": "", "x": "", "r": "", "s": "", "^ti": "trailer_", "^to": "sent_trailer_"}
		if prefix, isNamed := prefixes[code]; isNamed {
			return prefix + strings.ToLower(strings.ReplaceAll(argument, "-", "_")), true
		}
	}
	switch code + argument {
	case "ac", "hc":
		return "realip_remote_addr", true
	case "premote":
		return "remote_port", true
	}
	name, ok = map[string]string{
		"a": "remote_addr", "h": "remote_host", "A": "server_addr", "l": "ident", "u": "remote_user",
		"r": "request", "m": "request_method", "U": "uri", "q": "args", "H": "server_protocol", "s": "status",
		"b": "body_bytes_sent", "B": "body_bytes_sent", "O": "bytes_sent", "I": "received", "S": "transferred",
		"v": "server_name", "V": "host", "p": "server_port", "D": "duration", "T": "request_time", "F": "commit_time", "^FB": "first_byte_time",
		"f": "request_filename", "k": "connection_requests", "L": "request_id", "P": "process", "R": "handler", "X": "connection_status",
	}[code]
	return name, ok
}

// parseApache reads a format with codes such as %h, %>s and %400,501{User-agent}i.
func parseApache(format string) (*Template, error) {
	codes := regexp.MustCompile(`%[<>!0-9,]*(?:\{([^}]*)\})?[<>]?(\^[a-zA-Z]{2}|[a-zA-Z%])`)
	t, done := new(Template), 0
	for _, span := range codes.FindAllStringSubmatchIndex(format, -1) {
		t.addLiteral(format[done:span[0]])
		done = span[1]
		code, argument := format[span[4]:span[5]], ""
		if span[2] >= 0 {
			argument = format[span[2]:span[3]]
		}
		name, isKnown := apacheName(code, argument)
		switch {
		case code == "%":
			t.addLiteral("%")
		case code == "t" && argument == "":
			t.addLiteral("[")
			t.addVariable("time_local", kindText)
			t.addLiteral("]")
		case code == "t":
			t.addTimePiece(argument)
		case !isKnown:
			return nil, fmt.Errorf("%s is not a code of Apache's LogFormat; for another server, write the format with nginx's variables, such as $remote_addr", format[span[0]:span[1]])
		default:
			t.addVariable(name, kindText)
		}
	}
	t.addLiteral(format[done:])
	return t, nil
}

// addTimePiece adds a %{layout}t. Pieces that follow each other, as in "%{%F}t %{%T}t.%{msec_frac}t", make one time.
func (t *Template) addTimePiece(layout string) {
	layout = strings.TrimPrefix(strings.TrimPrefix(layout, "begin:"), "end:")
	shortest := map[string]int{"sec": 10, "msec": 13, "usec": 16, "msec_frac": 3, "usec_frac": 6}[layout]
	if shortest == 0 {
		shortest = len(timefmt.Format(time.Date(2026, time.May, 1, 1, 1, 1, 0, time.UTC), layout))
	}
	if len(t.variables) > 0 {
		last := &t.variables[len(t.variables)-1]
		if last.name == "time" && len(last.after) <= 1 && strings.Contains(" .,:T-/", last.after) {
			last.minBytes, last.after = last.minBytes+len(last.after)+shortest, ""
			return
		}
	}
	t.addVariable("time", kindText)
	t.variables[len(t.variables)-1].minBytes = shortest
}
