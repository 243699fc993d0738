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

// Each proxy adds the address that it was called from to the end of a chain: "client, proxy, proxy".
// A log may have that chain in a field of its own, in the client's place, or both. Its start is
// whatever the client chose to send, so it is read from the end, and only as far as the proxies are trusted.

const doubtChain = "the client is a chain of addresses, whose last was taken; to count the clients behind a proxy, pass its range to --trust-proxy"

// client makes the field ip.
func (p *webParser) client(peer, forwarded []byte, r *record.Row) []byte {
	if len(forwarded) == 0 && isDotted(peer) {
		return peer
	}
	if bytes.IndexByte(peer, ',') >= 0 {
		var chain []byte
		chain, peer = cutLastHop(peer)
		if p.trusted == nil && hasAddress(chain) {
			r.Remark = doubtChain
		}
		peer = p.pastProxies(peer, chain)
	}
	peer = dashless(p.pastProxies(peer, forwarded))
	if scan.IndexNear(peer, ':') < 0 {
		return peer // IPv4, or a name
	}
	return idrule.IP(peer, &r.Scratch)
}

// pastProxies returns the first address that is not trusted, going from peer back along the chain.
func (p *webParser) pastProxies(peer, chain []byte) []byte {
	for len(dashless(chain)) > 0 && p.isTrusted(peer) {
		var hop []byte
		chain, hop = cutLastHop(chain)
		if isAddress(hop) {
			peer = hop
		} else if len(hop) > 0 {
			break
		}
	}
	return peer
}

func (p *webParser) isTrusted(text []byte) bool {
	address, ok := idrule.ParseIP(text)
	return ok && slices.ContainsFunc(p.trusted, func(prefix netip.Prefix) bool { return prefix.Contains(address) })
}

// forwarded falls back on the start of a chain in the client's place.
func (*webParser) forwarded(forwarded, peer []byte, _ *record.Row) []byte {
	if len(dashless(forwarded)) == 0 {
		forwarded, _ = cutLastHop(peer)
	}
	return dashless(forwarded)
}

// cutLastHop splits a chain at its last comma.
func cutLastHop(chain []byte) (rest, hop []byte) {
	comma := bytes.LastIndexByte(chain, ',')
	rest, hop = chain[:max(comma, 0)], chain[comma+1:]
	// IIS writes a space as +, and CloudFront as %20.
	hop = bytes.TrimPrefix(bytes.Trim(hop, " +"), []byte("%20"))
	if _, address, ok := bytes.Cut(hop, []byte("for=")); ok { // the header Forwarded
		address, _, _ = bytes.Cut(address, []byte(";"))
		hop = bytes.Trim(address, `"`)
	}
	return rest, hop
}

// ProxyHint warns where most requests came through a proxy, so that "ip" counts proxies.
func ProxyHint(web *Log, sample []byte) string {
	if web.trusted != nil || web.own.forwarded == "" {
		return ""
	}
	var total, proxied int
	var proxy string
	err := record.EachSampled(web.Layout, sample, []string{web.own.ip, web.own.forwarded}, func(values [][]byte) {
		_, peer := cutLastHop(values[0])
		peer = idrule.IP(peer, new([]byte))
		if len(peer) > 0 {
			total++
		}
		if len(dashless(values[1])) > 0 && !bytes.Contains(values[1], peer) {
			proxied, proxy = proxied+1, string(peer)
		}
	})
	if err != nil || proxied*2 <= total {
		return ""
	}
	return fmt.Sprintf("most requests came through a proxy, such as %.45s; to count the clients behind it, pass its range to --trust-proxy", proxy)
}

// withoutPort is for logs that always write a port, even after an IPv6 address with no brackets.
func withoutPort(client []byte) []byte { return client[:max(bytes.LastIndexByte(client, ':'), 0)] }

// isClient reports whether text can stand in the client's place: an address, a chain, a host name
// or a hash. It rules out an address that something else has run into, as in "access.log:192.0.2.1".
func isClient(text []byte) bool {
	if isDotted(text) {
		return true
	}
	if bytes.IndexByte(text, ',') >= 0 {
		_, hop := cutLastHop(text)
		return isAddresses(text) || contains(text, ", ") && isAddress(hop) && !bytes.ContainsAny(text, "\"|\t")
	}
	if isAddress(text) || hasPrefix(text, "unix:") {
		return true
	}
	if colon := bytes.LastIndexByte(text, ':'); colon > 0 && isInteger(text[colon+1:]) {
		text = text[:colon]
	}
	tail := text[len(bytes.TrimRight(text, "0123456789.")):]
	if len(tail) < len(text) && bytes.Count(tail, []byte(".")) >= 3 {
		return false
	}
	return !slices.ContainsFunc(text, func(c byte) bool { return c <= ' ' || c == ';' || c == '"' || c == '|' || c == ':' })
}

func isAddress(word []byte) bool {
	// Most words are ruled out here, since a failed parse allocates its error.
	if len(word) < 2 || !isDigit(word[0]) && bytes.IndexByte(word, ':') < 0 || !bytes.ContainsAny(word, ".:") {
		return false
	}
	// ParseIP drops whatever follows an IPv4 address and a colon, but only a port may.
	colon := bytes.LastIndexByte(word, ':')
	if colon > 0 && bytes.IndexByte(word[:colon], '.') > 0 && !isInteger(word[colon+1:]) {
		return false
	}
	_, ok := idrule.ParseIP(word)
	return ok
}

// isAddresses reports whether text is an address, or a chain of nothing else.
func isAddresses(text []byte) bool {
	text = bytes.TrimSuffix(text, []byte(","))
	found := false
	for len(text) > 0 {
		var hop []byte
		text, hop = cutLastHop(text)
		if isAddress(hop) {
			found = true
		} else if string(hop) != "unknown" {
			return false
		}
	}
	return found
}

// hasAddress reports whether any hop of a chain is an address.
func hasAddress(chain []byte) bool {
	for len(chain) > 0 {
		var hop []byte
		chain, hop = cutLastHop(chain)
		if isAddress(hop) {
			return true
		}
	}
	return false
}
