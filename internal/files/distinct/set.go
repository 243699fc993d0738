// Package distinct answers "have I had this id before?" for the jobs on files, exactly and in bounded
// memory. It also sorts in bounded memory.
//
// A worker gathers the ids of a batch in [Keys]. Most ids are packed into one or two words (pack.go),
// and the rest are kept as text. Either way they are compared by their bytes, never by a hash alone.
// A [Set] splits the keys by hash into shards (shard.go), so that several workers can use it at once, and gives
// each key a [Verdict]. A shard has a hash table for each kind of key (table.go, texts.go, probe.go).
//
// A shard whose tables cannot grow writes further keys to disk, as its overflow. Their verdicts are
// deferred: [Set.Resolve] works them out when the input has ended, and the answers stay the same.
package distinct

import (
	"context"
	"sync/atomic"

	"github.com/uniques-dev/uniques/internal/input/inorder"
	"github.com/uniques-dev/uniques/internal/memory"
	"github.com/uniques-dev/uniques/internal/memory/spill"
)

// shardCount is both how many workers can check at once, and how many ways the keys split on disk.
const shardCount = 32

// Verdict is a set's answer for one key.
type Verdict uint8

// The verdicts. Any other is deferred.
const (
	Pass    Verdict = iota // not kept out by a list, and the first of its kind
	Repeat                 // it has passed before
	Blocked                // a list keeps it out
	listed                 // the key was added to a list

	deferred // plus the number of the shard whose overflow has the key
)

// IsDeferred reports whether the key went to disk. See [Backlog].
func (v Verdict) IsDeferred() bool { return v >= deferred }

// Config is what a set does, and with what.
type Config struct {
	Remember    bool // repeats do not pass
	HasLists    bool // Block or Allow will be called
	OnlyAllowed bool // nothing passes that was not allowed
	// Numbered gives each id in memory a number of its own. The others always
	// get NoNumber. It needs Remember, and does not go with lists.
	Numbered bool

	Budget  *memory.Budget
	Temp    *spill.File // with none, the keys that do not fit are dropped
	Threads int
}

// Set lets the first of each id pass, unless a list keeps it out.
//
// Give it the lists, then the ids, then call Resolve. Batches may come from many
// goroutines. They take effect in the order of their sequence numbers, which count from 0
// after each Rewind.
type Set struct {
	Config
	seed   seed
	shards [shardCount]shard
	frozen atomic.Bool // it takes no new keys
	levels int         // of splitting that Resolve needed
}

// NewSet returns an empty set, which must be closed.
func NewSet(config Config) *Set {
	s := &Set{Config: config, seed: newSeed()}
	for i := range s.shards {
		s.shards[i].init(i)
	}
	return s
}

// NewKeys returns an empty batch for this set.
func (s *Set) NewKeys() *Keys { return &Keys{seed: s.seed} }

// Rewind starts the sequence numbers from 0 again.
func (s *Set) Rewind() {
	for i := range s.shards {
		s.shards[i].gate = inorder.Gate{}
	}
}

// Block adds keys to those that never pass.
func (s *Set) Block(ctx context.Context, seq int64, batch *Keys) error {
	return s.list(ctx, seq, batch, actionBlock)
}

// Allow adds keys to those that may pass, if they are not also blocked.
func (s *Set) Allow(ctx context.Context, seq int64, batch *Keys) error {
	return s.list(ctx, seq, batch, actionAllow)
}

func (s *Set) list(ctx context.Context, seq int64, batch *Keys, a action) error {
	batch.action = a
	return s.Check(ctx, seq, batch)
}

// Check sets the batch's verdicts. Workers follow each other through the shards,
// so each shard sees its keys in input order while all workers are busy.
func (s *Set) Check(ctx context.Context, seq int64, batch *Keys) error {
	batch.group()
	for i := range s.shards {
		h := &s.shards[i]
		if err := h.gate.Do(ctx, seq, func() error { return h.check(s, batch) }); err != nil {
			return err
		}
	}
	return nil
}

// judge is for a set with lists. The mark is nil for a key that it does not hold.
func (s *Set) judge(mark *uint32, a action) Verdict {
	var known uint32
	if mark != nil {
		known = *mark
	}
	switch {
	case a == actionBlock:
		*mark |= markBlocked
		return listed
	case a == actionAllow:
		*mark |= markAllowed
		return listed
	case known&markBlocked != 0, s.OnlyAllowed && known&markAllowed == 0:
		return Blocked
	case known&markSeen != 0:
		return Repeat
	case s.Remember:
		*mark |= markSeen
	}
	return Pass
}

// Passed returns the number of keys that have passed. It includes the deferred ones after Resolve.
func (s *Set) Passed() (n int64) {
	for i := range s.shards {
		n += s.shards[i].passed
	}
	return n
}

// Levels returns how many times over Resolve had to split keys on disk.
func (s *Set) Levels() int { return s.levels }

// Close frees the set's memory. After it, only Resolve and the figures may be used.
func (s *Set) Close() {
	for i := range s.shards {
		s.shards[i].release(s)
	}
}

// WithoutID returns the verdict for a record that has no id: it is on no list, and repeats nothing.
func (s *Set) WithoutID() Verdict {
	if s.OnlyAllowed {
		return Blocked
	}
	return Pass
}
