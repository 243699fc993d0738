package weblog

import (
	"bytes"
	"cmp"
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

var errNotAccess = errors.New("the line has no client address and time where an access log has them; describe the log's lines with --log-format")

// Access is the log of Apache, nginx, S3, ELB, ALB or HAProxy. Each line is
// recognised by itself, so a file may mix them.
type Access struct {
	record.ByLine
	order *headerOrder // nil for the usual one
}

func (Access) Fields() []string { return accessParts }

// Bind also takes numbers, which count words as awk does.
func (a Access) Bind(names []string) (func() record.Parser, error) {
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
	wantsStatus := slices.Contains(parts, partStatus) || slices.Contains(parts, partBytes)
	order := *cmp.Or(a.order, &usualOrder)
	return func() record.Parser {
		return &accessParser{wanted: parts, last: last, wantsStatus: wantsStatus, order: order}
	}, nil
}

type accessParser struct {
	record.ByLine
	wanted      []int
	last        int  // parsing may stop after this part
	wantsStatus bool // or the bytes
	parts       [partCount][]byte
	order       headerOrder
	doubt       string // about the last line
	words       [][]byte
	quoted      [][]byte
}

func (p *accessParser) Parse(data []byte, r *record.Row) (int, error) {
	line, n := record.FirstLine(data)
	if line = idrule.Trim(line); len(line) == 0 || line[0] == '#' && p.last != record.AllColumns {
		return n, record.ErrNoRecord
	}
	if p.last != record.AllColumns && !p.split(line) {
		return n, unfit(line, errNotAccess)
	}
	if p.doubt != "" {
		r.Remark = p.doubt
	}
	for i, part := range p.wanted {
		switch {
		case part == record.AllColumns:
			r.Values[i] = line
		case part == partRequest || part == partReferer || part == partAgent:
			r.Values[i] = dashless(unescaped(p.parts[part], r))
		case part < partCount:
			r.Values[i] = dashless(p.parts[part])
		default:
			r.Values[i] = nthWord(line, part-partCount)
		}
	}
	return n, nil
}

// split fills in the parts, and reports whether the line has a client and a time.
func (p *accessParser) split(line []byte) bool {
	p.parts, p.doubt = [partCount][]byte{}, ""
	if client, time, rest, ok := splitUsual(line); ok {
		p.parts[partClient], p.parts[partTime] = client, time
		p.splitCombined(rest)
		return isClient(client)
	}
	if hasPrefix(line, `{"`) {
		return false // JSON that quotes a request
	}
	open, end := bracketedTime(line)
	if open < 0 {
		return p.splitLoadBalancer(line)
	}
	p.parts[partTime] = line[open+1 : end]
	before, after := line[:open-1], line[end+1:]
	if !hasPrefix(after, ` "`) && (p.splitS3(before, after) || p.splitHAProxy(before, after)) {
		return true
	}
	if !p.splitClient(before) {
		return false
	}
	p.splitCombined(after)
	return isClient(p.parts[partClient])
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
		if length >= shortest && (line[open-1] == ' ' || line[open-1] == '\t') && inner[0]-'0' <= 9 && (inner[2] == '/' || inner[1] == '/' || inner[4] == '-') {
			return open, open + 1 + length
		}
	}
	return -1, -1
}

const doubtClient = "the line has two addresses before its time, and which is the client was guessed; describe the log's lines with --log-format"

// splitClient reads "[syslog prefix:] [virtual host] client ident user".
func (p *accessParser) splitClient(before []byte) bool {
	p.words = csv.AppendWords(p.words[:0], before)
	words := p.words
	for i := len(words) - 3; i >= 0; i-- {
		last := words[i][len(words[i])-1]
		if (last == ':' || last == '|') && !isAddress(words[i]) {
			words = words[i+1:]
			break
		}
	}
	client := findClient(words)
	if client < 0 {
		return false
	}
	// X-Forwarded-For may stand in the client's place, as "client, proxy".
	first, last := client, client
	for first > 0 && bytes.HasSuffix(words[first-1], []byte(",")) {
		first--
	}
	for last+1 < len(words) && bytes.HasSuffix(words[last], []byte(",")) {
		last++
	}
	p.parts[partClient] = spanning(words[first], words[last])
	for i, word := range words {
		word = bytes.Trim(word, `"()[],`)
		if (i < first || i > last) && hasAddress(word) && !bytes.Contains(p.parts[partClient], word) {
			p.doubt = doubtClient
		}
	}
	after := words[last+1:]
	switch {
	case first > 0:
		p.parts[partHost] = bytes.Trim(words[first-1], `"`)
	case len(after) > 0 && bytes.IndexByte(after[0], '.') > 0 && p.doubt == "":
		p.parts[partHost] = after[0] // OVH and lighttpd put it in place of ident
	}
	if len(after) >= 2 {
		user := after[1:]
		for len(user) > 1 && len(dashless(user[0])) == 0 {
			user = user[1:] // an added field
		}
		p.parts[partUser] = bytes.Trim(spanning(user[0], user[len(user)-1]), `"`)
	}
	return true
}

// findClient returns the client's place among the words before the time, or -1.
// It is third from last, unless a user's name has spaces or fields were added.
func findClient(words [][]byte) int {
	if len(words) == 0 {
		return -1
	}
	client := max(len(words)-3, 0)
	if isAddresses(words[client]) {
		return client
	}
	if address := slices.IndexFunc(words, isAddresses); address >= 0 {
		return address
	}
	if len(words) < 3 || len(words) > 4 || string(words[client+1]) != "-" {
		return -1 // only a proper line may name its client by host name
	}
	return client
}
