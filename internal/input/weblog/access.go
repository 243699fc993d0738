package weblog

import (
	"bytes"
	"errors"
	"slices"

	"github.com/uniques-dev/uniques/internal/input/csv"
	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/record"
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
