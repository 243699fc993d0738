package resp

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/pebblestore"
	"github.com/uniques-dev/uniques/internal/testkit"
)

// running is a server on loopback, whose clock stands still until a test moves it.
type running struct {
	*Server
	t       *testing.T
	address string
	clock   *atomic.Int64
	stop    func()
}

func openStore(t *testing.T, fs vfs.FS) store.Store {
	s, err := pebblestore.Open("data", pebblestore.Options{FS: fs})
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, s.Close()) })
	return s
}

func start(t *testing.T) *running { return startOn(t, openStore(t, vfs.NewMem()), Config{}) }

func startOn(t *testing.T, s store.Store, config Config) *running {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	return startWith(t, s, config, listener)
}

func startWith(t *testing.T, s store.Store, config Config, listener net.Listener) *running {
	r := &running{t: t, address: listener.Addr().String(), clock: new(atomic.Int64)}
	r.clock.Store(time.Date(2026, 7, 15, 12, 0, 0, 0, time.UTC).UnixMilli())
	config.Engine = engine.New(s, func() time.Time { return time.UnixMilli(r.clock.Load()) })
	config.Log = slog.New(slog.DiscardHandler)
	var err error
	r.Server, err = Open(t.Context(), config)
	testkit.Must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	served := make(chan error, 1)
	go func() { served <- r.Serve(ctx, listener) }()
	r.stop = sync.OnceFunc(func() {
		cancel()
		testkit.Must(t, <-served)
		testkit.Must(t, r.Close())
	})
	t.Cleanup(r.stop)
	return r
}

func (r *running) restart() *running {
	r.stop()
	next := startOn(r.t, r.Engine.Store, r.Config)
	next.clock.Store(r.clock.Load())
	return next
}

func (r *running) dial() *client { return dial(r.t, r.address) }

// client is a reader and writer of the protocol that shares no code with the server's.
type client struct {
	t *testing.T
	net.Conn
	in *bufio.Reader
}

func dial(t *testing.T, address string) *client {
	socket, err := net.Dial("tcp", address)
	testkit.Must(t, err)
	return clientOn(t, socket)
}

func clientOn(t *testing.T, socket net.Conn) *client {
	t.Cleanup(func() { _ = socket.Close() })
	testkit.Must(t, socket.SetDeadline(time.Now().Add(3*time.Minute)))
	return &client{t, socket, bufio.NewReader(socket)}
}

func encode(args ...string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "*%d\r\n", len(args))
	for _, arg := range args {
		fmt.Fprintf(&text, "$%d\r\n%s\r\n", len(arg), arg)
	}
	return text.String()
}

func (c *client) write(text string) {
	c.t.Helper()
	_, err := io.WriteString(c, text)
	testkit.Must(c.t, err)
}

// reply has the byte that starts its kind, and then either a text or items.
type reply struct {
	kind  byte
	text  string
	items []reply
}

func (r reply) String() string {
	if r.items != nil {
		return fmt.Sprintf("%c%v", r.kind, r.items)
	}
	return string(r.kind) + r.text
}

func (r reply) sorted() reply {
	slices.SortFunc(r.items, func(a, b reply) int { return strings.Compare(a.text, b.text) })
	return r
}

// read gives a connection's end as "!closed".
func (c *client) read() reply {
	line, err := c.in.ReadString('\n')
	if err != nil {
		return reply{kind: '!', text: "closed"}
	}
	r := reply{kind: line[0], text: strings.TrimSuffix(line[1:], "\r\n")}
	n, _ := strconv.Atoi(r.text)
	switch {
	case n < 0 && (r.kind == '$' || r.kind == '*'):
		r.text = "(nil)"
	case r.kind == '$' || r.kind == '=':
		text := make([]byte, n+2)
		_, _ = io.ReadFull(c.in, text) // a short one differs from what is wanted
		r.text = string(text[:n])
	case r.kind == '%':
		n *= 2
		fallthrough
	case r.kind == '*' || r.kind == '~':
		r.items = make([]reply, n)
		for i := range r.items {
			r.items[i] = c.read()
		}
	}
	return r
}

func (c *client) do(args ...string) reply {
	c.t.Helper()
	c.write(encode(args...))
	return c.read()
}

// says takes commands and their replies in turn. A reply that ends in … is a start.
func (c *client) says(script ...string) {
	c.t.Helper()
	for ; len(script) > 0; script = script[2:] {
		got := c.do(strings.Fields(script[0])...).String()
		want, isStart := strings.CutSuffix(script[1], "…")
		if got != want && (!isStart || !strings.HasPrefix(got, want)) {
			c.t.Errorf("%s: got %.300q, want %q", script[0], got, script[1])
		}
	}
}
