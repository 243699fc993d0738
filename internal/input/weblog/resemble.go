package weblog

import (
	"bytes"
	"regexp"
	"slices"
	"sync"

	"github.com/uniques-dev/uniques/internal/input/record"
)

// These say what a file resembles when no format fits it, so that the user can be told what to do.

var clockOrAddress = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\d\d:\d\d:\d\d|\b\d{1,3}(\.\d{1,3}){3}\b|\b1\d{9}\.\d{3}`)
})

// ResemblesLog reports whether a quarter of the first lines have several fields, with
// a time, an address or an HTTP method among them, as the lines of any log do.
func ResemblesLog(sample []byte) bool {
	lines, count := probeLines(sample), 0
	for _, line := range lines {
		parts := bytes.FieldsFunc(line, func(c rune) bool { return c <= ' ' || c == '|' || c == ';' || c == ',' })
		if len(parts) >= 3 && (hasMethod(line) || clockOrAddress().Match(line)) {
			count++
		}
	}
	return count > 0 && count*4 >= len(lines)
}

// HasRequests reports whether one of the first lines looks like a web server's record of a request.
func HasRequests(sample []byte) bool {
	return slices.ContainsFunc(probeLines(sample), func(line []byte) bool {
		return looksLikeRequest(line) && bytes.IndexByte(line, '/') >= 0
	})
}

// PairKeys returns the keys of a file most of whose lines are pairs, such as key=value, or nil.
func PairKeys(sample []byte) []string {
	lines := record.SampleLines(sample)
	lines = lines[:min(len(lines), firstProbes)]
	layout := sniffPairs(lines)
	if layout == nil || 2*len(slices.DeleteFunc(slices.Clone(lines), layout.fits)) > len(lines) {
		return nil
	}
	return layout.keys
}
