package weblog

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/record"
)

// A Template is a format string made ready for matching: some literal text, then
// variables that each have literal text after them. It is the layout of the lines that fit it.
//
//	[$time_local] $remote_addr "$request"
//	start "[", then time_local "] ", remote_addr ` "`, request `"`
type Template struct {
	record.ByLine
	start     string
	variables []variable
}

type variable struct {
	name     string
	kind     kind
	minBytes int    // the literal after it is not looked for earlier, since a time may hold the same text
	after    string // only the last variable's is empty
}

// A kind is what a variable's values look like. A line whose values do not look so does not fit,
// which is what keeps a missing or added field from shifting the others unseen.
type kind uint8

const (
	kindText    kind = iota // anything, even the literal that follows it
	kindWord                // anything but a space, where a space follows it
	kindRequest             // GET /path HTTP/1.1
	kindClient
	kindTime
	kindNumber
	kindStatus
)

// kindOf goes by a variable's name, which is nginx's.
func kindOf(name string, otherwise kind) kind {
	switch strings.ToLower(name) {
	case "remote_addr", "realip_remote_addr", "remote_host":
		return kindClient
	case "time_local", "time_iso8601", "time", "msec", "timestamp":
		return kindTime
	case "status":
		return kindStatus
	case "body_bytes_sent", "bytes_sent", "bytes_received", "request_length", "request_time", "duration",
		"remote_port", "server_port", "connection", "connection_requests", "pid":
		return kindNumber
	case "request", "req":
		return kindRequest
	case "http_user_agent", "user_agent", "useragent", "agent", "ua", "remote_user":
		return kindText
	case "host", "http_host", "server_name", "server_addr", "scheme", "request_method", "server_protocol", "request_id", "ident",
		"http_x_forwarded_for", "ssl_protocol", "ssl_cipher", "gzip_ratio", "upstream_cache_status",
		"upstream_addr", "upstream_status", "upstream_response_time", "upstream_connect_time", "upstream_header_time":
		return kindWord
	}
	return otherwise
}

// addLiteral and addVariable build a template from left to right.
func (t *Template) addLiteral(text string) {
	if len(t.variables) == 0 {
		t.start += text
	} else {
		t.variables[len(t.variables)-1].after += text
	}
}

func (t *Template) addVariable(name string, otherwise kind) {
	next := variable{name: name, kind: kindOf(name, otherwise)}
	switch name {
	case "time_local":
		next.minBytes = len("01/Jul/2026:10:00:00 +0000")
	case "time_iso8601":
		next.minBytes = len("2026-07-01T10:00:00Z")
	}
	if len(t.variables) > 0 {
		last := &t.variables[len(t.variables)-1]
		if last.after == "" {
			*last = joined(*last, next)
			return
		}
	}
	t.variables = append(t.variables, next)
}

// joined returns the one variable that stands for two with nothing between them.
func joined(first, second variable) variable {
	isPath := func(name string) bool { return name == "uri" || name == "request_uri" || name == "document_uri" }
	switch {
	case isPath(first.name) && slices.Contains([]string{"is_args", "args", "query_string"}, second.name):
		return variable{name: "request_uri"}
	case first.kind == kindWord && isPath(second.name):
		return variable{name: hostAndPath}
	case first.name == hostAndPath:
		return first
	}
	return variable{name: first.name + "+" + second.name}
}

// hostAndPath is "$host$request_uri". It gives both of those fields.
const hostAndPath = "host+request_uri"

// finish trims the template, as lines are trimmed, and refuses one with no variable.
func (t *Template) finish() error {
	if len(t.variables) == 0 {
		return errors.New(`it has no variable; want a format string of nginx, such as '$remote_addr [$time_local] "$request"', ` +
			`or of Apache, such as '%h %t "%r"'`)
	}
	last := &t.variables[len(t.variables)-1]
	t.start, last.after = strings.TrimLeft(t.start, " \t"), strings.TrimRight(last.after, " \t\r\n")
	return nil
}

func (t *Template) Fields() []string {
	var names []string
	for _, v := range t.variables {
		for _, name := range v.fieldNames() {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func (v *variable) fieldNames() []string {
	if v.name == hostAndPath {
		return []string{"host", "request_uri"}
	}
	return []string{v.name}
}

// A take says where one wanted field comes from.
type take struct {
	variable   int  // or record.AllColumns
	host, path bool // only that part of a hostAndPath
	hasEscapes bool
}

// Bind also takes numbers, which count the fields.
func (t *Template) Bind(names []string) (func() record.Parser, error) {
	fields := t.Fields()
	columns, err := record.FindColumns(fields, names)
	if err != nil {
		return nil, err
	}
	takes, last := make([]take, len(names)), record.AllColumns
	for i, column := range columns {
		if column == record.AllColumns {
			takes[i].variable = record.AllColumns
			continue
		}
		at := slices.IndexFunc(t.variables, func(v variable) bool { return slices.Contains(v.fieldNames(), fields[column]) })
		isJoined := t.variables[at].name == hostAndPath
		isHost := fields[column] == "host"
		takes[i] = take{variable: at, host: isJoined && isHost, path: isJoined && !isHost, hasEscapes: t.variables[at].isFreeText()}
		last = max(last, at)
	}
	return func() record.Parser {
		return &templateParser{matcher: t.newMatcher(t.stopFor(last)), takes: takes, wholeOnly: last == record.AllColumns}
	}, nil
}

// stopFor returns the variable after which matching may stop, given the last one that is wanted. It is
// late enough to tell a request from noise, and its own end is certain, so no wanted value is cut short.
func (t *Template) stopFor(last int) int {
	anchor := slices.IndexFunc(t.variables, func(v variable) bool { return v.kind == kindTime || v.kind == kindStatus })
	if anchor < 0 {
		return len(t.variables) - 1
	}
	stop := max(last, anchor)
	for stop < len(t.variables)-1 && t.variables[stop].isFreeText() && !t.variables[stop].isQuoted() {
		stop++
	}
	return stop
}

// isFreeText reports whether the values are words that a client may have sent, which no check can vouch for.
func (v *variable) isFreeText() bool { return v.kind <= kindRequest }

func (v *variable) isQuoted() bool { return v.after != "" && v.after[0] == '"' }

type templateParser struct {
	record.ByLine
	matcher
	takes     []take
	wholeOnly bool
}

func (p *templateParser) Parse(data []byte, r *record.Row) (int, error) {
	line, n := record.FirstLine(data)
	if line = idrule.Trim(line); len(line) == 0 {
		return n, record.ErrNoRecord
	}
	if !p.wholeOnly && !p.match(line) {
		if !looksLikeRequest(line) {
			return n, record.ErrNoise
		}
		return n, fmt.Errorf("the line does not fit the log's format: %s", p.explain())
	}
	for i, take := range p.takes {
		if take.variable == record.AllColumns {
			r.Values[i] = line
			continue
		}
		value := p.values[take.variable]
		if take.hasEscapes {
			value = unescaped(value, r)
		}
		if take.host || take.path {
			value = take.partOf(value)
		}
		r.Values[i] = dashless(value)
	}
	return n, nil
}

func (t take) partOf(hostAndPath []byte) []byte {
	slash := bytes.IndexByte(hostAndPath, '/')
	if slash < 0 {
		slash = len(hostAndPath)
	}
	if t.host {
		return hostAndPath[:slash]
	}
	return hostAndPath[slash:]
}
