package idrule

import (
	"bytes"
	"net/netip"
	"unsafe"
)

// IP returns an address with no port and in one spelling, appending to scratch
// where it must. Other text, such as a host name, comes back as it is.
func IP(text []byte, scratch *[]byte) []byte {
	if bytes.IndexByte(text, ':') < 0 {
		return text // an IPv4 address has one spelling already
	}
	address, ok := ParseIP(text)
	if !ok {
		return text
	}
	start := len(*scratch)
	*scratch = address.AppendTo(*scratch)
	return (*scratch)[start:]
}

// ParseIP reads an address that may have brackets, a port or an interface.
func ParseIP(text []byte) (netip.Addr, bool) {
	if inner, bracketed := bytes.CutPrefix(text, []byte("[")); bracketed {
		text, _, _ = bytes.Cut(inner, []byte("]"))
	} else if colon := bytes.LastIndexByte(text, ':'); colon > 0 && bytes.IndexByte(text[:colon], '.') > 0 {
		text = text[:colon]
	}
	text, _, _ = bytes.Cut(text, []byte("%"))
	if len(text) < len("::") {
		return netip.Addr{}, false
	}
	// With no interface, the address keeps no reference to the text.
	address, err := netip.ParseAddr(unsafe.String(&text[0], len(text)))
	return address.Unmap(), err == nil
}
