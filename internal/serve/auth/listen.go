package auth

import (
	"crypto/tls"
	"fmt"
	"net"
	"net/netip"
	"strings"

	"github.com/uniques-dev/uniques/api"
)

// Listen opens an address, with TLS if there are certificate files. An address that it refuses is a [api.ErrInvalid].
func Listen(address string, tokens Tokens, certFile, keyFile string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, api.Invalid("cannot read the address %q: want one such as 127.0.0.1:8647", address)
	}
	if tokens.IsEmpty() && !IsLoopback(host) {
		return nil, api.Invalid("with no token set, it listens only on loopback, as in 127.0.0.1:%s; set UNIQUES_READ_TOKEN, UNIQUES_WRITE_TOKEN and UNIQUES_ADMIN_TOKEN", port)
	}
	if certFile == "" {
		return net.Listen("tcp", address)
	}
	certificate, err := tls.LoadX509KeyPair(certFile, keyFile)
	if err != nil {
		return nil, fmt.Errorf("load the TLS certificate: %w", err)
	}
	return tls.Listen("tcp", address, &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12})
}

// IsLoopback reports whether a host is this machine, by name or by address.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback() || strings.EqualFold(host, "localhost")
}
