// Package weblog is the format of web servers' logs. It reads their lines, and gives
// every log the same fields, such as ip and path, whatever the server calls them.
package weblog

import (
	"errors"
	"net/netip"
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/internal/input/record"
)

// Fields are the names that every web log has, whatever it calls them itself.
var Fields = []string{"ip", "user", "time", "method", "path", "query", "status", "bytes", "referer", "agent", "host", "forwarded", "bot"}

// Log gives a layout the web fields beside its own.
type Log struct {
	record.Layout
	own     map[string]string // a key of webAliases -> the layout's name for it
	trusted []netip.Prefix
}

func New(inner record.Layout, trusted []netip.Prefix) *Log {
	w := &Log{Layout: inner, own: map[string]string{}, trusted: trusted}
	fields := inner.Fields()
	for thing, aliases := range webAliases {
		for _, alias := range aliases {
			if i, err := record.FindName(fields, alias); err == nil && i >= 0 {
				w.own[thing] = fields[i]
				break
			}
		}
	}
	if _, split := inner.(*W3C); !split || w.own["date"] == w.own["time"] {
		delete(w.own, "date")
	}
	// Caddy and Traefik log a header only when a request has it, so the sample may not.
	for thing, header := range map[string]string{"referer": "Referer", "agent": "User-Agent", "forwarded": "X-Forwarded-For"} {
		if strings.HasPrefix(w.own["ip"], "request.") {
			w.own[thing] = "request.headers." + header + ".0"
		} else if w.own["time"] == "StartUTC" {
			w.own[thing] = "request_" + header
		}
	}
	return w
}

// Unwrap returns the layout that has the log's own fields.
func (w *Log) Unwrap() record.Layout { return w.Layout }

// HasTime reports whether one of the log's fields is known to be the time of the request.
func (w *Log) HasTime() bool { return w.own["time"] != "" }

// IsComplete tells a server's JSON log from events that merely have an address and a path.
func (w *Log) IsComplete() bool {
	serverName := strings.HasPrefix(w.own["ip"], "remote_") || strings.HasPrefix(w.own["ip"], "request.")
	return w.own["ip"] != "" && w.own["target"]+w.own["request"] != "" && (w.own["status"] != "" || serverName)
}

func (w *Log) Fields() []string {
	names := slices.DeleteFunc(slices.Clone(Fields), func(name string) bool { return w.sources(name) == [2]string{} })
	for _, name := range w.Layout.Fields() {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// sources returns the layout's fields that a web field is made from.
func (w *Log) sources(field string) [2]string {
	request := w.own["request"]
	switch field {
	case "ip":
		if w.trusted != nil {
			return [2]string{w.own["ip"], w.own["forwarded"]}
		}
	case "time":
		return [2]string{w.own["time"], w.own["date"]}
	case "method", "host":
		return [2]string{w.own[field], request}
	case "path":
		return [2]string{request, w.own["target"]}
	case "query":
		if request != "" {
			return [2]string{request, ""}
		}
		return [2]string{w.own["query"], w.own["target"]}
	case "bot":
		return [2]string{w.own["agent"], ""}
	}
	return [2]string{w.own[field], ""}
}

func (w *Log) Bind(names []string) (func() record.Parser, error) {
	var inner []string
	slot := func(name string) int {
		if !slices.Contains(inner, name) {
			inner = append(inner, name)
		}
		return slices.Index(inner, name)
	}
	outputs := make([]webOutput, len(names))
	for i, name := range names {
		field := strings.ToLower(name)
		sources := w.sources(field)
		if !slices.Contains(Fields, field) || sources == [2]string{} {
			outputs[i] = webOutput{(*webParser).asIs, slot(name), -1}
			continue
		}
		outputs[i] = webOutput{w.maker(field), -1, -1}
		if sources[0] != "" {
			outputs[i].first = slot(sources[0])
		}
		if sources[1] != "" {
			outputs[i].second = slot(sources[1])
		}
	}
	newInner, err := w.Layout.Bind(inner)
	if unknown, ok := errors.AsType[*record.UnknownFieldError](err); ok {
		unknown.Fields = w.Fields()
	}
	return func() record.Parser {
		// The values start with an empty one, for the index -1 to find.
		full := &webParser{Parser: newInner(), outputs: outputs, trusted: w.trusted, values: record.Private[[]byte](1 + len(inner))}
		if _, ok := w.Layout.(Access); ok && w.trusted == nil {
			return withQuickAccess(full, names)
		}
		return full
	}, err
}

// webOutput makes one field from up to two of the layout's.
type webOutput struct {
	make          webMaker
	first, second int
}

type webParser struct {
	record.Parser
	outputs []webOutput
	trusted []netip.Prefix
	values  [][]byte
	bots    botDetector
}

func (p *webParser) Parse(data []byte, r *record.Row) (int, error) {
	wanted := r.Values
	r.Values = p.values[1:]
	n, err := p.Parser.Parse(data, r)
	r.Values = wanted
	if err == nil {
		for i, output := range p.outputs {
			wanted[i] = output.make(p, p.values[output.first+1], p.values[output.second+1], r)
		}
	}
	return n, err
}
