package httpapi

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/uniques-dev/uniques/api"
)

// Listen opens an address, with TLS if there are certificate files. An address that it refuses is a [api.ErrInvalid].
func Listen(address string, tokens Tokens, certFile, keyFile string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, api.Invalid("cannot read the address %q: want one such as 127.0.0.1:8647", address)
	}
	if tokens.isEmpty() && !isLoopback(host) {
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

// Serve answers until ctx ends, and then lets the requests in flight finish.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	const gracePeriod = 20 * time.Second
	requests, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	server := &http.Server{
		Handler: s, ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn), MaxHeaderBytes: 128 << 10,
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 2 * time.Minute, WriteTimeout: readTimeout + time.Minute, IdleTimeout: 2 * time.Minute,
		BaseContext: func(net.Listener) context.Context { return requests },
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	s.stopping.Store(true)
	grace, cancel := context.WithTimeout(requests, gracePeriod)
	defer cancel()
	if server.Shutdown(grace) != nil {
		abandon()
		err = errors.Join(err, server.Close())
	}
	for s.inFlight.Load() > 0 { // they may still be using the store
		time.Sleep(10 * time.Millisecond)
	}
	return err
}
