package testkit

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

func init() { logging.Disable() }

// RedisServer is the redis-server on the PATH, on loopback, for the length of a test.
type RedisServer struct {
	Address string
	Port    string
	// Client has no password and no TLS.
	Client *redis.Client

	t     testing.TB
	dir   string
	args  []string
	cmd   *exec.Cmd
	ended chan struct{}
}

// Redis starts a plain server, and returns its address.
func Redis(t testing.TB) string {
	t.Helper()
	return StartRedis(t).Address
}

// StartRedis starts a server with more arguments, in which {port} is its port and {spare} another free one.
func StartRedis(t testing.TB, args ...string) *RedisServer {
	t.Helper()
	Program(t, "redis-server")
	s := &RedisServer{t: t}
	Eventually(t, "redis-server has a port to itself", func() bool {
		s.dir, s.Port, s.args = t.TempDir(), strconv.Itoa(FreePort(t)), nil
		ports := strings.NewReplacer("{port}", s.Port, "{spare}", strconv.Itoa(FreePort(t)))
		for _, arg := range args {
			s.args = append(s.args, ports.Replace(arg))
		}
		// A Sentinel needs a file that it can rewrite.
		Must(t, os.WriteFile(filepath.Join(s.dir, "redis.conf"), []byte("bind 127.0.0.1\nport "+s.Port+"\n"), 0o600))
		return s.start()
	})
	s.Address = "127.0.0.1:" + s.Port
	s.Client = redis.NewClient(&redis.Options{Addr: s.Address, DialerRetries: 1})
	t.Cleanup(func() {
		_ = s.Client.Close() // a test may have closed it
		s.Kill()
	})
	return s
}

var readyLine = regexp.MustCompile(`(?i)ready to accept connections|Sentinel ID is`)

// start reports false if another process has taken a port.
func (s *RedisServer) start() (ready bool) {
	s.t.Helper()
	log, err := os.Create(filepath.Join(s.dir, "log"))
	Must(s.t, err)
	cmd := exec.Command("redis-server", append([]string{filepath.Join(s.dir, "redis.conf"), "--save", "", "--repl-diskless-sync-delay", "0"}, s.args...)...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.dir, log, log
	EndWithTest(cmd)
	Must(s.t, cmd.Start())
	Must(s.t, log.Close())
	ended := make(chan struct{})
	s.cmd, s.ended = cmd, ended
	go func() { _ = cmd.Wait(); close(ended) }()
	Eventually(s.t, "redis-server starts", func() bool {
		select {
		case <-ended:
			if text, _ := os.ReadFile(log.Name()); !bytes.Contains(text, []byte("already in use")) {
				s.t.Fatalf("redis-server ended:\n%s", text)
			}
			return true
		default:
			text, _ := os.ReadFile(log.Name())
			ready = readyLine.Match(text)
			return ready
		}
	})
	return ready
}

// Kill ends the server with no warning.
func (s *RedisServer) Kill() {
	_ = s.cmd.Process.Kill() // it may have ended
	<-s.ended
}

// Restart starts a killed server again, with the same ports and folder.
func (s *RedisServer) Restart() {
	s.t.Helper()
	Eventually(s.t, "redis-server has its port back", s.start)
}

// Do runs a command that must succeed.
func (s *RedisServer) Do(args ...any) *redis.Cmd {
	s.t.Helper()
	cmd := s.Client.Do(s.t.Context(), args...)
	if cmd.Err() != nil {
		s.t.Fatalf("%s: %v: %v", s.Address, args, cmd.Err())
	}
	return cmd
}

// Says reports whether the reply to a command has some text in it.
func (s *RedisServer) Says(text string, args ...any) bool {
	reply, _ := s.Client.Do(s.t.Context(), args...).Text()
	return strings.Contains(reply, text)
}
