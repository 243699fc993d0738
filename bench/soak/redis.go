package main

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"

	"github.com/redis/go-redis/v9"
)

// redisNode is one redis-server.
type redisNode struct {
	*redis.Client
	process *exec.Cmd
}

// redisService is a primary and, with -faults, a replica behind one address, as a hosted service has them.
type redisService struct {
	primary  atomic.Pointer[redisNode]
	replica  *redisNode
	endpoint net.Listener
}

func (t *target) startRedis(ctx context.Context) error {
	primary, err := t.startNode(ctx)
	t.redis.primary.Store(primary)
	if err != nil {
		return err
	}
	t.settings.Redis = "redis://" + primary.Options().Addr
	if !t.settings.Faults {
		return nil
	}
	if t.redis.endpoint, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
		return err
	}
	go t.redis.forward()
	t.settings.Redis = "redis://" + t.redis.endpoint.Addr().String()
	return t.addReplica(ctx)
}

func (t *target) startNode(ctx context.Context, args ...string) (*redisNode, error) {
	address, err := freeAddress()
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(t.settings.Dir, "redis")
	if err != nil {
		return nil, err
	}
	host, port, _ := net.SplitHostPort(address)
	cmd := exec.Command("redis-server", append([]string{"--bind", host, "--port", port, "--save", "", "--dir", dir, "--repl-diskless-sync-delay", "0"}, args...)...)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &redisNode{redis.NewClient(&redis.Options{Addr: address}), cmd}, t.retry(ctx, func() error {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

func (t *target) addReplica(ctx context.Context) (err error) {
	host, port, _ := net.SplitHostPort(t.redis.primary.Load().Options().Addr)
	if t.redis.replica, err = t.startNode(ctx, "--replicaof", host, port); err != nil {
		return err
	}
	return t.retry(ctx, func() error {
		if !strings.Contains(t.redis.replica.Info(ctx, "replication").Val(), "master_link_status:up") {
			return errors.New("the replica does not follow its primary")
		}
		return nil
	})
}

// failOver kills the primary, promotes its replica, and gives that a new one.
func (t *target) failOver(ctx context.Context, _ *rand.Rand) error {
	if err := t.control(ctx, "ready", nil); err != nil { // a server that is starting needs its Redis
		return err
	}
	if err := errors.Join(t.redis.primary.Load().stop(), t.redis.replica.Do(ctx, "replicaof", "no", "one").Err()); err != nil {
		return err
	}
	t.redis.primary.Store(t.redis.replica)
	return t.addReplica(ctx)
}

// forward joins each connection to the primary of the moment.
func (s *redisService) forward() {
	pass := func(from, to net.Conn) {
		_, _ = io.Copy(to, from) // either end may be killed
		_, _ = from.Close(), to.Close()
	}
	for {
		caller, err := s.endpoint.Accept()
		if err != nil {
			return
		}
		primary, err := net.Dial("tcp", s.primary.Load().Options().Addr)
		if err != nil {
			_ = caller.Close() // it will try again
			continue
		}
		go pass(caller, primary)
		go pass(primary, caller)
	}
}

func (n *redisNode) stop() error {
	if n == nil {
		return nil
	}
	_ = n.Close() // it may have been stopped before
	return kill(n.process)
}

func (s *redisService) stop() (err error) {
	if s.endpoint != nil {
		err = s.endpoint.Close()
	}
	return errors.Join(err, s.primary.Load().stop(), s.replica.stop())
}
