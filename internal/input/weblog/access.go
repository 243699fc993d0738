package weblog

import (
	"bytes"
	"encoding/hex"
	"errors"
	"slices"

	"github.com/uniques-dev/uniques/internal/input/csv"
	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/input/scan"
)

// The parts of an access log's line, in the order in which they mostly come.
const (
	partHost = iota
	partClient
	partUser
	partTime
	partRequest
	partStatus
	partBytes
	partReferer
	partAgent
	partForwarded
	partCount
)

var accessParts = []string{"host", "ip", "user", "time", "request", "status", "bytes", "referer", "agent", "forwarded"}

var errNotAccess = errors.New("the line has no client address and time, as an access log's has")

// Access is the log of Apache, nginx, S3, ELB, ALB or HAProxy. Each line is
// recognised by itself, so a file may mix them.
type Access struct{ record.ByLine }

func (Access) Fields() []string { return accessParts }

// Bind also takes numbers, which count words as awk does.
func (Access) Bind(names []string) (func() record.Parser, error) {
	parts, last := make([]int, len(names)), record.AllColumns
	for i, name := range names {
		part, _ := record.FindName(accessParts, name) // the names all differ
		switch {
		case name == record.Whole:
			part = record.AllColumns
		case record.ColumnNumber(name) >= 0:
			part = partCount + record.ColumnNumber(name)
		case part < 0:
			return nil, &record.UnknownFieldError{Name: name, Fields: accessParts}
		}
		parts[i], last = part, max(last, part)
	}
	if slices.Contains(parts, partHost) {
		last = max(last, partRequest) // it may be in the URL
	}
	return func() record.Parser { return &accessParser{wanted: parts, last: last} }, nil
}

type accessParser struct {
	record.ByLine
	wanted []int
	last   int // parsing may stop after this part
	parts  [partCount][]byte
	words  [][]byte
}

func (p *accessParser) Parse(data []byte, r *record.Row) (int, error) {
	line, n := record.FirstLine(data)
	if line = idrule.Trim(line); len(line) == 0 || line[0] == '#' && p.last != record.AllColumns {
		return n, record.ErrNoRecord
	}
	if p.last != record.AllColumns && (!p.split(line, r) || !isLogWord(p.parts[partClient])) {
		return n, errNotAccess
	}
	for i, part := range p.wanted {
		switch {
		case part == record.AllColumns:
			r.Values[i] = line
		case part < partCount:
			r.Values[i] = dashless(p.parts[part])
		default:
			r.Values[i] = nthWord(line, part-partCount)
		}
	}
	return n, nil
}

func (p *accessParser) split(line []byte, r *record.Row) bool {
	p.parts = [partCount][]byte{}
	if client, time, rest, ok := splitUsual(line); ok {
		if p.parts[partClient], p.parts[partTime] = client, time; p.last >= partRequest {
			p.splitCombined(rest, r)
		}
		return true
	}
	open, end := bracketedTime(line)
	if open < 0 {
		return p.splitLoadBalancer(line, r)
	}
	p.parts[partTime] = line[open+1 : end]
	before, after := line[:open-1], line[end+1:]
	if !bytes.HasPrefix(after, []byte(` "`)) && (p.splitS3(before, after, r) || p.splitHAProxy(before, after, r)) {
		return true
	}
	if !p.splitClient(before) {
		return false
	}
	if p.last >= partRequest {
		p.splitCombined(after, r)
	}
	return true
}

// bracketedTime finds " [10/Feb/2012:16:42:07 -0500]" ahead of any quoted request.
func bracketedTime(line []byte) (open, end int) {
	for open = 1; open < len(line); open++ {
		next := bytes.IndexByte(line[open:], '[')
		if next < 0 {
			break
		}
		open += next
		const shortest, longest = len("1/Feb/2012:16:42"), len("2012-02-10T16:42:07.123456789 -05:00")
		inner := line[open+1 : min(len(line), open+2+longest)]
		length := bytes.IndexByte(inner, ']')
		if length >= shortest && line[open-1] == ' ' && inner[0]-'0' <= 9 && (inner[2] == '/' || inner[1] == '/' || inner[4] == '-') {
			return open, open + 1 + length
		}
	}
	return -1, -1
}

// splitClient reads "[syslog prefix:] [virtual host] client ident user".
func (p *accessParser) splitClient(before []byte) bool {
	p.words = csv.AppendWords(p.words[:0], before)
	words := p.words
	for i := len(words) - 3; i >= 0; i-- {
		if last := words[i][len(words[i])-1]; (last == ':' || last == '|') && !isAddress(words[i]) {
			words = words[i+1:]
			break
		}
	}
	if len(words) == 0 {
		return false
	}
	// The client is third from last, unless a user's name has spaces or fields were added.
	client := max(len(words)-3, 0)
	if !isAddress(words[client]) {
		if address := slices.IndexFunc(words, isAddress); address >= 0 {
			client = address
		} else if len(words) < 3 || len(words) > 4 || string(words[client+1]) != "-" {
			return false // only a proper line may name its client by host name
		}
	}
	p.parts[partClient] = bytes.TrimSuffix(words[client], []byte(","))
	chain := client
	for chain > 0 && bytes.HasSuffix(words[chain-1], []byte(",")) {
		chain--
	}
	if chain < client { // X-Forwarded-For stands in the client's place
		p.parts[partForwarded] = spanning(words[chain], words[client-1])
	}
	switch {
	case chain > 0:
		p.parts[partHost] = words[chain-1]
	case len(words) > 1 && bytes.IndexByte(words[client+1], '.') > 0 && !isAddress(words[client+1]):
		p.parts[partHost] = words[client+1] // OVH puts it in place of ident
	}
	if client+2 < len(words) {
		p.parts[partUser] = bytes.Trim(spanning(words[client+2], words[len(words)-1]), `"`)
	}
	return true
}

// splitCombined reads `"request" status bytes "referer" "agent" ... "forwarded"`.
func (p *accessParser) splitCombined(rest []byte, r *record.Row) {
	p.parts[partRequest], rest = nextQuoted(rest, r)
	if p.last <= partRequest {
		return
	}
	p.parts[partStatus], rest = nextWord(rest)
	p.parts[partBytes], rest = nextWord(rest)
	p.splitHeaders(rest, r)
}

func (p *accessParser) splitHeaders(rest []byte, r *record.Row) {
	if p.last < partReferer {
		return
	}
	p.parts[partReferer], rest = nextQuoted(rest, r)
	p.parts[partAgent], rest = nextQuoted(rest, r)
	for p.last >= partForwarded && p.parts[partForwarded] == nil && len(rest) > 0 {
		var extra []byte
		extra, rest = nextQuoted(rest, r)
		for hop := range bytes.SplitSeq(extra, []byte(",")) {
			if isAddress(bytes.TrimSpace(hop)) {
				p.parts[partForwarded] = extra
			}
		}
	}
}

// splitS3 reads `owner bucket [time] client requester id operation key "request" status error bytes ...`.
func (p *accessParser) splitS3(before, after []byte, r *record.Row) bool {
	client, rest := nextWord(after)
	if bytes.Count(before, []byte(" ")) != 1 || !isAddress(client) && string(client) != "-" {
		return false
	}
	p.parts[partHost], p.parts[partClient] = nthWord(before, 1), client
	p.parts[partUser], rest = nextWord(rest)
	for range 3 {
		_, rest = nextWord(rest)
	}
	if bytes.HasPrefix(rest, []byte(" - ")) {
		rest = rest[2:]
	} else {
		p.parts[partRequest], rest = nextQuoted(rest, r)
	}
	p.parts[partStatus], p.parts[partBytes] = nthWord(rest, 0), nthWord(rest, 2)
	p.splitHeaders(rest, r)
	return true
}

// splitHAProxy reads `... client:port [time] frontend backend/server timers status bytes ... "request"`.
func (p *accessParser) splitHAProxy(before, after []byte, r *record.Row) bool {
	client := withoutPort(before[bytes.LastIndexByte(before, ' ')+1:])
	if !isAddress(client) {
		return false
	}
	p.parts[partClient] = client
	if bytes.Count(nthWord(after, 2), []byte("/")) == 4 {
		p.parts[partStatus], p.parts[partBytes] = nthWord(after, 3), nthWord(after, 4)
		p.parts[partRequest], _ = nextQuoted(after, r)
	}
	return true
}

// splitLoadBalancer reads `[type] time name client:port target:port t t t status status in out "request" "agent"`.
func (p *accessParser) splitLoadBalancer(line []byte, r *record.Row) bool {
	head, _, _ := bytes.Cut(line, []byte(` "`))
	p.words = csv.AppendWords(p.words[:0], head)
	words := p.words
	if len(words) == 12 {
		words = words[1:]
	}
	if len(words) != 11 || len(words[0]) < len("2020-01-01T00:55:04Z") || words[0][10] != 'T' || !isAddress(withoutPort(words[2])) {
		return false
	}
	p.parts[partTime], p.parts[partClient] = words[0], withoutPort(words[2])
	p.parts[partStatus], p.parts[partBytes] = words[7], words[10]
	request, rest := nextQuoted(line[len(head):], r)
	p.parts[partRequest] = request
	p.parts[partAgent], _ = nextQuoted(rest, r)
	return true
}

// withoutPort is for logs that always write a port, even after an IPv6 address with no brackets.
func withoutPort(client []byte) []byte { return client[:max(bytes.LastIndexByte(client, ':'), 0)] }

// isLogWord rules out a client with colour codes or a column of a table run into it.
func isLogWord(word []byte) bool {
	return !slices.ContainsFunc(word, func(c byte) bool { return c < ' ' || c == ',' || c == ';' || c == '"' || c == '|' })
}

func isAddress(word []byte) bool {
	if len(word) < 2 {
		return false
	}
	_, ok := idrule.ParseIP(bytes.TrimSuffix(word, []byte(",")))
	return ok
}

// spanning returns the bytes from the start of first to the end of last, which are slices of one line.
func spanning(first, last []byte) []byte { return first[:cap(first)-cap(last)+len(last)] }

func nextWord(text []byte) (word, rest []byte) {
	for len(text) > 0 && text[0] == ' ' {
		text = text[1:]
	}
	if end := bytes.IndexByte(text, ' '); end >= 0 {
		return text[:end], text[end:]
	}
	return text, nil
}

func nthWord(text []byte, n int) []byte {
	word, rest := nextWord(text)
	for ; n > 0 && len(word) > 0; n-- {
		word, rest = nextWord(rest)
	}
	return word
}

// nextQuoted returns the next quoted field, unescaped. One that is cut off ends with the line.
func nextQuoted(text []byte, r *record.Row) (field, rest []byte) {
	open := 0
	for open < len(text) && text[open] != '"' {
		open++
	}
	if open == len(text) {
		return nil, nil
	}
	text = text[open+1:]
	if end, escaped := scan.ScanQuoted(text); !escaped && end < len(text) && endsField(text, end) {
		return idrule.Trim(text[:end]), text[end+1:]
	}
	out := r.Scratch
	for i := 0; i < len(text); i++ {
		c := text[i]
		var decoded [1]byte
		switch {
		case c == '"' && endsField(text, i):
			return idrule.Trim(r.Keep(out)), text[i+1:]
		case c != '\\' || i+1 == len(text):
		case text[i+1] == '"' || text[i+1] == '\\':
			i++
			c = text[i]
		case text[i+1] == 'x' && i+3 < len(text):
			if _, err := hex.Decode(decoded[:], text[i+2:i+4]); err == nil {
				c, i = decoded[0], i+3
			}
		}
		out = append(out, c)
	}
	return idrule.Trim(r.Keep(out)), nil
}

// endsField allows for old servers, which wrote a quote inside a field as it was.
func endsField(text []byte, quote int) bool {
	return quote+1 == len(text) || text[quote+1] == ' ' || text[quote+1] == '\t' || text[quote+1] == '"' && quote+2 < len(text) && text[quote+2] != ' '
}

// SniffAccess wants a quarter of the lines to be requests, since errors are often logged among them.
func SniffAccess(sample []byte) bool {
	p := accessParser{last: partStatus}
	var total, requests int
	for _, line := range record.SampleLines(sample) {
		if line[0] == '#' {
			continue
		}
		total++
		if p.split(line, &record.Row{}) && (bytes.IndexByte(line, '"') > 0 || isAddress(p.parts[partClient])) && isLogWord(p.parts[partClient]) {
			requests++
		}
	}
	return requests > 0 && requests*4 >= total
}
