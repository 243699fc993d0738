//go:build unix

package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http/httputil"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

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
	if bytes.HasPrefix(line, []byte("HTTP/1.1 204")) {
		ok, length = true, 0
	}
	isChunked := false
	for err == nil && len(line) > len("\r\n") {
		line, err = c.r.ReadSlice('\n')
		isChunked = isChunked || bytes.HasPrefix(line, []byte("Transfer-Encoding: chunked"))
		if digits, found := bytes.CutPrefix(line, []byte("Content-Length: ")); found {
			length, err = strconv.Atoi(string(bytes.TrimSpace(digits)))
		}
	}
	if err == nil && ok && isChunked { // as a long reply is
		_, err = io.Copy(io.Discard, httputil.NewChunkedReader(c.r))
		length = len("\r\n")
	}
	if err != nil || length < 0 {
		return errors.Join(err, errors.New("the reply has no length"))
	}
	body, err := c.r.Peek(min(length, c.r.Size()))
	if err != nil || !ok || bytes.Contains(body, []byte(`"reason":"`)) {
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

// percentile99 sends the messages over some connections, and returns the time that 99% of them were within.
func (p *process) percentile99(connections int, messages []message) (time.Duration, error) {
	times, errs := make([]time.Duration, len(messages)), make([]error, connections)
	var all sync.WaitGroup
	for first := range connections {
		all.Go(func() {
			c, err := p.dial()
			if errs[first] = err; err != nil {
				return
			}
			for i := first; i < len(messages) && err == nil; i += connections {
				start := time.Now()
				err = c.exchange(messages[i])
				times[i] = time.Since(start)
			}
			errs[first] = errors.Join(err, c.Close())
		})
	}
	all.Wait()
	return quantile(times, 0.99), errors.Join(errs...)
}

// batch is a server with the messages for a comparison.
type batch struct {
	*process
	messages []message
}

// inRounds has the servers take turns at equal shares of their messages, so that all meet the same noise.
// It returns each server's time in each round.
func inRounds(rounds, connections int, batches ...batch) ([][]time.Duration, error) {
	times := make([][]time.Duration, len(batches))
	for round := range rounds {
		for i, b := range batches {
			took, err := b.send(connections, b.messages[round*len(b.messages)/rounds:(round+1)*len(b.messages)/rounds])
			if err != nil {
				return nil, err
			}
			times[i] = append(times[i], took)
			time.Sleep(time.Second) // one's background work is not for the other to pay
		}
	}
	return times, nil
}

func total(times []time.Duration) (sum time.Duration) {
	for _, t := range times {
		sum += t
	}
	return sum
}
