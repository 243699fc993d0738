package weblog

import (
	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/json"
	"github.com/uniques-dev/uniques/internal/input/record"
)

// unfit returns the error for a line that does not fit its log's format. Most such lines are noise:
// start-up messages, errors and stack traces. One that looks like a request is unreadable instead,
// so that a log whose format has changed is refused, and not counted in part.
func unfit(line []byte, unreadable error) error {
	if looksLikeRequest(line) {
		return unreadable
	}
	return record.ErrNoise
}

// looksLikeRequest reports whether a line names an HTTP method, and is not from nginx's or Apache's error log.
func looksLikeRequest(line []byte) bool {
	return hasMethod(line) && !contains(line, ", client: ") && !contains(line, "] [client ")
}

func hasMethod(line []byte) bool {
	for start := 0; start < len(line); start++ {
		end := start
		for end < len(line) && line[end]-'A' < 26 {
			end++
		}
		if end-start >= len("GET") {
			switch string(line[start:end]) {
			case "GET", "POST", "HEAD", "PUT", "DELETE", "PATCH", "OPTIONS", "CONNECT":
				return true
			}
		}
		start = end
	}
	return false
}

// jsonLines is JSON Lines among which there may be lines of plain text, which are noise.
type jsonLines struct{ *json.Layout }

// withNoise lets a JSON layout pass over text, unless its records span lines.
func withNoise(objects *json.Layout) record.Layout {
	if objects.Flowing {
		return objects
	}
	return jsonLines{objects}
}

func (j jsonLines) Unwrap() record.Layout { return j.Layout }

func (j jsonLines) Bind(names []string) (func() record.Parser, error) {
	newParser, err := j.Layout.Bind(names)
	keepsText := len(names) == 1 && names[0] == record.Whole
	return func() record.Parser { return &jsonLinesParser{newParser(), keepsText} }, err
}

type jsonLinesParser struct {
	record.Parser
	keepsText bool // only whole lines are wanted, and a line of text is one
}

func (p *jsonLinesParser) Parse(data []byte, r *record.Row) (int, error) {
	if data[0] == '{' {
		return p.Parser.Parse(data, r)
	}
	line, n := record.FirstLine(data)
	line = idrule.Trim(line)
	switch {
	case len(line) == 0 || line[0] == '{':
		return p.Parser.Parse(data, r)
	case p.keepsText:
		r.Values[0] = line
		return n, nil
	}
	return n, unfit(line, errNotRequest)
}
