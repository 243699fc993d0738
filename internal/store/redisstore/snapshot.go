package redisstore

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/store"
)

// Redis cannot show its keys as they were at one moment, so a snapshot has the writers keep what they overwrite.
// It uses three keys in each shard:
//
//	{TAG}lease      a string that expires: "hold NAME" or "copy NAME", with the snapshot's random name
//	{TAG}changed    a sorted set like the index, of the keys that have changed since the moment
//	{TAG}past       a sorted set with a member for each of those: its length (4) | the key | '=' | what it held then
//
// Under "hold", write.lua refuses writes, and their senders try again. Every shard is held before any is turned to
// "copy", so there is a moment at which all stand still, and that is the snapshot's. Under "copy", write.lua saves
// a key before its first change. A reader takes the saved value where there is one, and otherwise the present one.
//
// If the reader dies, its leases expire, and the next write deletes the rest. A lease that has expired is never
// renewed, so one that is there at the end has been there throughout. Shard 0's also keeps other snapshots out.
const (
	holdLease = 1500 * time.Millisecond // less than a writer's patience
	copyLease = 30 * time.Second
)

// leaseScript changes a lease, if it holds what is expected or if "any" is. An empty value ends it. It returns 1, or 0 if it did nothing.
var leaseScript = newScript(`#!lua flags=allow-oom
local lease, expected, wanted = redis.call('GET', KEYS[1]) or '', ARGV[1], ARGV[2]
if lease ~= expected and lease ~= wanted and expected ~= 'any' then return 0 end
if wanted:sub(1, 4) ~= 'copy' then redis.call('DEL', KEYS[1], KEYS[2], KEYS[3]) end
if wanted ~= '' then redis.call('SET', KEYS[1], wanted, 'PX', ARGV[3]) end
return 1`)

// pastScript is MGET as of the snapshot's moment. KEYS: the mark, the lease, the past, and those to read.
var pastScript = newScript(`#!lua flags=no-writes
if redis.call('GET', KEYS[2]) ~= ARGV[1] then return redis.error_reply('LAPSED the backup has lost its lease') end
local found = {redis.call('GET', KEYS[1]) or ''}
for i = 4, #KEYS do
  local name = KEYS[i]:sub(ARGV[2] + 1)
  local start = struct.pack('>I4', #name) .. name
  local saved = redis.call('ZRANGEBYLEX', KEYS[3], '[' .. start .. '=', '(' .. start .. '>', 'LIMIT', 0, 1)[1]
  found[i - 2] = saved and saved:sub(#start + 2) or redis.call('GET', KEYS[i]) or ''
end
return found`)

var errLapsed = api.Errorf(api.ErrUnavailable, "the backup has lost its hold on the store, as after a failover or a long pause; try again")

// Snapshot implements [store.Store]. It waits for any other snapshot of the store to end.
func (s *Store) Snapshot(ctx context.Context, passes ...store.Pass) error {
	name := rand.Text()
	hold, copying := "hold "+name, "copy "+name
	defer s.endLeases(ctx, copying)
	if err := s.beginSnapshot(ctx, hold, copying); err != nil {
		s.endLeases(ctx, hold)
		return err
	}
	var renewing sync.WaitGroup
	defer renewing.Wait()
	reading, stop := context.WithCancel(ctx)
	defer stop()
	renewing.Go(func() { s.renewLeases(reading, copying) })
	if err := s.makePasses(ctx, copying, passes); err != nil {
		return err
	}
	return s.changeLeases(ctx, s.shards, copying, copying, copyLease)
}

func (s *Store) makePasses(ctx context.Context, lease string, passes []store.Pass) (err error) {
	shards, groups := slices.Clone(s.shards), make([][]string, len(s.shards))
	for i := range shards {
		shards[i].snapshot = lease
		if groups[i], err = s.groups(ctx, &shards[i]); err != nil {
			return err
		}
	}
	for _, pass := range passes {
		for i := range shards {
			for _, group := range slices.DeleteFunc(slices.Clone(groups[i]), pass.Skips) {
				if err := s.scan(ctx, &shards[i], spanOf(store.Range{Group: group}), pass.Visit); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (s *Store) beginSnapshot(ctx context.Context, hold, copying string) (err error) {
	const maxTries = 3
	for range maxTries {
		if err := s.awaitFirstLease(ctx, hold); err != nil {
			return err
		}
		err = s.changeLeases(ctx, s.shards[1:], "any", hold, holdLease)
		if err == nil {
			err = s.changeLeases(ctx, s.shards, hold, copying, copyLease)
		}
		if !errors.Is(err, errLapsed) {
			return err
		}
		s.endLeases(ctx, copying)
	}
	return err
}

func (s *Store) awaitFirstLease(ctx context.Context, hold string) error {
	for {
		err := s.changeLeases(ctx, s.shards[:1], "", hold, holdLease)
		if !errors.Is(err, errLapsed) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func (s *Store) renewLeases(ctx context.Context, copying string) {
	for ticks := time.Tick(copyLease / 6); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			_ = s.changeLeases(ctx, s.shards, copying, copying, copyLease) // the reader finds out if they lapse
		}
	}
}

// endLeases works also once ctx has ended. If it fails, they expire.
func (s *Store) endLeases(ctx context.Context, lease string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	_ = s.changeLeases(ctx, s.shards, lease, "", 0)
}

// changeLeases tries every shard, and fails with errLapsed if one has another lease than expected.
func (s *Store) changeLeases(ctx context.Context, shards []shard, expected, wanted string, life time.Duration) error {
	var group errgroup.Group
	group.SetLimit(maxConnections / 2)
	for _, shard := range shards {
		group.Go(func() error {
			reply, err := s.call(ctx, shard.mark, life == copyLease, "evalsha", leaseScript, 3, shard.lease, shard.changed, shard.past, expected, wanted, life.Milliseconds())
			if err != nil {
				return err
			}
			if isChanged, _ := reply.Bool(); !isChanged {
				return errLapsed
			}
			return nil
		})
	}
	return group.Wait()
}

func (s *Store) pastValues(ctx context.Context, shard *shard, keys []any) ([]string, error) {
	command := append([]any{"evalsha", pastScript, 3 + len(keys), shard.mark, shard.lease, shard.past}, keys...)
	return s.texts(ctx, shard, unconfirmed, append(command, shard.snapshot, len(shard.start))...)
}
