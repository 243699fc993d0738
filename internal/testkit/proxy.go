package testkit

import (
	"bytes"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
)

// RedisProxy is a bad network in front of a Redis.
type RedisProxy struct {
	Address, Port string
	// DropEvery, unless it is 0, cuts the connection in place of every so-manieth reply to a script, which has run by then.
	DropEvery atomic.Int64
	Dropped   atomic.Int64
	// Starve keeps replicas from getting anything.
	Starve atomic.Bool

	replies atomic.Int64
}

// StartRedisProxy starts a proxy on loopback for the length of a test.
func StartRedisProxy(t testing.TB, target *RedisServer) *RedisProxy {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	Must(t, err)
	t.Cleanup(func() { _ = listener.Close() }) // connections end with their Redis
	p := &RedisProxy{Address: listener.Addr().String(), Port: strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)}
	go func() {
		for caller, err := listener.Accept(); err == nil; caller, err = listener.Accept() {
			go p.serve(caller, target.Address)
		}
	}()
	return p
}

func (p *RedisProxy) serve(caller net.Conn, target string) {
	defer func() { _ = caller.Close() }()
	server, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	var isReplica, inScript atomic.Bool
	// pass copies until either side ends, or look says to cut. look may also withhold the bytes.
	pass := func(from, to net.Conn, look func(data []byte) (forward, cut bool)) {
		defer func() { _, _ = from.Close(), to.Close() }()
		for buffer := make([]byte, 32<<10); ; {
			n, err := from.Read(buffer)
			forward, cut := look(buffer[:n])
			if err == nil && forward {
				_, err = to.Write(buffer[:n])
			}
			if err != nil || cut {
				return
			}
		}
	}
	var both sync.WaitGroup
	defer both.Wait()
	both.Go(func() {
		pass(caller, server, func(data []byte) (bool, bool) {
			if bytes.Contains(data, []byte("REPLCONF")) {
				isReplica.Store(true)
			} else if bytes.Contains(data, []byte("\r\nevalsha\r\n")) {
				inScript.Store(true)
			}
			return true, false
		})
	})
	starved := false
	pass(server, caller, func([]byte) (bool, bool) {
		if isReplica.Load() {
			// A replica that has missed something must connect again.
			starving := p.Starve.Load()
			starved = starved || starving
			return !starved, starved && !starving
		}
		every := p.DropEvery.Load()
		drop := inScript.Swap(false) && every > 0 && p.replies.Add(1)%every == 0
		if drop {
			p.Dropped.Add(1)
		}
		return !drop, drop
	})
}
