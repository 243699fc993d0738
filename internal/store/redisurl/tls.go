package redisurl

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"os"
)

// loadTLS leaves the server's name out, so that each node is checked against its own.
func loadTLS(ca, cert, key string) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if ca != "" {
		text, err := os.ReadFile(ca)
		if err != nil {
			return nil, fmt.Errorf("ca: %w", err)
		}
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("ca: %s has no certificate in PEM form", ca)
		}
	}
	if cert != "" || key != "" {
		pair, err := tls.LoadX509KeyPair(cert, cmp.Or(key, cert))
		if err != nil {
			return nil, fmt.Errorf("cert and key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// dialTLS connects to a node. A Cluster or a Sentinel often announces nodes by their addresses, while the
// certificate has the service's name. So a node may also prove that it is one of the hosts in the URL.
func (u *URL) dialTLS(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := tls.Dialer{NetDialer: &net.Dialer{Timeout: u.Options.DialTimeout}, Config: u.Options.TLSConfig.Clone()}
	conn, err := dialer.DialContext(ctx, network, address)
	wrongName, ok := errors.AsType[x509.HostnameError](err)
	if !ok {
		return conn, err
	}
	for _, named := range u.Options.Addrs {
		host, _, _ := net.SplitHostPort(named) // it was joined here
		if wrongName.Certificate.VerifyHostname(host) == nil {
			dialer.Config.ServerName = host
			return dialer.DialContext(ctx, network, address)
		}
	}
	return nil, err
}
