package resp

import (
	"crypto/tls"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/uniques-dev/uniques/internal/serve/auth"
	"github.com/uniques-dev/uniques/internal/testkit"
)

func TestTokens(t *testing.T) {
	server := startOn(t, openStore(t, vfs.NewMem()), Config{Tokens: auth.Tokens{Read: "r", Write: "w", Admin: "a"}})
	c := server.dial()
	for name, cmd := range server.commands {
		if !strings.Contains("hello auth quit reset", name) {
			arity := cmd.arity
			for subcommand, own := range cmd.subcommands {
				name, arity = cmd.name+" "+subcommand, max(own, -own)-1
			}
			c.says(name+strings.Repeat(" 1", max(arity, -arity)-1), "-NOAUTH…")
		}
	}
	c.says(
		"HELLO 3", "-NOAUTH…", "AUTH x", "-WRONGPASS…", "HELLO 3 AUTH default x", "-WRONGPASS…",
		"AUTH w", "+OK", "PFADD k a", ":1", "PFCOUNT k", "-NOPERM…", "FLUSHALL", "-NOPERM…", "UQ.ONCE key UQ.COUNT s", "-NOPERM…",
		"AUTH app r", "+OK", "PFCOUNT k", ":1", "DEL k", "-NOPERM…", "UQ.ONCE key UQ.ADD s id 1", "-NOPERM…",
		"MULTI", "+OK", "SET k 1", "-NOPERM…", "EXEC", "-EXECABORT…",
		"AUTH x", "-WRONGPASS…", "PFCOUNT k", ":1",
		"HELLO 3 AUTH default a", "%[$server…", "FLUSHALL", "+OK", "GET k", "_",
		"RESET", "+RESET", "PING", "-NOAUTH…",
	)
	c.write("*2\r\n$4\r\nAUTH\r\n$100000\r\n")
	if got := c.read().String() + c.read().String(); got != "-ERR Protocol error: invalid bulk length!closed" {
		t.Errorf("a stranger's long string got %s", got)
	}
}

func TestTLS(t *testing.T) {
	lender := httptest.NewTLSServer(http.NotFoundHandler()) // of a certificate
	defer lender.Close()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Must(t, err)
	server := startWith(t, openStore(t, vfs.NewMem()), Config{}, tls.NewListener(listener, lender.TLS))
	socket, err := tls.Dial("tcp", server.address, lender.Client().Transport.(*http.Transport).TLSClientConfig)
	testkit.Must(t, err)
	c := clientOn(t, socket)
	c.says("SETBIT k 8000000 1", ":0")
	if got := len(c.do("GET", "k").text); got != 1_000_001 {
		t.Errorf("got %d bytes", got)
	}
	c.says("QUIT", "+OK")
}

func TestWhatIsRefused(t *testing.T) {
	server := start(t)
	c := server.dial()
	c.says(
		"HSET k f v", "-ERR unknown command 'HSET': uniques has only Redis's commands for counting…",
		"EVAL x 0", "-ERR unknown command 'EVAL': uniques runs no scripts. To check and mark in one step use UQ.UNSEEN…",
		"SET "+strings.Repeat("k", 70_000)+" v", "-ERR a key has at most 64 KiB",
		"SETBIT k 4294967296 1", "-ERR bit offset…", "SETRANGE k 536870912 x", "-ERR string exceeds…", "SETRANGE k 9223372036854775807 x", "-ERR string exceeds…",
		"HELLO 4", "-NOPROTO…", "CONFIG SET a b", "-ERR unknown subcommand…", "CONFIG GET appendf*", "*[$appendfsync $always]",
	)
	if got := c.do("a\r\n+OK").String(); !strings.Contains(got, "'a  +OK'") {
		t.Errorf("a command's name ended the error's line: %s", got)
	}
	c.write("POST / HTTP/1.1\r\nHost: a\r\n\r\nSET posted 1\r\n")
	if got := c.read().String(); got != "!closed" {
		t.Errorf("HTTP got %s", got)
	}
	server.dial().says("EXISTS posted", ":0")
}

func TestWatchSeesOtherClients(t *testing.T) {
	server := start(t)
	c, other := server.dial(), server.dial()
	for _, change := range []string{"PFADD sketch b", "DEL sketch", "RENAME sketch moved", "FLUSHALL", "EXPIRE sketch 5", ""} {
		c.says("FLUSHALL", "+OK", "PFADD sketch a", ":1", "EXPIRE sketch 10", ":1", "WATCH sketch", "+OK")
		if change == "" {
			server.clock.Add(11_000)
		} else {
			other.do(strings.Fields(change)...)
		}
		c.says("MULTI", "+OK", "INCR n", "+QUEUED", "EXEC", "*(nil)")
	}
	c.says("WATCH sketch", "+OK")
	other.says("SELECT 1", "+OK", "PFADD sketch c", ":1")
	c.says("MULTI", "+OK", "INCR n", "+QUEUED", "EXEC", "*[:1]")
}

// The commands and the replies are each more than the sockets hold.
func TestPipelineThatIsSentWholeBeforeAnyReplyIsRead(t *testing.T) {
	const count = 160
	c, text := start(t).dial(), strings.Repeat("x", 50_000)
	c.write(strings.Repeat(encode("ECHO", text), count))
	for range count {
		if c.read().text != text {
			t.Fatal("a reply differs")
		}
	}
}

func TestClientThatNeverReadsIsBounded(t *testing.T) {
	server := start(t)
	c, deaf := server.dial(), server.dial()
	c.says("SETBIT k 8000000 1", ":0")
	deaf.write(strings.Repeat(encode("GET", "k"), 500))
	testkit.Eventually(t, "its replies pile up", func() bool { return server.buffers.ordinary.Load() > maxBacklogBytes })
	for range 20 {
		c.says("INCR n", ":…")
	}
	if held, calls := server.buffers.ordinary.Load()+server.buffers.large.Load(), server.commands["get"].calls.Load(); held > 2*maxBacklogBytes || calls > 100 {
		t.Errorf("it holds %d bytes after %d commands", held, calls)
	}
	testkit.Must(t, deaf.Close())
	testkit.Eventually(t, "its buffers are given back", func() bool { return server.buffers.ordinary.Load() == 0 })
}

func TestFullBudgetRefusesOnlyWhatIsLarge(t *testing.T) {
	server := start(t)
	server.buffers.ordinary.Add(ordinaryPoolBytes)
	server.dial().says("SETBIT k 8000000 1", ":0", "GET k", "-OOM…", "STRLEN k", ":1000001")
}
