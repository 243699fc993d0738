package weblog

import (
	"bytes"

	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/input/scan"
)

// A maker makes a web field from the two values that its recipe names.
type maker func(p *webParser, first, second []byte, r *record.Row) []byte

func (*webParser) asIs(value, _ []byte, _ *record.Row) []byte { return value }

func (*webParser) withoutDash(value, _ []byte, _ *record.Row) []byte { return dashless(value) }

// time puts the date before a time of day, where a log has them apart.
func (*webParser) time(clock, date []byte, r *record.Row) []byte {
	if len(date) == 0 || !isTimeOfDay(clock) && len(clock) > 0 {
		return clock
	}
	return r.Keep(append(append(append(r.Scratch, date...), ' '), clock...))
}

// timeInUTC is for a log whose date and time of day are in UTC without saying so.
func (p *webParser) timeInUTC(clock, date []byte, r *record.Row) []byte {
	if len(date) == 0 || !isTimeOfDay(clock) {
		return clock
	}
	return r.Keep(append(append(append(append(r.Scratch, date...), 'T'), clock...), 'Z'))
}

func isTimeOfDay(text []byte) bool { return len(text) > 3 && (text[1] == ':' || text[2] == ':') }

func (*webParser) method(method, request []byte, _ *record.Row) []byte {
	if len(method) == 0 {
		method, _ = splitRequest(request)
	}
	return dashless(method)
}

// host falls back on the URL, which may stand alone or in a request line.
func (*webParser) host(host, url []byte, _ *record.Row) []byte {
	if host = dashless(host); len(host) == 0 {
		if _, target := splitRequest(url); len(target) > 0 {
			url = target
		}
		host, _ = splitTarget(url)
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
