// Package resp is the way in for Redis clients. It speaks Redis's protocol, RESP, in versions 2 and 3, and turns each
// command into calls on the engine's keyspace, or for the UQ. commands on the engine. Its replies are Redis 7.0's.
//
// Start at commands.go, which has a line for each command. conn.go has the life of a connection.
package resp

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/engine/keyspace"
	"github.com/uniques-dev/uniques/internal/serve/auth"
)

const maxConnections = 20_000

// Config is what a server needs.
type Config struct {
	Engine  *engine.Engine
	Tokens  auth.Tokens
	Log     *slog.Logger
	Version string
	// Keyspace is how to run the keyspace. The server fills in its feeder and its report of failures.
	Keyspace keyspace.Options
}

// Server answers Redis clients.
type Server struct {
	Config
	keys     *keyspace.Keyspace
	commands map[string]*command
	buffers  budget
	metrics  *metrics
	started  time.Time
	lastID   atomic.Int64
	stopping atomic.Bool

	calls       chan struct{}   // holds one for each UQ. command in flight
	callContext context.Context // ends when a stop has waited long enough

	mu    sync.Mutex
	conns map[*conn]struct{}
}

// Open opens the engine's keyspace, and returns its server.
func Open(ctx context.Context, config Config) (*Server, error) {
	s := &Server{Config: config, commands: map[string]*command{}, started: time.Now(), calls: make(chan struct{}, maxCalls), conns: map[*conn]struct{}{}}
	for _, cmd := range commands() {
		s.commands[cmd.name] = cmd
	}
	s.metrics = newMetrics(s)
	s.Keyspace.Report = func(err error) { s.Log.Error("the keyspace failed, and will try again", "error", err) }
	var err error
	s.keys, err = s.Engine.OpenKeyspace(ctx, s.Keyspace, s.metrics.noteFed)
	return s, err
}

// Close stores what is pending. It follows Serve.
func (s *Server) Close() error { return s.keys.Close() }

// Serve answers until ctx ends, and then lets the commands in flight finish. It closes the listener.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	const gracePeriod = 5 * time.Second
	defer context.AfterFunc(ctx, func() { _ = listener.Close() })()
	calls, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	s.callContext = calls
	var serving sync.WaitGroup
	for {
		socket, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			break
		}
		if err != nil { // such as too many open files, which passes
			s.Log.Warn("cannot accept a Redis client", "error", err)
			time.Sleep(100 * time.Millisecond)
			continue
		}
		c := newConn(s, socket)
		serving.Go(c.serve)
	}
	s.stopping.Store(true)
	s.eachConn(func(c *conn) { _ = c.socket.SetReadDeadline(time.Now()) })
	ended := make(chan struct{})
	go func() {
		serving.Wait()
		close(ended)
	}()
	for range 2 {
		select {
		case <-ended:
			return nil
		case <-time.After(gracePeriod):
		}
		abandon()
		s.eachConn(func(c *conn) { _ = c.socket.SetDeadline(time.Now()) })
	}
	return errors.New("some Redis clients' writes could not be stored")
}

func (s *Server) eachConn(visit func(*conn)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for c := range s.conns {
		visit(c)
	}
}

// admit reports false if there are too many connections.
func (s *Server) admit(c *conn) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.conns[c] = struct{}{}
	return len(s.conns) <= maxConnections
}

func (s *Server) forget(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.conns, c)
}

func (s *Server) connections() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.conns)
}
