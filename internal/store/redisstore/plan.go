package redisstore

import (
	"context"
	_ "embed"
	"encoding/binary"
	"slices"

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

// plan is one call of write.lua.
type plan struct {
	script          string
	confirm         bool
	guards, changes []step
}

// step is a guard or a change, on a key as it is after the tag.
type step struct {
	letter byte
	key    string
	value  []byte
	number int // a size or an offset
}

// newPlan returns a plan with no steps. It waits for the replicas even if a guard fails, since the guard
// may have failed on this same write, sent once before.
func newPlan(w *store.Write) *plan {
	if w.Frees || len(w.Changes) == 0 {
		return &plan{script: freeingScript, confirm: !w.Lazy}
	}
	return &plan{script: writeScript, confirm: !w.Lazy}
}

func (p *plan) guard(key string, g store.Guard) {
	switch g.Test {
	case store.StartsWith:
		p.guardPart(key, 0, g.Value)
	case store.HasSize:
		p.guards = append(p.guards, step{'#', key, nil, g.Size})
	default:
		p.guards = append(p.guards, step{'=', key, g.Value, 0})
	}
}

// guardPart has a value hold some bytes at an offset.
func (p *plan) guardPart(key string, offset int, part []byte) {
	p.guards = append(p.guards, step{'^', key, part, offset})
}

func (p *plan) change(key string, c store.Change) {
	switch c.Action {
	case store.Put:
		p.changes = append(p.changes, step{'p', key, c.Value, 0})
	case store.Append:
		p.changes = append(p.changes, step{'a', key, c.Value, 0})
	case store.Delete:
		p.changes = append(p.changes, step{'d', key, nil, 0})
	case store.ReplaceStart:
		p.changes = append(p.changes, step{'r', key, c.Value, c.Size})
	}
}

// apply's GuardError counts the plan's guards.
func (s *Store) apply(ctx context.Context, shard *shard, p *plan) error {
	steps := slices.Concat(p.guards, p.changes)
	command := append(make([]any, 0, 11+2*len(steps)), "evalsha", p.script, 5+len(steps), shard.mark, shard.index)
	for _, step := range steps {
		command = append(command, shard.start+step.key)
	}
	command = append(command, shard.lease, shard.changed, shard.past, s.record, len(shard.start))
	var orders []byte
	for _, step := range steps {
		command, orders = append(command, step.value), binary.BigEndian.AppendUint32(append(orders, step.letter), uint32(step.number))
	}
	reply, err := s.call(ctx, shard.mark, p.confirm, append(command, orders)...)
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
