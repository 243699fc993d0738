package input

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"
)

type readFunc func(p []byte) (int, error)

func (f readFunc) Read(p []byte) (int, error) { return f(p) }

// errPaused is a stream's answer when it has had nothing new for a while.
var errPaused = errors.New("the input has paused")

// pipeBytes is as much as one read of a pipe gives.
const pipeBytes = 64 << 10

// pipe reads a stream in the background, so that a wait for it can be given up.
type pipe struct {
	ctx      context.Context
	blocks   chan []byte
	err      error // set before blocks is closed
	block    []byte
	patience atomic.Int64 // a time.Duration; zero waits for ever
}

func newPipe(ctx context.Context, r io.Reader) *pipe {
	const queued = 4
	p := &pipe{ctx: ctx, blocks: make(chan []byte, queued)}
	go func() {
		defer close(p.blocks)
		// Besides the queued ones, one block is being read and one being filled.
		var ring [queued + 2][]byte
		for i := 0; p.err == nil; {
			if ring[i] == nil {
				ring[i] = make([]byte, pipeBytes)
			}
			var n int
			if n, p.err = r.Read(ring[i]); n == 0 {
				continue
			}
			select {
			case p.blocks <- ring[i][:n]:
				i = (i + 1) % len(ring)
			case <-ctx.Done():
				p.err = context.Cause(ctx)
			}
		}
	}()
	return p
}

func (p *pipe) Read(into []byte) (int, error) {
	if len(p.block) == 0 {
		var paused <-chan time.Time
		if patience := p.patience.Load(); patience > 0 && len(p.blocks) == 0 {
			paused = time.After(time.Duration(patience))
		}
		var open bool
		select {
		case p.block, open = <-p.blocks:
			if !open {
				return 0, p.err
			}
		case <-paused:
			return 0, errPaused
		case <-p.ctx.Done():
			return 0, context.Cause(p.ctx)
		}
	}
	n := copy(into, p.block)
	p.block = p.block[n:]
	return n, nil
}
