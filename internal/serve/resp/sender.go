package resp

import (
	"net"
	"sync"
	"time"
)

const (
	// maxBacklogBytes is the replies that may wait for a client before its commands do.
	maxBacklogBytes = 12 << 20
	// A client that takes no part of its replies for this long is dropped.
	stallTimeout = time.Minute
)

// sender writes replies without holding up the reading of commands. Many clients send a whole pipeline before
// they read any reply, and would wait for ever for a server that waited for them.
type sender struct {
	socket   net.Conn
	writeNow func(text []byte) int // what the socket takes with no wait

	mu        sync.Mutex
	progress  sync.Cond
	backlog   net.Buffers
	bytes     int // of the backlog, and of what is being written
	held      holding
	isWriting bool
	err       error
}

func newSender(socket net.Conn, b *budget) *sender {
	s := &sender{socket: socket, writeNow: writerWithoutWait(socket), held: holding{budget: b}}
	s.progress.L = &s.mu
	return s
}

// send returns an empty buffer for the next replies, which may be the one that it was given.
func (s *sender) send(text []byte) (spare []byte, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	rest := text
	if !s.isWriting {
		rest = text[s.writeNow(text):]
	}
	if len(rest) == 0 || s.err != nil {
		return text[:0], s.err
	}
	if len(rest) < cap(text)/2 {
		rest, spare = append([]byte(nil), rest...), text[:0]
	}
	s.backlog = append(s.backlog, rest)
	s.bytes += weightOf(rest)
	s.held.set(s.bytes)
	if !s.isWriting {
		s.isWriting = true
		go s.writeBacklog()
	}
	return spare, nil
}

func weightOf(text []byte) int { return cap(text) + 24 }

func (s *sender) writeBacklog() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.backlog) > 0 {
		text := s.backlog[0]
		s.backlog[0], s.backlog = nil, s.backlog[1:]
		if s.err == nil {
			s.mu.Unlock()
			err := s.write(text)
			s.mu.Lock()
			s.err = err
		}
		s.bytes -= weightOf(text)
		s.held.set(s.bytes)
		s.progress.Broadcast()
	}
	s.backlog, s.isWriting = nil, false
}

func (s *sender) write(text []byte) error {
	const pieceBytes = 256 << 10
	for len(text) > 0 {
		_ = s.socket.SetWriteDeadline(time.Now().Add(stallTimeout)) // if it is closed, the write says so
		n, err := s.socket.Write(text[:min(len(text), pieceBytes)])
		if err != nil {
			_ = s.socket.Close() // which ends the reading too
			return err
		}
		text = text[n:]
	}
	return s.socket.SetWriteDeadline(time.Time{})
}

// waitUntil returns once no more than some bytes are left to write.
func (s *sender) waitUntil(bytes int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.bytes > bytes {
		s.progress.Wait()
	}
	return s.err
}
