package weblog

import (
	"bytes"

	"github.com/uniques-dev/uniques/internal/input/record"
)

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
