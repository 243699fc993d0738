package weblog

import (
	"bytes"

	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/input/scan"
)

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

func (*webParser) asIs(value, _ []byte, _ *record.Row) []byte { return value }

func (*webParser) withoutDash(value, _ []byte, _ *record.Row) []byte { return dashless(value) }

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
