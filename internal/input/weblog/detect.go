package weblog

import (
	"bytes"
	"fmt"
	"net/netip"
	"slices"

	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/json"
	"github.com/uniques-dev/uniques/internal/input/record"
)

// Options is what detection is told besides the start of the file.
type Options struct {
	Template *Template // the user's format, and then the only one that is tried
	Likely   *Template // a format to try beside the known ones
	IsLog    bool      // the user says that it is an access log
	IsLive   bool      // it is a pipe that may have sent no request yet

	Objects *json.Layout // set if the file looks like JSON
	IsJSON  bool         // the user says that it is
	Seen    *json.FieldsFound

	Named    []string // the fields that the user has named
	HasOwnID bool     // the id is among those
	Trusted  []netip.Prefix
	Strict   bool
}

func (o *Options) hasNumbers() bool {
	return slices.ContainsFunc(o.Named, func(name string) bool { return record.ColumnNumber(name) >= 0 })
}

// Found is the result of detection.
type Found struct {
	// Layout is nil if the file is no log. It is a [*Log], unless the lines
	// are another program's, which have the named fields as pairs or as carried JSON.
	Layout  record.Layout
	IsJSON  bool // the file's own records are JSON
	Warning string
}

// Detect works out, from the start of a file, whether it is a log and how its lines are read.
func Detect(sample []byte, o Options) (Found, error) {
	if o.Objects != nil && o.Template == nil {
		if own, ok := findJSONNames(o.Objects.Fields()); ok {
			whole := reading{carried: carried{inner: withNoise(o.Objects)}, own: own, isWeb: true, isKeyed: true}
			return Found{Layout: whole.layout(&o), IsJSON: true}, nil
		}
	}
	s := search{Options: o}
	lines := probeLines(sample)
	if o.Objects != nil && (o.Objects.Flowing || o.IsJSON && o.Template == nil) {
		s.tryEnvelopes(o.Objects, sample, carried{})
	} else {
		s.explore(lines, carried{})
	}
	best := &s.best
	switch {
	case best.fitting == 0 && o.Template != nil && !o.IsLive && s.misfit != "":
		return Found{}, fmt.Errorf("no line fits --log-format: %s", s.misfit)
	case best.fitting == 0 && o.Template != nil:
		*best = reading{carried: carried{inner: o.Template}, own: findOwnNames(o.Template.Fields(), ""), isWeb: true, template: o.Template}
	case best.fitting == 0 && o.IsLog:
		*best = reading{carried: carried{inner: Access{}}, own: findOwnNames(accessParts, ""), isWeb: true}
		o.Strict = o.Strict || !o.IsLive // so that a file with no request in it is refused
	case o.Template == nil && !o.IsLog && !s.isConvincing(sample, lines):
		return Found{}, nil
	}
	found := Found{Layout: best.layout(&o), IsJSON: best.envelope != nil}
	if best.leftOver != nil {
		found.Warning = fmt.Sprintf("a line goes on after the end of --log-format, with %.40q; check that the format lacks no field", best.leftOver)
	}
	return found, nil
}

// The formats are tried on the first lines, and on later ones that look like requests, in case the first are all noise.
const firstProbes, maxProbes = 40, 120

func probeLines(sample []byte) [][]byte {
	var lines [][]byte
	mayHaveRequests := contains(sample, "GET") || contains(sample, "POST")
	for line := range bytes.Lines(sample) {
		line = idrule.Trim(line)
		if len(line) > 0 && (len(lines) < firstProbes || looksLikeRequest(line)) {
			lines = append(lines, line)
		}
		if len(lines) == maxProbes || len(lines) == firstProbes && !mayHaveRequests {
			break
		}
	}
	return lines
}

// isConvincing tells a log with noise in it from another kind of file that has a few lines like a log's.
func (s *search) isConvincing(sample []byte, probes [][]byte) bool {
	best := &s.best
	if best.fitting == 0 || s.startsWithHeader(probes[0]) {
		return false
	}
	if best.envelope != nil && s.HasOwnID && !slices.ContainsFunc(s.Named, func(name string) bool { return !has(best.envelope, name) }) {
		return false // all that is wanted is in the JSON itself
	}
	if !best.isWeb {
		return best.fitting*2 >= len(probes)
	}
	var total, wordy int
	for _, line := range record.SampleLines(sample) {
		if line[0] != '#' {
			total++
			wordy += min(bytes.Count(line, []byte(" ")), 1)
		}
	}
	// Noise is words. A list of ids, or a table, has few spaces.
	mostlyWords := wordy*2 >= total || best.envelope != nil
	if best.withMethod > 0 && best.hasNamed && mostlyWords && !s.hasNumbers() {
		return true
	}
	requests := 0
	_ = record.EachSampled(best.layout(&s.Options), sample, []string{"ip"}, func([][]byte) { requests++ }) // with no ip there are none
	return requests > 0 && requests*4 >= total
}

// startsWithHeader reports whether the first line is a table's header with one of the named fields.
func (s *search) startsWithHeader(first []byte) bool {
	if first[0] == '{' || hasMethod(first) {
		return false
	}
	var cells []string
	for _, cell := range bytes.FieldsFunc(first, func(c rune) bool { return c == ',' || c == ';' || c == '|' || c == '\t' }) {
		cells = append(cells, string(bytes.Trim(cell, `" `)))
	}
	return slices.ContainsFunc(s.Named, func(name string) bool {
		at, err := record.FindName(cells, name)
		return at >= 0 || err != nil
	})
}
