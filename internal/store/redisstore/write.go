package redisstore

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/redis/go-redis/v9"

	"github.com/uniques-dev/uniques/internal/store"
)

//go:embed write.lua
var writeSource string

// sources has each script by its hash.
var sources = map[string]string{}

func newScript(source string) (hash string) {
	hash = redis.NewScript(source).Hash()
	sources[hash] = source
	return hash
}

// With such a first line, a full Redis refuses a script before it starts or not at all.
var writeScript, freeingScript = newScript("#!lua\n" + writeSource), newScript("#!lua flags=allow-oom\n" + writeSource)

// Write implements [store.Store].
func (s *Store) Write(ctx context.Context, shard int, w *store.Write) error {
	if w.Frees || len(w.Changes) == 0 {
		return s.write(ctx, shard, w, freeingScript)
	}
	return s.write(ctx, shard, w, writeScript)
}

func (s *Store) write(ctx context.Context, number int, w *store.Write, script string) error {
	shard, count := &s.shards[number], 2+len(w.Guards)+len(w.Changes)
	command := make([]any, 3+2*count+1)
	command[0], command[1], command[2] = "evalsha", script, count
	keys, args, letters := command[3:], command[3+count:], make([]byte, 0, count)
	keys[0], keys[1], args[0], args[1] = shard.mark, shard.index, s.record, len(shard.values)
	add := func(letter byte, key store.Key, arg any) {
		at := 2 + len(letters)
		keys[at], args[at], letters = shard.values+entryOf(key), arg, append(letters, letter)
	}
	for _, guard := range w.Guards {
		switch {
		case guard.Test == store.StartsWith:
			add('^', guard.Key, guard.Value)
		case guard.Test == store.HasSize:
			add('#', guard.Key, guard.Size)
		case len(guard.Value) == 0:
			add('#', guard.Key, 0)
		default:
			add('=', guard.Key, guard.Value)
		}
	}
	for _, change := range w.Changes {
		switch change.Action {
		case store.Put:
			add('p', change.Key, change.Value)
		case store.Append:
			add('a', change.Key, change.Value)
		case store.Delete:
			add('d', change.Key, "")
		case store.ReplaceStart:
			add('r', change.Key, fmt.Appendf(nil, "%010d%s", change.Size, change.Value))
		}
	}
	args[count] = letters
	// A failed guard is confirmed too: it may have failed on this very write, sent before.
	reply, err := s.call(ctx, shard.mark, !w.Lazy, command...)
	if err != nil {
		return err
	}
	if mark, err := reply.Text(); err == nil {
		return s.checkMark(mark)
	}
	failed, err := reply.Int()
	if err == nil && failed >= 0 {
		return store.GuardError{Index: failed}
	}
	return err
}
