package resp

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"github.com/uniques-dev/uniques/internal/engine/keyspace"
)

const (
	// A connection has a small buffer, and takes a larger one while it sends long pipelines.
	smallBufferBytes, pipelineBytes = 4 << 10, 64 << 10
	idleAfter                       = 2 * time.Second
	handshakeTimeout                = 10 * time.Second
)

// conn is one client. It reads what has come, runs all the whole commands in it, waits
// once for their writes to be stored, and sends their replies together.
type conn struct {
	server *Server
	socket net.Conn
	keys   *keyspace.Session
	in     reader
	replies
	sender *sender
	held   holding

	hasDeadline bool
	isClosing   bool // once the replies so far have been sent

	access
	transaction
	call
	id                            int64
	name, library, libraryVersion string
}

func newConn(s *Server, socket net.Conn) *conn {
	c := &conn{
		server: s, socket: socket, id: s.lastID.Add(1),
		keys: s.keys.NewSession(), sender: newSender(socket, &s.buffers), held: holding{budget: &s.buffers},
	}
	c.signOut()
	return c
}

func (c *conn) serve() {
	defer c.server.forget(c)
	defer func() { _ = c.socket.Close() }() // nobody is left to tell
	defer c.held.set(0)
	defer c.keys.Close()
	isAdmitted := c.server.admit(c)
	if c.shakeHands() != nil {
		return
	}
	if !isAdmitted {
		c.hangUp(redisError("ERR max number of clients reached"))
	}
	for {
		c.runCommands()
		if c.flush() != nil || c.isClosing {
			break
		}
		err := c.read()
		if errors.Is(err, errNoMemory) {
			c.hangUp(err)
		} else if err != nil {
			break
		}
	}
	_ = c.sender.waitUntil(0)
}

func (c *conn) shakeHands() error {
	secure, ok := c.socket.(*tls.Conn)
	if !ok {
		return nil
	}
	ctx, cancel := context.WithTimeout(c.server.callContext, handshakeTimeout)
	defer cancel()
	return secure.HandshakeContext(ctx)
}

// hangUp sends an error after the replies so far, and ends the connection.
func (c *conn) hangUp(err error) {
	c.isClosing = true
	if errors.Is(err, errHTTP) {
		c.server.Log.Warn("dropped a connection that speaks HTTP to the Redis port", "from", c.socket.RemoteAddr().String())
		return
	}
	c.fail(err)
}

// runCommands runs the whole commands that have been read.
func (c *conn) runCommands() {
	for !c.isClosing {
		args, err := c.in.next(c.limits())
		if err != nil {
			c.hangUp(err)
		}
		if args == nil {
			return
		}
		c.dispatch(args)
		if len(c.out) >= freeBytes/2 && c.flush() != nil {
			c.isClosing = true
		}
	}
}

// flush sends the replies, once all that they rest on is stored.
func (c *conn) flush() error {
	if err := c.keys.Wait(); err != nil {
		c.abandon(err)
	}
	if len(c.out) == 0 {
		return nil
	}
	var err error
	if c.out, err = c.sender.send(c.out); err != nil {
		return err
	}
	if cap(c.out) > 2*pipelineBytes {
		c.out = nil
	}
	c.held.set(c.memoryBytes())
	if c.server.buffers.isRoomy() {
		return c.sender.waitUntil(maxBacklogBytes)
	}
	return c.sender.waitUntil(0)
}

// abandon withholds replies whose writes may not have been stored.
func (c *conn) abandon(cause error) {
	c.out = c.out[:0]
	c.hangUp(fmt.Errorf("the latest commands may or may not have been stored: %w", cause))
}

// read waits for more bytes.
func (c *conn) read() error {
	if err := c.makeRoom(); err != nil {
		return err
	}
	for {
		// A connection that falls idle gives its larger buffers back.
		couldShrink := len(c.in.unread()) == 0 && c.in.memoryBytes()+cap(c.out) > 2*smallBufferBytes
		if couldShrink {
			_ = c.socket.SetReadDeadline(time.Now().Add(idleAfter)) // if it is closed, the read says so
		} else if c.hasDeadline {
			_ = c.socket.SetReadDeadline(time.Time{})
		}
		c.hasDeadline = couldShrink
		if c.server.stopping.Load() {
			return net.ErrClosed
		}
		buffer := c.in.buffer
		n, err := c.socket.Read(buffer[len(buffer):cap(buffer)])
		c.in.buffer = buffer[:len(buffer)+n]
		if n > 0 {
			return nil
		}
		if !couldShrink || !errors.Is(err, os.ErrDeadlineExceeded) {
			return err
		}
		c.in, c.out = reader{buffer: make([]byte, 0, smallBufferBytes)}, nil
		c.held.set(c.memoryBytes())
	}
}

// makeRoom leaves the unread bytes at the start of a buffer that has room for more.
func (c *conn) makeRoom() error {
	size, unread := cap(c.in.buffer), len(c.in.unread())
	switch {
	case size == 0:
		size = smallBufferBytes
	case unread == size && c.in.wanted > 2*size:
		size = min(4*size, c.in.wanted+smallBufferBytes)
	case unread == size:
		size = min(2*size, maxCommandBytes+pipelineBytes)
	case len(c.in.buffer) == size && size < pipelineBytes && c.server.buffers.isRoomy():
		size = pipelineBytes
	case size > 1<<20 && unread < pipelineBytes && c.in.wanted < pipelineBytes:
		size = pipelineBytes
	}
	if size == cap(c.in.buffer) {
		if c.in.start > 0 {
			c.in.moveTo(c.in.buffer)
		}
		return nil
	}
	if err := c.held.growTo(c.memoryBytes() + size - cap(c.in.buffer)); err != nil {
		return err
	}
	c.in.moveTo(make([]byte, 0, size))
	c.in.args = nil // they point into the old buffer
	return nil
}

func (c *conn) memoryBytes() int { return c.in.memoryBytes() + cap(c.out) + c.queuedBytes }

// reserve makes room for a string in the reply, if the budget has it.
func (c *conn) reserve(bytes int) error {
	const framing = 64
	wanted := len(c.out) + bytes + framing
	if wanted <= cap(c.out) {
		return nil
	}
	size := max(wanted, cap(c.out)*3/2)
	if err := c.held.growTo(c.memoryBytes() + size - cap(c.out)); err != nil {
		return err
	}
	c.out = append(make([]byte, 0, size), c.out...)
	return nil
}
