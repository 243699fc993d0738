// Package weblog is the format of web servers' logs. It reads their lines, and gives
// every log the same fields, such as ip and path, whatever the server calls them.
package weblog

import (
	"bytes"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/input/scan"
)

// Fields are the names that every web log has, whatever it calls them itself.
var Fields = []string{"ip", "user", "time", "method", "path", "query", "status", "bytes", "referer", "agent", "host", "forwarded", "bot"}

// webAliases lists, best first, what servers call each thing that the web fields are made from.
var webAliases = map[string][]string{
	"ip": {
		"c-ip", "request.client_ip", "request.remote_ip", "request.remote_addr", "ClientHost", "ClientAddr",
		"remote_addr", "remote_address", "client_ip", "remote_ip", "client_addr", "clientip", "ip", "client",
	},
	"user":    {"user", "cs-username", "ClientUsername", "remote_user", "user_id"},
	"date":    {"date", "date-local"},
	"time":    {"StartUTC", "time", "time-local", "ts", "time_iso8601", "@timestamp", "timestamp", "msec", "datetime", "date"},
	"request": {"request", "request_line"},
	"method":  {"cs-method", "request.method", "request_method", "method", "http_method", "verb"},
	"target":  {"cs-uri-stem", "cs-uri", "request.uri", "request_path", "request_uri", "path", "uri", "url"},
	"query":   {"cs-uri-query", "query", "query_string", "args"},
	"status":  {"sc-status", "c-status", "DownstreamStatus", "status", "status_code", "response_status", "response"},
	"bytes":   {"sc-bytes", "DownstreamContentSize", "bytes", "body_bytes_sent", "bytes_sent", "size", "length"},
	"referer": {"cs(Referer)", "request.headers.Referer.0", "request_Referer", "referer", "referrer", "http_referer", "http_referrer"},
	"agent":   {"cs(User-Agent)", "request.headers.User-Agent.0", "request_User-Agent", "agent", "http_user_agent", "user_agent"},
	"host":    {"x-host-header", "cs-host", "cs(Host)", "request.host", "request_host", "host", "http_host", "server_name", "vhost"},
	"forwarded": {
		"x-forwarded-for", "cs(X-Forwarded-For)", "request.headers.X-Forwarded-For.0", "request_X-Forwarded-For",
		"forwarded", "http_x_forwarded_for", "forwarded_for", "xff",
	},
}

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

func (w *Log) maker(field string) webMaker {
	switch field {
	case "ip":
		return (*webParser).client
	case "time":
		return (*webParser).time
	case "method":
		return (*webParser).method
	case "host":
		return (*webParser).host
	case "path":
		return (*webParser).path
	case "query":
		if w.own["request"] != "" {
			return (*webParser).queryOfRequest
		}
		return (*webParser).query
	case "bot":
		return (*webParser).bot
	}
	return (*webParser).withoutDash
}

type webMaker func(p *webParser, first, second []byte, r *record.Row) []byte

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

func (*webParser) asIs(value, _ []byte, _ *record.Row) []byte        { return value }
func (*webParser) withoutDash(value, _ []byte, _ *record.Row) []byte { return dashless(value) }

// client walks the forwarded chain from its end, as only what a trusted proxy added can be believed.
func (p *webParser) client(peer, chain []byte, r *record.Row) []byte {
	for len(dashless(chain)) > 0 && p.isTrusted(peer) {
		comma := bytes.LastIndexByte(chain, ',')
		// IIS writes a space as +, and CloudFront as %20.
		if hop := bytes.TrimPrefix(bytes.Trim(chain[comma+1:], " +"), []byte("%20")); isAddress(hop) {
			peer = hop
		} else if len(hop) > 0 {
			break
		}
		chain = chain[:max(comma, 0)]
	}
	if peer = dashless(peer); scan.IndexNear(peer, ':') < 0 {
		return peer // IPv4, or a name
	}
	return idrule.IP(peer, &r.Scratch)
}

func (p *webParser) isTrusted(text []byte) bool {
	address, ok := idrule.ParseIP(text)
	return ok && slices.ContainsFunc(p.trusted, func(prefix netip.Prefix) bool { return prefix.Contains(address) })
}

func (*webParser) time(clock, date []byte, r *record.Row) []byte {
	if len(date) == 0 {
		return clock
	}
	return r.Keep(append(append(append(r.Scratch, date...), ' '), clock...))
}

func (*webParser) method(method, request []byte, _ *record.Row) []byte {
	if len(method) == 0 {
		method, _ = splitRequest(request)
	}
	return dashless(method)
}

func (*webParser) host(host, request []byte, _ *record.Row) []byte {
	if host = dashless(host); len(host) == 0 {
		_, target := splitRequest(request)
		host, _ = splitTarget(target)
	}
	if name := withoutPort(host); len(name) > 0 && (bytes.IndexByte(name, ':') < 0 || name[len(name)-1] == ']') {
		return name
	}
	return host
}

var noPath, rootPath = []byte("-"), []byte("/")

func (*webParser) path(request, target []byte, _ *record.Row) []byte {
	if _, requested := splitRequest(request); len(requested) > 0 {
		target = requested
	}
	if query := scan.IndexNear(target, '?'); query >= 0 {
		target = target[:query]
	}
	switch host, path := splitTarget(target); {
	case len(path) > 0:
		return path
	case len(host) > 0:
		return rootPath
	}
	return noPath
}

func (p *webParser) queryOfRequest(request, _ []byte, r *record.Row) []byte {
	_, target := splitRequest(request)
	return p.query(nil, target, r)
}

func (*webParser) query(query, target []byte, _ *record.Row) []byte {
	if len(dashless(query)) == 0 {
		_, query, _ = bytes.Cut(target, []byte("?"))
	}
	return query
}

var trueText, falseText = []byte("true"), []byte("false")

func (p *webParser) bot(agent, _ []byte, _ *record.Row) []byte {
	if p.bots.isBot(agent) {
		return trueText
	}
	return falseText
}

// splitRequest reads "GET /path HTTP/1.1". Junk has neither method nor target.
func splitRequest(request []byte) (method, target []byte) {
	end := 0
	for end < len(request) && (request[end]-'A' < 26 || request[end] == '-' || request[end] == '_') {
		end++
	}
	if end == 0 || end == len(request) || request[end] != ' ' {
		return nil, nil
	}
	target = request[end+1:]
	if space := len(target) - len(" HTTP/1.1"); space >= 0 && string(target[space:space+6]) == " HTTP/" {
		target = target[:space]
	} else if space := bytes.LastIndexByte(target, ' '); space >= 0 && (bytes.HasPrefix(target[space:], []byte(" HTTP/")) || request[0] == '-') {
		target = target[:space]
	}
	return request[:end], idrule.Trim(target)
}

// splitTarget takes the scheme and host off a whole URL.
func splitTarget(target []byte) (host, path []byte) {
	if len(target) == 0 || target[0] == '/' {
		return nil, target
	}
	_, rest, isURL := bytes.Cut(target, []byte("://"))
	if !isURL {
		return nil, target
	}
	if end := bytes.IndexAny(rest, "/?"); end >= 0 {
		return rest[:end], rest[end:]
	}
	return rest, nil
}

// ProxyHint warns where most requests came through a proxy, so that "ip" counts proxies.
func ProxyHint(web *Log, sample []byte) string {
	var total, proxied int
	var proxy string
	err := record.EachSampled(web, sample, []string{"ip", "forwarded"}, func(values [][]byte) {
		total++
		if len(values[1]) > 0 && !bytes.Contains(values[1], values[0]) {
			proxied, proxy = proxied+1, string(values[0])
		}
	})
	if err != nil || web.trusted != nil || proxied*2 <= total {
		return ""
	}
	return fmt.Sprintf("most requests came through a proxy, such as %.45s; to count the clients behind it, pass its range to --trust-proxy", proxy)
}
