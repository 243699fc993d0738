package httpapi

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"
)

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
