package weblog

import (
	"bytes"
	"errors"
	"slices"

	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/record"
)

// A pairSyntax is a way to write lines whose fields each carry their name.
type pairSyntax struct {
	separator byte // between pairs
	assign    byte // between a key and its value
}

var pairSyntaxes = []pairSyntax{
	{'\t', ':'}, // LTSV
	{'\t', '='},
	{'|', '='},
	{' ', '='}, // logfmt, Splunk's formats, Heroku's router
}

// pairs is the layout of such lines.
type pairs struct {
	record.ByLine
	pairSyntax
	keys []string // those of the sample
}

// sniffPairs returns the syntax that finds most pairs in the lines, or nil if none finds two on a line.
func sniffPairs(lines [][]byte) *pairs {
	const maxKeys = 200
	var best *pairs
	bestCount := 0
	for _, syntax := range pairSyntaxes {
		layout, count := &pairs{pairSyntax: syntax}, 0
		for _, line := range lines {
			if !syntax.fits(line) {
				continue
			}
			for key, _, rest := syntax.next(line); key != nil; key, _, rest = syntax.next(rest) {
				count++
				if len(layout.keys) < maxKeys && !slices.Contains(layout.keys, string(key)) {
					layout.keys = append(layout.keys, string(key))
				}
			}
		}
		if count > bestCount {
			best, bestCount = layout, count
		}
	}
	return best
}

// fits reports whether a line has two pairs or more.
func (s pairSyntax) fits(line []byte) bool {
	if line[0] == '{' || bytes.IndexByte(line, s.separator) < 0 || bytes.IndexByte(line, s.assign) < 0 {
		return false
	}
	_, _, rest := s.next(line)
	second, _, _ := s.next(rest)
	return second != nil
}

// keyLength returns the length of the key that starts text, or 0 if no pair starts there.
func (s pairSyntax) keyLength(text []byte) int {
	for i, c := range text {
		switch {
		case c == s.assign:
			return i
		case isLetter(c) || c == '_' || c == '@':
		case i == 0 || !isDigit(c) && c != '-' && c != '.':
			return 0
		}
	}
	return 0
}

// next returns the first pair of text, passing over words that are none. The key is nil after the last.
func (s pairSyntax) next(text []byte) (key, value, rest []byte) {
	for len(text) > 0 {
		if text[0] == ' ' || text[0] == s.separator {
			text = text[1:]
			continue
		}
		length := s.keyLength(text)
		if length == 0 {
			_, text = s.cutValue(text, false)
			continue
		}
		key = text[:length]
		value, rest = s.cutValue(text[length+1:], s.separator == ' ' && holdsSpaces(key))
		return key, value, rest
	}
	return nil, nil, nil
}

// holdsSpaces reports whether a key's value may have spaces, even with no quotes around it.
func holdsSpaces(key []byte) bool {
	switch string(key) {
	case "time", "time_local", "timestamp", "ts", "date", "datetime", "request", "req", "ua", "agent", "user_agent", "useragent", "http_user_agent":
		return true
	}
	return false
}

// cutValue returns the value that starts text, less its quotes.
func (s pairSyntax) cutValue(text []byte, toNextKey bool) (value, rest []byte) {
	if len(text) > 0 && text[0] == '"' && s.assign == '=' {
		if end := nextQuote(text, 1); end > 0 {
			return text[1:end], text[end+1:]
		}
	}
	end := 0
	for {
		length := bytes.IndexByte(text[end:], s.separator)
		if length < 0 {
			return text, nil
		}
		end += length
		inChain := s.separator == ' ' && end > 0 && text[end-1] == ','
		if !inChain && !toNextKey || s.keyLength(text[end+1:]) > 0 {
			break
		}
		end++
	}
	if s.separator == ' ' {
		return bytes.TrimRight(text[:end], ",;"), text[end:] // as in "a=1, b=2"
	}
	return text[:end], text[end:]
}

func (l *pairs) Fields() []string { return l.keys }

// clientKey returns a key that has the client although its name does not say so, or "".
// In LTSV that is "host", as in Apache's %h.
func (l *pairs) clientKey(lines [][]byte) string {
	for _, name := range []string{"src", "src_ip", "source_ip", "remote", "addr", "host"} {
		var filled, addresses int
		_ = record.EachSampled(l, bytes.Join(lines, []byte("\n")), []string{name}, func(values [][]byte) { // an unknown key has no values
			if len(values[0]) > 0 {
				filled++
			}
			if isAddresses(values[0]) {
				addresses++
			}
		})
		if addresses*2 > filled {
			return name
		}
	}
	return ""
}

// ownNames returns what the pairs call the web fields.
func (l *pairs) ownNames(lines [][]byte) ownNames {
	own := findOwnNames(l.keys, "")
	if own.ip != "" && !own.ipIsForwarded {
		return own
	}
	key := l.clientKey(lines)
	if key == "" {
		return own
	}
	others := slices.DeleteFunc(slices.Clone(l.keys), func(other string) bool { return other == key })
	own = findOwnNames(others, "")
	own.ip, own.forwarded = key, own.ip
	return own
}

func (l *pairs) Bind(names []string) (func() record.Parser, error) {
	columns, err := record.FindColumns(l.keys, names)
	if err != nil {
		return nil, err
	}
	p := &pairsParser{pairSyntax: l.pairSyntax, keys: make([]string, len(names))}
	for i, column := range columns {
		if column != record.AllColumns {
			p.keys[i] = l.keys[column]
			p.wanted++
		}
	}
	return func() record.Parser { return p }, nil
}

// pairsParser has no state, so goroutines share one.
type pairsParser struct {
	record.ByLine
	pairSyntax
	keys   []string // record.Whole for the line
	wanted int      // the keys that are not that
}

var errNoPairs = errors.New("the line does not name its fields, as the others do")

func (p *pairsParser) Parse(data []byte, r *record.Row) (int, error) {
	line, n := record.FirstLine(data)
	if line = idrule.Trim(line); len(line) == 0 {
		return n, record.ErrNoRecord
	}
	for i, key := range p.keys {
		r.Values[i] = nil
		if key == record.Whole {
			r.Values[i] = line
		}
	}
	missing, count := p.wanted, 0
	for rest := line; missing > 0; count++ {
		var key, value []byte
		if key, value, rest = p.next(rest); key == nil {
			break
		}
		// The first of a key wins, since a later one may be text that a client sent.
		for i, wanted := range p.keys {
			if wanted == string(key) && r.Values[i] == nil {
				r.Values[i] = value
				missing--
			}
		}
	}
	if missing > 0 && missing == p.wanted && count < 2 {
		return n, unfit(line, errNoPairs)
	}
	for i, key := range p.keys {
		if key != record.Whole {
			r.Values[i] = dashless(unescaped(r.Values[i], r))
		}
	}
	return n, nil
}
