package weblog

import (
	"errors"
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/json"
	"github.com/uniques-dev/uniques/internal/input/record"
)

// carried is the layout of a server's lines inside carriers. It has the fields of those lines, and
// of the outermost carrier if that is an envelope. The whole record is the one in the file, carriers and all.
type carried struct {
	inner    record.Layout
	carriers []carrier    // from the outside in
	envelope *json.Layout // the file's records, if the first carrier is an envelope
	hasTime  bool         // one of the carriers tells the time
}

const (
	// carrierPrefix before a name asks for the envelope's field, even if the line inside has one of that name.
	carrierPrefix = "carrier."
	// carrierTime is the time at which a carrier got the line. It serves a log that has none of its own.
	carrierTime = "carrier_time"
)

// Unwrap returns the envelope if there is one, since that is what cuts the file.
func (c *carried) Unwrap() record.Layout {
	if c.envelope != nil {
		return c.envelope
	}
	return c.inner
}

func (c *carried) Fields() []string {
	names := slices.Clone(c.inner.Fields())
	if c.hasTime {
		names = append(names, carrierTime)
	}
	if c.envelope != nil {
		names = append(names, c.envelope.Fields()...)
	}
	return names
}

func (c *carried) Cut(chunk record.Chunk, want int, atEOF bool) (int, string, error) {
	if c.envelope != nil && c.envelope.Flowing {
		return c.envelope.Cut(chunk, want, atEOF)
	}
	end := record.CutLines(chunk.Data, want, atEOF)
	if pieces := c.carriers[0].pieces; pieces != nil {
		end = cutAfterPieces(pieces, chunk.Data, end, atEOF)
	}
	return end, "", nil
}

func has(l record.Layout, name string) bool {
	at, err := record.FindName(l.Fields(), name)
	return at >= 0 || err != nil
}

// prefersOwn reports whether a name that the user gave means the envelope's field. Only ip and time are always the request's.
func (c *carried) prefersOwn(name string) bool {
	return c.envelope != nil && has(c.envelope, name) && !strings.EqualFold(name, "ip") && !strings.EqualFold(name, "time")
}

// An origin says where a wanted field comes from.
type origin struct {
	from  int // one of the constants below
	index int // among that source's values
}

const (
	fromInner = iota
	fromEnvelope
	fromCarrierTime
	fromLine // as it is in the file
	fromWord // of that line
)

func (c *carried) Bind(names []string) (func() record.Parser, error) {
	var inner, outer []string
	origins := make([]origin, len(names))
	for i, name := range names {
		own, asksOwn := strings.CutPrefix(name, carrierPrefix)
		switch {
		case name == carrierTime:
			origins[i] = origin{from: fromCarrierTime}
		case c.envelope != nil && (asksOwn || name == record.Whole || !has(c.inner, name) && has(c.envelope, name)):
			origins[i], outer = origin{fromEnvelope, len(outer)}, append(outer, own)
		case name == record.Whole:
			origins[i] = origin{from: fromLine}
		case c.envelope == nil && record.ColumnNumber(name) >= 0:
			origins[i] = origin{fromWord, record.ColumnNumber(name)}
		default:
			origins[i], inner = origin{fromInner, len(inner)}, append(inner, name)
		}
	}
	if len(outer) == len(names) && c.envelope != nil {
		return withNoise(c.envelope).Bind(outer)
	}
	newInner, err := c.inner.Bind(inner)
	if err != nil {
		return nil, err
	}
	wantsTime := slices.Contains(names, carrierTime)
	newEnvelopes := make([]func() record.Parser, len(c.carriers))
	for i, carrier := range c.carriers {
		if carrier.key == "" {
			continue
		}
		layout, keys := &json.Layout{Seen: new(json.FieldsFound)}, []string{carrier.key, carrier.key}
		if wantsTime && carrier.timeKey != "" {
			keys[1] = carrier.timeKey
		}
		if i == 0 {
			layout, keys = c.envelope, append(keys, outer...)
		}
		if newEnvelopes[i], err = withNoise(layout).Bind(keys); err != nil {
			return nil, err
		}
	}
	return func() record.Parser {
		p := &carriedParser{
			inner: newInner(), innerValues: record.Private[[]byte](len(inner)), origins: origins,
			linesOnly: len(inner) == 0 && !wantsTime, layers: make([]layer, len(c.carriers)),
		}
		for i, carrier := range c.carriers {
			p.layers[i].carrier = carrier
			if carrier.key != "" {
				p.layers[i].envelope, p.layers[i].values = newEnvelopes[i](), record.Private[[]byte](envelopeOwn)
			}
		}
		p.layers[0].values = record.Private[[]byte](envelopeOwn + len(outer))
		return p
	}, nil
}

// A layer is a carrier as one goroutine opens it.
type layer struct {
	carrier
	envelope record.Parser // nil for a prefix
	values   [][]byte      // of the envelope: the line, its time, and from envelopeOwn on the fields that are wanted
}

const envelopeOwn = 2

func (l *layer) begin(section string) {
	if l.envelope != nil {
		l.envelope.Begin(section)
	}
}

// open returns the line inside the record that starts data, the carrier's time, and the record's length.
func (l *layer) open(data []byte, r *record.Row) (inside, time []byte, n int, err error) {
	if l.envelope == nil {
		_, n = record.FirstLine(data)
		inside, time = l.cut(data[:n], r)
		return inside, time, n, nil
	}
	r.Values = l.values
	n, err = l.envelope.Parse(data, r)
	if l.timeKey != "" {
		time = l.values[1]
	}
	return l.values[0], time, n, err
}

type carriedParser struct {
	layers      []layer
	inner       record.Parser
	innerValues [][]byte
	origins     []origin
	linesOnly   bool // nothing is wanted from inside the carriers
}

func (p *carriedParser) Begin(section string) { p.layers[0].begin(section) }

func (p *carriedParser) Parse(data []byte, r *record.Row) (int, error) {
	wanted := r.Values
	time, n, err := p.parseInside(data, r)
	r.Values = wanted
	if err != nil {
		return n, err
	}
	for i, origin := range p.origins {
		switch origin.from {
		case fromInner:
			wanted[i] = p.innerValues[origin.index]
		case fromEnvelope:
			wanted[i] = p.layers[0].values[envelopeOwn+origin.index]
		case fromCarrierTime:
			wanted[i] = time
		case fromLine:
			wanted[i] = idrule.Trim(data[:n])
		case fromWord:
			wanted[i] = nthWord(idrule.Trim(data[:n]), origin.index)
		}
	}
	return n, nil
}

var errSeveralLines = errors.New("the record holds several lines of a log, and must hold one")

// parseInside opens each carrier in turn, and parses the line that is left.
func (p *carriedParser) parseInside(data []byte, r *record.Row) (time []byte, n int, err error) {
	outermost := &p.layers[0]
	line, time, n, err := outermost.open(data, r)
	switch {
	case err != nil:
		return nil, n, err
	case len(idrule.Trim(data[:n])) == 0:
		return nil, n, record.ErrNoRecord
	case p.linesOnly:
		return nil, n, nil
	case outermost.pieces != nil && outermost.pieces.continues(data[:n]):
		line, n = joinPieces(outermost.pieces, data, r)
	}
	if outermost.envelope != nil && holdsSeveralRequests(line) {
		return nil, n, errSeveralLines
	}
	for i := 1; i < len(p.layers) && len(line) > 0; i++ {
		layer := &p.layers[i]
		layer.begin("")
		var innerTime []byte
		if line, innerTime, _, err = layer.open(line, r); err != nil {
			return nil, n, err
		}
		if len(innerTime) > 0 {
			time = innerTime
		}
	}
	if len(line) == 0 {
		return nil, n, record.ErrNoise
	}
	r.Values = p.innerValues
	p.inner.Begin("") // each line is a text of its own
	_, err = p.inner.Parse(line, r)
	return time, n, err
}

// holdsSeveralRequests is for an envelope's text, of which only the first line is read.
func holdsSeveralRequests(text []byte) bool {
	_, n := record.FirstLine(text)
	return n < len(text) && looksLikeRequest(text[n:])
}
