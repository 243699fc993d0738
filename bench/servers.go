//go:build unix

package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/uniques-dev/uniques/client"
)

var background = context.Background()

// process is a server of ours or a peer's, on loopback, with a folder of its own.
type process struct {
	cmd     *exec.Cmd
	dir     string
	address string
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), listener.Close()
}

func (b *bench) start(command func(dir, port string) *exec.Cmd) (*process, error) {
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	p := &process{address: "127.0.0.1:" + port}
	if p.dir, err = os.MkdirTemp(b.dir, "server-"); err != nil {
		return nil, err
	}
	syscall.Sync()
	p.cmd = command(p.dir, port)
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	for range 1000 {
		if conn, err := net.Dial("tcp", p.address); err == nil {
			return p, conn.Close()
		}
		time.Sleep(10 * time.Millisecond)
	}
	p.remove()
	return nil, errors.New("the server did not start")
}

func (p *process) remove() {
	_ = p.cmd.Process.Kill() // it may have stopped
	_ = p.cmd.Wait()
	_ = os.RemoveAll(p.dir)
}

// peakMB is known only on Linux.
func (p *process) peakMB() float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	return numberAfter("VmHWM:", string(status)) * 1024 / 1e6
}

func numberAfter(label, text string) (n float64) {
	if match := regexp.MustCompile(label + `\s*(\d+\.?\d*)`).FindStringSubmatch(text); match != nil {
		n, _ = strconv.ParseFloat(match[1], 64)
	}
	return n
}

// ourServer has one stream, named "s".
type ourServer struct {
	*process
	*client.Client
}

// startOurs has an embedded store, unless flags name another.
func (b *bench) startOurs(settings client.StreamSettings, storeFlags ...string) (*ourServer, error) {
	p, err := b.start(func(dir, port string) *exec.Cmd {
		if len(storeFlags) == 0 {
			storeFlags = []string{"--data", dir}
		}
		return exec.Command(b.uniques, append([]string{"serve", "--listen", "127.0.0.1:" + port}, storeFlags...)...)
	})
	if err != nil {
		return nil, err
	}
	s := &ourServer{p, client.New("http://"+p.address, "")}
	if _, err = s.PutStream(background, "s", settings); err != nil {
		p.remove()
	}
	return s, err
}

// stopAndMeasure returns the megabytes in the store's folder after a clean stop.
func (s *ourServer) stopAndMeasure() (megabytes float64, err error) {
	if err := errors.Join(s.cmd.Process.Signal(syscall.SIGTERM), s.cmd.Wait()); err != nil {
		return 0, err
	}
	err = filepath.WalkDir(s.dir, func(_ string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		if err == nil {
			megabytes += float64(info.Size()) / 1e6
		}
		return err
	})
	return megabytes, err
}

// settle gives the server time to fold what is no longer written, as it would have for any past day.
func settle() { time.Sleep(8 * time.Second) }

type redisServer struct {
	*process
	*redis.Client
}

func (b *bench) startRedis(synced bool, more ...string) (*redisServer, error) {
	p, err := b.start(func(dir, port string) *exec.Cmd {
		args := []string{"--bind", "127.0.0.1", "--port", port, "--dir", dir, "--save", ""}
		if synced {
			// Rewriting its log would only slow it down.
			args = append(args, "--appendonly", "yes", "--appendfsync", "always", "--auto-aof-rewrite-percentage", "0")
		}
		return exec.Command("redis-server", append(args, more...)...)
	})
	if err != nil {
		return nil, err
	}
	return &redisServer{p, redis.NewClient(&redis.Options{Addr: p.address, ReadTimeout: 5 * time.Minute})}, nil
}

func (r *redisServer) usedMB() float64 {
	return numberAfter("used_memory:", r.Info(background, "memory").Val()) / 1e6
}

// cpuSeconds is all the time that it has run, in its own code and in the kernel.
func (r *redisServer) cpuSeconds() float64 {
	info := r.Info(background, "cpu").Val()
	return numberAfter("used_cpu_sys:", info) + numberAfter("used_cpu_user:", info)
}

// message is bytes that were made beforehand, so that neither side's figure has the cost of making them.
type message struct {
	bytes    []byte
	commands int // for Redis; 0 for HTTP
}

func (m *message) command(args ...string) {
	m.bytes = append(strconv.AppendInt(append(m.bytes, '*'), int64(len(args)), 10), "\r\n"...)
	for _, arg := range args {
		m.bytes = append(append(append(strconv.AppendInt(append(m.bytes, '$'), int64(len(arg)), 10), "\r\n"...), arg...), "\r\n"...)
	}
	m.commands++
}

func httpMessage(method, target string, body []byte) message {
	return message{bytes: fmt.Appendf(nil, "%s %s HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", method, target, len(body), body)}
}

func postEvents(body []byte) message { return httpMessage("POST", "/v1/streams/s/events", body) }

// connection sends a message and waits for all of its answer.
type connection struct {
	net.Conn
	r *bufio.Reader
}

func (p *process) dial() (*connection, error) {
	conn, err := net.Dial("tcp", p.address)
	return &connection{conn, bufio.NewReaderSize(conn, 64<<10)}, err
}

func (c *connection) exchange(m message) error {
	if _, err := c.Write(m.bytes); err != nil {
		return err
	}
	for range m.commands {
		if line, err := c.r.ReadSlice('\n'); err != nil || line[0] == '-' {
			return errors.Join(err, errors.New(string(line)))
		}
	}
	if m.commands > 0 {
		return nil
	}
	return c.readHTTP()
}

// readHTTP is as spare as the reading of Redis's replies, since the client shares the cores with the server.
func (c *connection) readHTTP() error {
	line, err := c.r.ReadSlice('\n')
	ok, length := bytes.HasPrefix(line, []byte("HTTP/1.1 200")), -1
	for err == nil && len(line) > len("\r\n") {
		line, err = c.r.ReadSlice('\n')
		if digits, found := bytes.CutPrefix(line, []byte("Content-Length: ")); found {
			length, err = strconv.Atoi(string(bytes.TrimSpace(digits)))
		}
	}
	if err != nil || length < 0 {
		return errors.Join(err, errors.New("the reply has no length"))
	}
	body, err := c.r.Peek(length)
	if err != nil || !ok || bytes.Contains(body, []byte(`"reason"`)) {
		return errors.Join(err, errors.New(string(body)))
	}
	_, err = c.r.Discard(length)
	return err
}

// drive sends each message that next gives, over some connections.
func (p *process) drive(connections int, next func() (message, bool)) (time.Duration, error) {
	var group errgroup.Group
	start := time.Now()
	for range connections {
		group.Go(func() error {
			m, ok := next() // first, since a server hangs up on a new connection that stays silent
			c, err := p.dial()
			if err != nil {
				return err
			}
			for ; ok && err == nil; m, ok = next() {
				err = c.exchange(m)
			}
			return errors.Join(err, c.Close())
		})
	}
	err := group.Wait()
	return time.Since(start), err
}

func (p *process) send(connections int, messages []message) (time.Duration, error) {
	var sent atomic.Int64
	return p.drive(connections, func() (message, bool) {
		if i := int(sent.Add(1)) - 1; i < len(messages) {
			return messages[i], true
		}
		return message{}, false
	})
}

// load sends messages as they are made, where the time is not what is measured.
func (p *process) load(generate func(emit func(message))) error {
	queue := make(chan message, 2)
	go func() { generate(func(m message) { queue <- m }); close(queue) }()
	_, err := p.drive(2, func() (message, bool) { m, ok := <-queue; return m, ok })
	return err
}

// asker is a server with the question to put to it in each round.
type asker struct {
	*process
	question func(round int) message
}

// medians puts the questions in turn, and returns each server's median time.
func medians(rounds int, askers ...asker) ([]time.Duration, error) {
	times, connections := make([][]time.Duration, len(askers)), make([]*connection, len(askers))
	for i, a := range askers {
		var err error
		if connections[i], err = a.dial(); err != nil {
			return nil, err
		}
		defer func() { _ = connections[i].Close() }() // all has been read
	}
	for round := range rounds {
		for i, a := range askers {
			m, start := a.question(round), time.Now()
			if err := connections[i].exchange(m); err != nil {
				return nil, err
			}
			times[i] = append(times[i], time.Since(start))
		}
	}
	result := make([]time.Duration, len(askers))
	for i := range times {
		result[i] = quantile(times[i], 0.5)
	}
	return result, nil
}

func quantile(times []time.Duration, q float64) time.Duration {
	slices.Sort(times)
	return times[int(q*float64(len(times)))]
}

// side is one tool's part of a comparison. Its megabytes may be 0.
type side struct {
	name      string
	time      time.Duration
	megabytes float64
}

// compare prints ours and then its peers: as events a second, or with no events as times.
func compare(work string, events int, sides ...side) {
	for i, s := range sides {
		figure, size, speed, space := duration(s.time), "", "", ""
		if events > 0 {
			figure = fmt.Sprintf("%.0f events/s", float64(events)/s.time.Seconds())
		}
		if s.megabytes > 0 {
			size = fmt.Sprintf("%.0f", s.megabytes)
		}
		if i > 0 {
			work, speed = "", fmt.Sprintf("%.2f×", s.time.Seconds()/sides[0].time.Seconds())
		}
		if i > 0 && s.megabytes > 0 {
			space = fmt.Sprintf("%.3f", sides[0].megabytes/s.megabytes)
		}
		fmt.Printf("| %s | %s | %s | %s | %s | %s |\n", work, s.name, figure, size, speed, space)
	}
}

func agree(what string, ours, theirs int64) error {
	if ours != theirs {
		return fmt.Errorf("%s: ours is %d, and theirs %d", what, ours, theirs)
	}
	return nil
}
