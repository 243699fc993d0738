package weblog

import (
	"cmp"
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
	// Template is the user's format string, if the log is read by one.
	Template *Template

	own     ownNames
	trusted []netip.Prefix
	strict  bool // noise is unreadable, like any other line that is not a record
	// keyed means that a record names its fields, and so parses even if it is not a request.
	keyed bool
}

// New is for a layout whose records are all requests.
func New(inner record.Layout, trusted []netip.Prefix) *Log {
	return &Log{Layout: inner, own: findOwnNames(inner.Fields(), ""), trusted: trusted}
}

// Unwrap returns the layout that has the log's own fields.
func (w *Log) Unwrap() record.Layout { return w.Layout }

// HasTime reports whether one of the log's fields is known to be the time of the request.
func (w *Log) HasTime() bool { return w.own.time != "" }

func (w *Log) Fields() []string {
	names := slices.DeleteFunc(slices.Clone(Fields), func(name string) bool { return !w.recipeFor(name).exists() })
	for _, name := range w.Layout.Fields() {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// A recipe makes one field from up to two of the layout's.
type recipe struct {
	make          maker
	first, second string
}

func (r recipe) exists() bool { return r.first != "" || r.second != "" }

// recipeFor takes a web field's name in lower case. The recipe does not exist if the log lacks that field.
func (w *Log) recipeFor(field string) recipe {
	own := &w.own
	switch field {
	case "ip":
		if w.trusted != nil {
			return recipe{(*webParser).client, own.ip, own.forwarded}
		}
		return recipe{(*webParser).client, own.ip, ""}
	case "forwarded":
		return recipe{(*webParser).forwarded, own.forwarded, own.ip}
	case "time":
		if _, isW3C := w.Layout.(*W3C); !isW3C && own.ip == "c-ip" {
			return recipe{(*webParser).timeInUTC, own.time, own.date} // CloudFront's JSON
		}
		return recipe{(*webParser).time, own.time, own.date}
	case "method":
		return recipe{(*webParser).method, own.method, own.request}
	case "host":
		return recipe{(*webParser).host, own.host, cmp.Or(own.request, own.target)}
	case "path":
		return recipe{(*webParser).path, own.request, own.target}
	case "query":
		if own.request != "" {
			return recipe{(*webParser).queryOfRequest, own.request, ""}
		}
		return recipe{(*webParser).query, own.query, own.target}
	case "bot":
		return recipe{(*webParser).bot, own.agent, ""}
	}
	asLogged := map[string]string{"user": own.user, "status": own.status, "bytes": own.bytes, "referer": own.referer, "agent": own.agent}
	return recipe{(*webParser).withoutDash, asLogged[field], ""}
}

func (w *Log) Bind(names []string) (func() record.Parser, error) {
	var inner []string
	// slot returns where a field of the layout's will be among a parser's values.
	slot := func(name string) int {
		if !slices.Contains(inner, name) {
			inner = append(inner, name)
		}
		return 1 + slices.Index(inner, name)
	}
	parser := webParser{trusted: w.trusted, strict: w.strict, outputs: make([]output, len(names))}
	for i, name := range names {
		recipe := w.recipeFor(strings.ToLower(name))
		if wrapper, ok := w.Layout.(*carried); ok && wrapper.prefersOwn(name) {
			parser.outputs[i] = output{make: (*webParser).asIs, first: slot(carrierPrefix + name)}
			continue
		}
		if !recipe.exists() {
			parser.outputs[i] = output{make: (*webParser).asIs, first: slot(name)}
			continue
		}
		parser.outputs[i].make = recipe.make
		if recipe.first != "" {
			parser.outputs[i].first = slot(recipe.first)
		}
		if recipe.second != "" {
			parser.outputs[i].second = slot(recipe.second)
		}
		if w.keyed && strings.EqualFold(name, "ip") {
			parser.clientSlot, parser.targetSlot = slot(w.own.ip), slot(cmp.Or(w.own.request, w.own.target))
		}
	}
	newInner, err := w.Layout.Bind(inner)
	if unknown, ok := errors.AsType[*record.UnknownFieldError](err); ok {
		unknown.Fields = w.Fields()
	}
	return func() record.Parser {
		full := parser
		full.Parser, full.values = newInner(), record.Private[[]byte](1+len(inner))
		if _, ok := w.Layout.(Access); ok && w.trusted == nil {
			return withQuickAccess(&full, names)
		}
		return &full
	}, err
}

// An output is a recipe whose fields have become indexes into a parser's values.
type output struct {
	make          maker
	first, second int
}

type webParser struct {
	record.Parser
	outputs []output
	trusted []netip.Prefix
	strict  bool
	// values holds the layout's fields from index 1 on. Index 0 stays empty, and stands for a field that is not there.
	values [][]byte
	// A record with neither of these is not a request. They are 0 where that needs no check.
	clientSlot, targetSlot int
	bots                   botDetector
}

var errNotRequest = errors.New("the line is not a request; if it should be one, describe the log's lines with --log-format")

func (p *webParser) Parse(data []byte, r *record.Row) (int, error) {
	wanted := r.Values
	r.Values = p.values[1:]
	n, err := p.Parser.Parse(data, r)
	r.Values = wanted
	if err == nil && p.clientSlot > 0 && len(p.values[p.clientSlot])+len(p.values[p.targetSlot]) == 0 {
		err = record.ErrNoise
	}
	if err != nil {
		if p.strict && errors.Is(err, record.ErrNoise) {
			err = errNotRequest
		}
		return n, err
	}
	for i, output := range p.outputs {
		wanted[i] = output.make(p, p.values[output.first], p.values[output.second], r)
	}
	return n, nil
}
