package weblog

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/json"
	"github.com/uniques-dev/uniques/internal/input/record"
)

// A search tries each format on some lines of a file, then takes off each carrier that
// they seem to have and tries again. It keeps the reading under which most lines fit.
type search struct {
	Options
	best  reading
	tries int
	// misfit says why a line does not fit the user's template, for the line that came nearest.
	misfit      string
	misfitDepth int
}

// A reading is one way to read a file.
type reading struct {
	carried
	own      ownNames
	isWeb    bool // if not, it only has the fields that the user named
	isKeyed  bool // see [Log]
	template *Template
	leftOver []byte // what a line has beyond the user's template

	fitting     int // lines that fit
	sure        int // those with no doubt
	withMethod  int // those that name an HTTP method
	hasNamed    bool
	insideBytes int // of all lines, without their carriers
}

// isBetter prefers, of two readings that fit as well, the one that leaves less of the carriers in the lines.
func (a *reading) isBetter(b *reading) bool {
	order := cmp.Or(cmp.Compare(a.fitting, b.fitting), cmp.Compare(a.sure, b.sure))
	if order == 0 && a.hasNamed != b.hasNamed {
		return a.hasNamed
	}
	return a.fitting > 0 && cmp.Or(order, cmp.Compare(b.insideBytes, a.insideBytes)) > 0
}

// Real files have up to four carriers, and few that only seem to be there.
const maxCarriers, maxTries = 6, 40

// explore searches lines that are left after the given carriers were taken off.
func (s *search) explore(lines [][]byte, outside carried) {
	s.tries++
	if len(lines) == 0 || s.tries > maxTries {
		return
	}
	// CRI's prefix is unmistakable, and only with it off are the pieces of a long line joined.
	if len(outside.carriers) == 0 && s.Template == nil && slices.ContainsFunc(lines, isCRI) {
		cri := carrier{cut: cutCRI, pieces: criPieces{}}
		s.explore(joinedLines(cri.pieces, joinLines(lines)), outside.with(cri, true))
		return
	}
	objects, objectLines := s.jsonOf(lines)
	s.tryFormats(lines, objects, objectLines, outside)
	if len(outside.carriers) == maxCarriers {
		return
	}
	if objects != nil {
		s.tryEnvelopes(objects, joinLines(objectLines), outside)
	}
	for _, prefix := range prefixes {
		s.tryPrefix(prefix, lines, outside)
	}
}

// jsonOf returns the lines that are JSON objects, with their layout, or nil.
func (s *search) jsonOf(lines [][]byte) (*json.Layout, [][]byte) {
	objects := slices.DeleteFunc(slices.Clone(lines), func(line []byte) bool { return line[0] != '{' })
	if len(objects) == 0 {
		return nil, nil
	}
	return json.NewLayout(joinLines(objects), false, s.Seen), objects
}

func joinLines(lines [][]byte) []byte { return append(bytes.Join(lines, []byte("\n")), '\n') }

func (c carried) with(next carrier, hasTime bool) carried {
	c.carriers, c.hasTime = append(slices.Clip(c.carriers), next), c.hasTime || hasTime
	return c
}

func (s *search) tryPrefix(prefix carrier, lines [][]byte, outside carried) {
	var inside [][]byte
	var found, hasTime bool
	var r record.Row
	for _, line := range lines {
		rest, time := prefix.cut(line, &r)
		found = found || len(rest) < len(line) && (prefix.resembles == nil || !prefix.resembles(line))
		hasTime = hasTime || len(time) > 0
		if rest = idrule.Trim(rest); len(rest) > 0 {
			inside = append(inside, rest)
		}
	}
	if found {
		s.explore(inside, outside.with(prefix, hasTime))
	}
}

func (s *search) tryEnvelopes(objects *json.Layout, text []byte, outside carried) {
	fields := objects.Fields()
	for _, key := range envelopeKeys {
		if !slices.Contains(fields, key) {
			continue
		}
		envelope := carrier{key: key}
		if at := slices.IndexFunc(envelopeTimeKeys, func(key string) bool { return slices.Contains(fields, key) }); at >= 0 {
			envelope.timeKey = envelopeTimeKeys[at]
		}
		next := outside
		if len(outside.carriers) == 0 {
			next.envelope = cmp.Or(s.Objects, objects)
			// Other programs write Docker's key too, but with no line ending in any record.
			isDocker := key == "log" && !next.envelope.Flowing && contains(text, `\n"`)
			if isDocker {
				envelope.pieces = dockerPieces{}
			}
		}
		var inside [][]byte
		_ = record.EachSampled(objects, text, []string{key}, func(values [][]byte) { // any name binds
			inside = append(inside, values[0])
		})
		if envelope.pieces != nil && slices.ContainsFunc(record.SampleLines(text), envelope.pieces.continues) {
			inside = joinedLines(envelope.pieces, text)
		}
		s.explore(probeLines(joinLines(inside)), next.with(envelope, envelope.timeKey != ""))
	}
}

func (s *search) tryFormats(lines [][]byte, objects *json.Layout, objectLines [][]byte, outside carried) {
	base := reading{carried: outside, isWeb: true}
	for _, line := range lines {
		base.insideBytes += len(line)
	}
	if s.Template != nil {
		s.tryTemplate(s.Template, lines, base)
		return
	}
	if s.Likely != nil {
		s.tryTemplate(s.Likely, lines, base)
	}
	s.tryAccess(lines, base)
	if s.hasNumbers() {
		return // they count a table's columns, or the words of an access log
	}
	if slices.ContainsFunc(lines, hasMethod) {
		for _, template := range knownTemplates() {
			s.tryTemplate(template, lines, base)
		}
	}
	if objects != nil {
		base.inner = withNoise(objects)
		base.own, base.isWeb = findJSONNames(objects.Fields())
		if base.isWeb || len(outside.carriers) > 0 {
			s.tryKeyed(objectLines, base)
		}
	}
	if layout := sniffPairs(lines); layout != nil {
		base.inner, base.own = layout, layout.ownNames(lines)
		base.isWeb = base.own.isComplete()
		s.tryKeyed(lines, base)
	}
}

func (s *search) tryAccess(lines [][]byte, r reading) {
	p := accessParser{last: partClient}
	for _, line := range lines {
		if line[0] != '#' && p.split(line) && (bytes.IndexByte(line, '"') > 0 || isAddress(p.parts[partClient])) {
			r.count(line, p.doubt == "")
		}
	}
	if r.fitting > 0 {
		r.inner, r.own = Access{order: learnOrder(lines)}, findOwnNames(accessParts, "")
		s.offer(r)
	}
}

func (s *search) tryTemplate(t *Template, lines [][]byte, r reading) {
	m := t.newMatcher(len(t.variables) - 1)
	for _, line := range lines {
		if m.match(line) {
			r.count(line, true)
			if len(m.leftOver()) > 0 && t == s.Template {
				r.leftOver = m.leftOver()
			}
		} else if depth := m.failed + 2; t == s.Template && (depth > s.misfitDepth || depth == s.misfitDepth && looksLikeRequest(line)) {
			s.misfit, s.misfitDepth = m.explain(), depth
		}
	}
	if r.fitting > 0 {
		r.inner, r.own = t, findOwnNames(t.Fields(), "")
		if t == s.Template {
			r.template = t
		}
		s.offer(r)
	}
}

// tryKeyed is for JSON and pairs. A line fits if it has the client or, outside a web log, the first field that was named.
func (s *search) tryKeyed(lines [][]byte, r reading) {
	key := r.own.ip
	if !r.isWeb {
		at := slices.IndexFunc(s.Named, func(name string) bool { return has(r.inner, name) })
		if at < 0 {
			return
		}
		key = s.Named[at]
	}
	_ = record.EachSampled(r.inner, joinLines(lines), []string{key, record.Whole}, func(values [][]byte) { // the key is the layout's own
		if len(values[0]) > 0 {
			r.count(values[1], true)
		}
	})
	r.isKeyed = true
	s.offer(r)
}

func (r *reading) count(line []byte, isSure bool) {
	r.fitting++
	if isSure {
		r.sure++
	}
	if hasMethod(line) {
		r.withMethod++
	}
}

func (s *search) offer(r reading) {
	layout := r.layout(&s.Options)
	r.hasNamed = !slices.ContainsFunc(s.Named, func(name string) bool { return !has(layout, name) && record.ColumnNumber(name) < 0 })
	if (r.isWeb || r.hasNamed) && r.isBetter(&s.best) {
		s.best = r
	}
}

// layout puts a reading's steps together.
func (r *reading) layout(o *Options) record.Layout {
	layout := r.inner
	if len(r.carriers) > 0 {
		layout = new(r.carried)
	}
	if !r.isWeb {
		return layout
	}
	own := r.own
	if own.time == "" && r.hasTime {
		own.time = carrierTime
	}
	return &Log{Layout: layout, Template: r.template, own: own, trusted: o.Trusted, strict: o.Strict, keyed: r.isKeyed}
}
