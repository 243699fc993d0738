package weblog

import (
	"bytes"

	"github.com/uniques-dev/uniques/internal/input/csv"
)

// splitS3 reads `owner bucket [time] client requester id operation key "request" status error bytes ...`.
func (p *accessParser) splitS3(before, after []byte) bool {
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
		p.parts[partRequest], rest = nextQuoted(rest)
	}
	p.parts[partStatus], p.parts[partBytes] = nthWord(rest, 0), nthWord(rest, 2)
	p.splitHeaders(rest)
	return true
}

// splitHAProxy reads `... client:port [time] frontend backend/server timers status bytes ... "request"`.
func (p *accessParser) splitHAProxy(before, after []byte) bool {
	client := withoutPort(before[bytes.LastIndexByte(before, ' ')+1:])
	if !isAddress(client) {
		return false
	}
	p.parts[partClient] = client
	if bytes.Count(nthWord(after, 2), []byte("/")) != 4 { // a TCP connection, or a format of the user's own
		if bytes.IndexByte(after, '"') >= 0 {
			p.splitCombined(after)
		}
		return true
	}
	p.parts[partStatus], p.parts[partBytes] = nthWord(after, 3), nthWord(after, 4)
	p.parts[partRequest], _ = nextQuoted(after)
	if p.last >= partReferer {
		p.splitCaptured(after)
	}
	return true
}

// splitCaptured tells HAProxy's captured request headers, `{one|another}`, by their looks.
func (p *accessParser) splitCaptured(after []byte) {
	beforeRequest, _, _ := bytes.Cut(after, []byte(`"`))
	_, captured, _ := bytes.Cut(beforeRequest, []byte("{"))
	captured, _, _ = bytes.Cut(captured, []byte("}"))
	for header := range bytes.SplitSeq(captured, []byte("|")) {
		switch {
		case looksLikeAgent(header):
			p.parts[partAgent] = header
		case looksLikeURL(header):
			p.parts[partReferer] = header
		case hasAddress(header):
			p.parts[partForwarded] = header
		}
	}
}

// splitLoadBalancer reads `[type] time name client:port target:port t t t status status in out "request" "agent"`.
func (p *accessParser) splitLoadBalancer(line []byte) bool {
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
	request, rest := nextQuoted(line[len(head):])
	p.parts[partRequest] = request
	p.parts[partAgent], _ = nextQuoted(rest)
	return true
}
