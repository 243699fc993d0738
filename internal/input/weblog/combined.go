package weblog

import (
	"bytes"
	"slices"

	"github.com/uniques-dev/uniques/internal/input/csv"
)

// This file reads what follows the time in the combined format:
//
//	"request" status bytes "referer" "agent" "forwarded"
//
// People add, drop and move these fields, so none is taken for its place alone: it must
// also look like what it is. Where the looks leave a choice, the line gets a warning.

const (
	doubtStatus = "the status and bytes are not where the combined format has them; describe the log's lines with --log-format"
	doubtAgent  = "the user agent has no quotes around it, and was not read; describe the log's lines with --log-format"
)

func (p *accessParser) splitCombined(text []byte) {
	if p.last < partRequest {
		return
	}
	var before []byte
	request, rest := nextQuoted(text)
	if !hasPrefix(text, ` "`) || !isUsualRequest(request) {
		before, request, rest = findRequest(text)
	}
	p.parts[partRequest] = request
	if p.wantsStatus {
		rest = p.splitStatus(before, rest)
	}
	p.splitHeaders(rest)
}

// isUsualRequest is the quick test that spares most lines the search of findRequest.
func isUsualRequest(request []byte) bool {
	protocol := len(request) - len(" HTTP/1.1")
	return protocol > 0 && hasPrefix(request[protocol:], " HTTP/")
}

// findRequest returns the first quoted field that looks like a request, with the text on either side.
// If the request is junk, it takes the quoted field before the status, or else the first.
func findRequest(text []byte) (before, request, rest []byte) {
	for _, fits := range [...]func(field, after []byte) bool{
		func(field, after []byte) bool {
			return startsWithStatus(after) && (len(field) < 2 || isRequestLine(field))
		},
		func(field, _ []byte) bool { return isRequestLine(field) },
		func(_, after []byte) bool { return startsWithStatus(after) },
		func(_, _ []byte) bool { return true },
	} {
		for field, after := nextQuoted(text); field != nil; field, after = nextQuoted(after) {
			if fits(field, after) {
				return text[:cap(text)-cap(field)-1], field, after
			}
		}
	}
	return nil, nil, text
}

func isStatus(word []byte) bool { return len(word) == 3 && isInteger(word) }

func startsWithStatus(text []byte) bool {
	return len(text) >= 4 && isStatus(text[1:4]) && (len(text) == 4 || text[4] == ' ')
}

func isCount(word []byte) bool { return isInteger(word) || string(word) == "-" }

// splitStatus finds the status and the bytes, given what stands before and after the request.
// It returns what is left to search for quoted fields.
func (p *accessParser) splitStatus(before, after []byte) (rest []byte) {
	const sizeStart = len(" 200 ")
	if len(before) <= 1 && len(after) > sizeStart && startsWithStatus(after) {
		end := sizeStart + digitRun(after[sizeStart:])
		if after[sizeStart] == '-' {
			end++
		}
		if end == len(after) || hasPrefix(after[end:], ` "`) {
			p.parts[partStatus], p.parts[partBytes] = after[1:sizeStart-1], after[sizeStart:end]
			return after[end:]
		}
	}
	// Gather the whole numbers, up to the first quoted field that is not one.
	p.words = csv.AppendWords(p.words[:0], before)
	ahead := len(p.words)
	p.words = csv.AppendWords(p.words, after)
	numbers, firstAfter := p.words[:0], 0
	for i, word := range p.words {
		bare := bytes.Trim(word, `"`)
		if isInteger(bare) || i >= ahead && string(word) == "-" {
			numbers = append(numbers, bare)
		} else if i >= ahead && word[0] == '"' && slices.ContainsFunc(numbers, isStatus) {
			break
		}
		if i < ahead {
			firstAfter = len(numbers)
		}
	}
	at := slices.IndexFunc(numbers, isStatus)
	if len(numbers) >= firstAfter+2 && isStatus(numbers[firstAfter]) {
		at = firstAfter // the usual place
	}
	if at >= 0 {
		p.parts[partStatus] = numbers[at]
	}
	if at >= 0 && at+1 < len(numbers) {
		p.parts[partBytes] = numbers[at+1]
	}
	statusIsSure := at == 0 && (firstAfter == 0 || len(numbers) <= 2) || at > 0 && !slices.ContainsFunc(numbers[:at], isStatus) && len(numbers) == at+2
	bytesAreSure := statusIsSure && len(numbers) <= at+2
	if !statusIsSure && slices.Contains(p.wanted, partStatus) || !bytesAreSure && slices.Contains(p.wanted, partBytes) {
		p.doubt = doubtStatus
	}
	return after
}

// headerOrder says which of the quoted fields after the request is the referer, and which the agent.
// It is -1 for one that is not logged.
type headerOrder struct{ referer, agent int }

var usualOrder = headerOrder{referer: 0, agent: 1}

// learnOrder finds where most lines have the referer and the agent. That places
// the values whose own looks say nothing, such as "-" or "Twitterbot".
func learnOrder(lines [][]byte) *headerOrder {
	const places = 16
	var urls, agents [places]int
	p := accessParser{last: partForwarded, order: usualOrder}
	for _, line := range lines {
		p.quoted = p.quoted[:0]
		if !p.split(line) {
			continue
		}
		for i, field := range p.quoted[:min(len(p.quoted), places)] {
			if looksLikeAgent(field) {
				agents[i]++
			} else if looksLikeURL(field) {
				urls[i]++
			}
		}
	}
	order := usualOrder
	if most := slices.Max(agents[:]); most > agents[order.agent] {
		order.agent = slices.Index(agents[:], most)
		order.referer = order.agent - 1
	}
	// A URL after the usual two fields is more likely an upstream's, as Traefik logs it.
	if order != usualOrder && slices.Max(urls[:]) > 0 {
		order.referer = slices.Index(urls[:], slices.Max(urls[:]))
	}
	if order.referer == order.agent {
		order.referer = -1
	}
	return &order
}

// splitHeaders finds the referer, the agent and the forwarded chain among the quoted fields of text.
func (p *accessParser) splitHeaders(text []byte) {
	if p.last < partReferer {
		return
	}
	order, quoted := p.order, p.quoted[:0]
	for field, rest := nextQuoted(text); field != nil; field, rest = nextQuoted(rest) {
		if len(quoted) == usualOrder.agent && order == usualOrder && p.last < partForwarded && looksLikeAgent(field) {
			p.parts[partReferer], p.parts[partAgent] = quoted[0], field
			return
		}
		quoted = append(quoted, field)
		p.quoted = quoted
	}
	if order.agent >= len(quoted) || !looksLikeAgent(quoted[order.agent]) {
		// This line may be of another shape than most. A later field than the agent's place is taken
		// only if it is a browser's, since an added one such as "TLSv1/AES" can look like a program.
		at := slices.IndexFunc(quoted, looksLikeAgent)
		if at >= 0 && (at < order.agent || hasPrefix(quoted[at], "Mozilla/")) {
			order = headerOrder{referer: slices.IndexFunc(quoted, looksLikeURL), agent: at}
		} else if contains(text, " Mozilla/") && order.agent >= len(quoted) {
			p.doubt = doubtAgent
		}
	}
	for i, field := range quoted {
		switch {
		case i == order.agent:
			p.parts[partAgent] = field
		case i == order.referer:
			p.parts[partReferer] = field
		case p.last >= partForwarded && p.parts[partForwarded] == nil && hasAddress(field):
			p.parts[partForwarded] = field
		}
	}
}

// looksLikeAgent reports whether text starts with a product and its version, as in "curl/8.5.0".
func looksLikeAgent(text []byte) bool {
	if hasPrefix(text, "Mozilla/") {
		return true
	}
	product, version, _ := bytes.Cut(text, []byte("/"))
	if len(product) == 0 || len(version) == 0 || !isLetter(product[0]) || !isDigit(version[0]) {
		return false
	}
	// A referer may lack its scheme, as in "example.com/2026".
	return string(product) != "HTTP" && !bytes.ContainsAny(product, ".:=")
}

func looksLikeURL(text []byte) bool {
	colon := bytes.IndexByte(text, ':')
	return colon > 0 && hasPrefix(text[colon:], "://") && bytes.IndexByte(text[:colon], ' ') < 0
}
