package redisstore

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/store/redisurl"
)

const (
	maxConnections = 64 // to each primary
	callTimeout    = 10 * time.Second
	replicaTimeout = 3 * time.Second
	// patience is how long a call is tried again. Past it, the caller is told to come back.
	patience = 2 * time.Second
)

// Whether a call waits until the replicas have all that its primary has.
const unconfirmed, confirmed = false, true

// call sends a command to the primary that has a key, and again if the failure may pass. A nil reply is no error.
//
// The library's own retries and redirections would part the command from its WAIT, which counts only on the same connection.
func (s *Store) call(ctx context.Context, key string, confirm bool, args ...any) (*redis.Cmd, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if err := s.evicts.Load(); err != nil {
		return nil, *err
	}
	start := time.Now()
	for tries, pause := 1, time.Millisecond; ; tries, pause = tries+1, min(2*pause, 200*time.Millisecond) {
		reply, err := s.try(ctx, key, confirm && s.replicas > 0, args)
		if err == nil {
			return reply, nil
		}
		if cluster, ok := s.client.(*redis.ClusterClient); ok && mayPass(err) {
			cluster.ReloadState(ctx)
		}
		// A slow first try may have met a dead connection, and a second then finds the new primary.
		if ctx.Err() == nil && (!mayPass(err) || tries > 1 && time.Since(start) > patience) {
			return nil, s.explain(err)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause/2 + rand.N(pause)):
		}
	}
}

func (s *Store) try(ctx context.Context, key string, confirm bool, args []any) (reply *redis.Cmd, err error) {
	primary, isSingle := s.client.(*redis.Client)
	if !isSingle {
		if primary, err = s.client.(*redis.ClusterClient).MasterForKey(ctx, key); err != nil {
			return nil, err
		}
	}
	if reply, err = s.send(ctx, primary, key, confirm, args); redis.HasErrorPrefix(err, "NOSCRIPT") {
		// After a restart, a failover or a SCRIPT FLUSH. This also puts the script back in the cache.
		return s.send(ctx, primary, key, confirm, slices.Concat([]any{"eval", sources[args[1].(string)]}, args[2:]))
	}
	return reply, err
}

func (s *Store) send(ctx context.Context, primary *redis.Client, key string, confirm bool, args []any) (*redis.Cmd, error) {
	if !confirm {
		reply := primary.Do(ctx, args...)
		return reply, failureOf(reply)
	}
	pipe := primary.Pipeline()
	reply := pipe.Do(ctx, args...)
	// WAIT covers the primary's history up to this connection's last write, and the command may have made none.
	touch := pipe.Do(ctx, "eval", touchSource, 1, key)
	wait := pipe.Do(ctx, "wait", s.replicas, replicaTimeout.Milliseconds())
	_, _ = pipe.Exec(ctx) // each has its own error
	for _, cmd := range []*redis.Cmd{reply, touch, wait} {
		if err := failureOf(cmd); err != nil {
			return nil, err
		}
	}
	if reached, _ := wait.Int(); reached < s.replicas {
		return nil, fmt.Errorf("%w: %d of the %d that --redis-replicas asks for answered within %v", errFewReplicas, reached, s.replicas, replicaTimeout)
	}
	return reply, nil
}

// touchSource is a write that changes nothing, even in a full Redis.
const touchSource = "#!lua flags=allow-oom\nif redis.call('EXISTS', KEYS[1]) == 1 then redis.call('APPEND', KEYS[1], '') end return 0"

func failureOf(cmd *redis.Cmd) error {
	if errors.Is(cmd.Err(), redis.Nil) {
		return nil
	}
	return cmd.Err()
}

var errFewReplicas = errors.New("a primary has too few replicas")

// codeOf returns the first word of an error from Redis, and "" for any other.
func codeOf(err error) string {
	refusal, ok := errors.AsType[redis.Error](err)
	if !ok {
		return ""
	}
	code, _, _ := strings.Cut(refusal.Error(), " ")
	return code
}

func mayPass(err error) bool {
	switch codeOf(err) {
	case "":
		return !errors.Is(err, errFewReplicas) && !errors.Is(err, redis.ErrClosed)
	case "MOVED", "ASK", "TRYAGAIN", "CLUSTERDOWN", "LOADING", "READONLY", "MASTERDOWN", "BUSY", "UNBLOCKED":
		return true
	}
	return false
}

// explain keeps only the cause's text: a broken pipe to Redis must not pass for a closed standard output.
func (s *Store) explain(err error) error {
	text := redisurl.Explain(err).Error()
	switch codeOf(err) {
	case "OOM":
		s.lastFull.Store(new(time.Now()))
		return s.full()
	case "ASK", "TRYAGAIN":
		text = "a shard's slot is being moved"
	case "LAPSED":
		return errLapsed
	case "NOPERM":
		text = "the user lacks a right that the store needs: " + text
	}
	return s.unavailable(text)
}

func (s *Store) unavailable(why string) error {
	return api.Errorf(api.ErrUnavailable, "cannot use %s: %s", s.name, why)
}

func (s *Store) full() error {
	return s.unavailable("it is full, so writes are refused; raise its maxmemory, or keep less")
}
