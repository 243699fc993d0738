package weblog

import (
	"bytes"
	"fmt"
	"net/netip"
	"slices"

	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/input/scan"
)

// client walks the forwarded chain from its end, as only what a trusted proxy added can be believed.
func (p *webParser) client(peer, chain []byte, r *record.Row) []byte {
	for len(dashless(chain)) > 0 && p.isTrusted(peer) {
		comma := bytes.LastIndexByte(chain, ',')
		// IIS writes a space as +, and CloudFront as %20.
		if hop := bytes.TrimPrefix(bytes.Trim(chain[comma+1:], " +"), []byte("%20")); isAddress(hop) {
			peer = hop
		} else if len(hop) > 0 {
			break
		}
		chain = chain[:max(comma, 0)]
	}
	if peer = dashless(peer); scan.IndexNear(peer, ':') < 0 {
		return peer // IPv4, or a name
	}
	return idrule.IP(peer, &r.Scratch)
}

func (p *webParser) isTrusted(text []byte) bool {
	address, ok := idrule.ParseIP(text)
	return ok && slices.ContainsFunc(p.trusted, func(prefix netip.Prefix) bool { return prefix.Contains(address) })
}

// ProxyHint warns where most requests came through a proxy, so that "ip" counts proxies.
func ProxyHint(web *Log, sample []byte) string {
	var total, proxied int
	var proxy string
	err := record.EachSampled(web, sample, []string{"ip", "forwarded"}, func(values [][]byte) {
		total++
		if len(values[1]) > 0 && !bytes.Contains(values[1], values[0]) {
			proxied, proxy = proxied+1, string(values[0])
		}
	})
	if err != nil || web.trusted != nil || proxied*2 <= total {
		return ""
	}
	return fmt.Sprintf("most requests came through a proxy, such as %.45s; to count the clients behind it, pass its range to --trust-proxy", proxy)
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
