// Package distinct holds exact sets, and sorts, in bounded memory.
//
// Ids are compared by their bytes, never by a hash alone. What does not fit in a
// budget goes to disk, and the answers stay the same.
package distinct

import (
	"context"
	"sync/atomic"

	"github.com/uniques-dev/uniques/internal/input/inorder"
	"github.com/uniques-dev/uniques/internal/memory"
	"github.com/uniques-dev/uniques/internal/memory/spill"
)

// shardCount is both how many workers can sift at once, and how many ways the keys split on disk.
const shardCount = 32

// Verdict is a sieve's answer for one key.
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

// Config is what a sieve does, and with what.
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

// Sieve lets the first of each id pass, unless a list keeps it out.
//
// Give it the lists, then the ids, then call Resolve. Batches may come from many
// goroutines. They take effect in the order of their turns, which count from 0
// after each Rewind.
type Sieve struct {
	Config
	seed   seed
	shards [shardCount]shard
	frozen atomic.Bool // it takes no new keys
	levels int         // of splitting that Resolve needed
}

// NewSieve returns an empty sieve, which must be closed.
func NewSieve(config Config) *Sieve {
	s := &Sieve{Config: config, seed: newSeed()}
	for i := range s.shards {
		s.shards[i].init(i)
	}
	return s
}

// NewKeys returns an empty batch for this sieve.
func (s *Sieve) NewKeys() *Keys { return &Keys{seed: s.seed} }

// Rewind starts the turns from 0 again.
func (s *Sieve) Rewind() {
	for i := range s.shards {
		s.shards[i].gate = inorder.Gate{}
	}
}

// Block adds keys to those that never pass.
func (s *Sieve) Block(ctx context.Context, turn int64, batch *Keys) error {
	return s.list(ctx, turn, batch, actionBlock)
}

// Allow adds keys to those that may pass, if they are not also blocked.
func (s *Sieve) Allow(ctx context.Context, turn int64, batch *Keys) error {
	return s.list(ctx, turn, batch, actionAllow)
}

func (s *Sieve) list(ctx context.Context, turn int64, batch *Keys, a action) error {
	batch.action = a
	return s.Sift(ctx, turn, batch)
}

// Sift sets the batch's verdicts. Workers follow each other through the shards,
// so each shard sees its keys in input order while all workers are busy.
func (s *Sieve) Sift(ctx context.Context, turn int64, batch *Keys) error {
	batch.group()
	for i := range s.shards {
		h := &s.shards[i]
		if err := h.gate.Do(ctx, turn, func() error { return h.sift(s, batch) }); err != nil {
			return err
		}
	}
	return nil
}

// judge is for a sieve with lists. The mark is nil for a key that it does not hold.
func (s *Sieve) judge(mark *uint32, a action) Verdict {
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
func (s *Sieve) Passed() (n int64) {
	for i := range s.shards {
		n += s.shards[i].passed
	}
	return n
}

// Levels returns how many times over Resolve had to split keys on disk.
func (s *Sieve) Levels() int { return s.levels }

// Close frees the sieve's memory. After it, only Resolve and the figures may be used.
func (s *Sieve) Close() {
	for i := range s.shards {
		s.shards[i].release(s)
	}
}

// WithoutID returns the verdict for a record that has no id: it is on no list, and repeats nothing.
func (s *Sieve) WithoutID() Verdict {
	if s.OnlyAllowed {
		return Blocked
	}
	return Pass
}
