package redisstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/redisurl"
)

var errUnfit = errors.New("unfit")

func field(info, name string) string {
	_, rest, _ := strings.Cut(info, "\n"+name+":")
	value, _, _ := strings.Cut(rest, "\r")
	return value
}

// checkPrimaries reads INFO, since hosted services refuse CONFIG. A primary that does not answer hides no other's fault.
func (s *Store) checkPrimaries(ctx context.Context) error {
	var mu sync.Mutex
	var failures []error
	health := store.Health{FreeBytes: -1}
	err := redisurl.EachPrimary(ctx, s.client, func(ctx context.Context, primary *redis.Client) error {
		info, err := primary.Info(ctx).Result()
		mu.Lock()
		defer mu.Unlock()
		if err == nil {
			addMemory(&health, info)
			return s.checkInfo(info)
		}
		failures = append(failures, err)
		return nil
	})
	err = cmp.Or(err, errors.Join(failures...))
	if err == nil {
		s.health.Store(&health)
	}
	return err
}

// addMemory adds a primary's. What is free is that of the fullest, since writes stop when any is full.
func addMemory(health *store.Health, info string) {
	used, _ := strconv.ParseInt(field(info, "used_memory"), 10, 64)
	limit, _ := strconv.ParseInt(field(info, "maxmemory"), 10, 64)
	health.Bytes += used
	free := max(limit-used, 0)
	if limit > 0 && (health.FreeBytes < 0 || free < health.FreeBytes) {
		health.FreeBytes = free
	}
}

// Health implements [store.Monitored]. It counts all that is in the Redis, under any prefix.
func (s *Store) Health() store.Health {
	return *cmp.Or(s.health.Load(), &store.Health{FreeBytes: -1})
}

func (s *Store) checkInfo(info string) error {
	version, policy := field(info, "redis_version"), field(info, "maxmemory_policy")
	first, _, _ := strings.Cut(version, ".")
	if major, err := strconv.Atoi(first); err == nil && major < 7 {
		return api.Errorf(errUnfit, "%w", s.unavailable("it is Redis "+version+", and the store needs 7 or later"))
	}
	// The volatile policies evict only keys that have a TTL, and ours have none.
	if strings.HasPrefix(policy, "allkeys") {
		return api.Errorf(errUnfit, "%w", s.unavailable("its maxmemory-policy is "+policy+", so it may evict what is stored; set that to noeviction"))
	}
	return nil
}

// The commands of write.lua. One that is refused halfway would leave half a write.
const rightsSource = `#!lua flags=no-writes
for _, call in ipairs({{'APPEND', ''}, {'SET', ''}, {'DEL'}, {'GETRANGE', 0, 0}, {'ZADD', 0, ''}, {'ZREM', ''}}) do
  if not redis.acl_check_cmd(call[1], KEYS[1], unpack(call, 2)) then return redis.error_reply('NOPERM ' .. call[1]) end
end
return 0`

// checkService tries what the store needs and a hosted service may lack, so that it is refused at the start and with the reason.
func (s *Store) checkService(ctx context.Context, key string) error {
	type probe struct {
		command []any
		verdict string
	}
	probes := []probe{
		{[]any{"evalsha", plainScript, 1, key}, "it does not run scripts, and the store writes through one; it needs EVAL and EVALSHA"},
		{[]any{"eval", "#!lua flags=no-writes\nreturn 0", 1, key}, "it refuses a script with flags, as Redis does before version 7, and the store needs 7 or later"},
		{[]any{"eval", rightsSource, 1, key}, "it refuses the store's script, which needs all of Redis 7's scripting"},
	}
	if s.replicas > 0 {
		probes = append(probes, probe{[]any{"wait", 0, 1}, "it has no WAIT, which --redis-replicas needs; leave that out only if the service itself copies each write before it answers"})
	}
	for _, p := range probes {
		_, err := s.try(ctx, key, unconfirmed, p.command)
		if codeOf(err) == "ERR" {
			return s.unavailable(fmt.Sprintf("%s (%.200s)", p.verdict, strings.TrimSpace(err.Error())))
		}
		if err != nil { // it may pass
			_, err = s.call(ctx, key, unconfirmed, p.command...)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var plainScript = newScript("return 0")

// watch stops all calls while a primary may evict, as after a CONFIG SET or a failover.
func (s *Store) watch(ctx context.Context) {
	for ticks := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		if err := s.checkPrimaries(ctx); err == nil {
			s.evicts.Store(nil)
		} else if errors.Is(err, errUnfit) {
			s.evicts.Store(&err)
		}
	}
}

// Ping reports whether every shard would take a write.
func (s *Store) Ping(ctx context.Context) error {
	// A request's own bytes count as used, so a Redis that refuses real writes may still take an empty one.
	const fullFor = 3 * time.Second
	if last := s.lastFull.Load(); last != nil && time.Since(*last) < fullFor {
		return s.full()
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(DefaultShards)
	for shard := range s.shards {
		group.Go(func() error { return s.apply(ctx, &s.shards[shard], &plan{script: writeScript, confirm: confirmed}) })
	}
	return group.Wait()
}

// checkMark is given what a shard's mark was at the moment of a call.
func (s *Store) checkMark(mark string) error {
	if mark == s.record {
		return nil
	}
	if _, _, err := store.ParseDescription(mark); err != nil && mark != "" {
		return s.unavailable(fmt.Sprint("the store has changed: ", err))
	}
	// Going on would give smaller numbers, and ordinals from this process's cache that the store no longer knows.
	return s.unavailable("it has lost the store or a part of it, as by a flush or a restart with no persistence; " +
		"bring its data back, or delete what is left and start uniques again")
}
