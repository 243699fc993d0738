// Package store is the one interface to stored data. It knows shards, keys and bytes, and nothing of what they
// mean: that is the engine's business. Packages pebblestore and redisstore implement it, and storetest holds both
// to one suite. This package also has what all stored values share: frames with a checksum, and the [Compactor]
// that keeps a value short while writes only append to it.
package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"
)

// Store is safe for concurrent use. The bytes that a visitor is given are valid
// only during the visit, which must not call the store. Values are never empty.
type Store interface {
	Info() Info
	// Read visits those of the keys that exist, in order, as they were at one moment.
	Read(ctx context.Context, shard int, keys []Key, visit func(i int, value []byte) error) error
	// List visits the keys of a range in the order of their names' bytes.
	List(ctx context.Context, shard int, r Range, visit func(name, value []byte) error) error
	// Groups returns the groups that have a key in a shard.
	Groups(ctx context.Context, shard int) ([]string, error)
	// Scan visits every key of a shard. Each value is whole, but they need not be of one moment.
	Scan(ctx context.Context, shard int, visit func(key Key, value []byte) error) error
	// Snapshot makes passes over every shard, one after another, and all see it as it was at one moment. Others go
	// on writing, as the visitors may too. What it has visited counts only if it succeeds.
	Snapshot(ctx context.Context, passes ...Pass) error
	// Write applies all of w, or none of it. Unless w is lazy, success means that
	// w is stored for good, and so is all that was read from the shard before.
	// After any error but a GuardError, w may or may not have been applied.
	Write(ctx context.Context, shard int, w *Write) error
	// DeleteRanges deletes the keys of ranges that are no longer written, and gives their space back. It is
	// cheap where they are empty, and a full store takes it. It is not atomic: after an error or a crash, some
	// keys or the ends of some values may be left, and another call deletes those.
	DeleteRanges(ctx context.Context, shard int, ranges []Range) error
	Close() error
}

// Pass is one reading of a snapshot.
type Pass struct {
	// Wants chooses the groups to read. If it is nil, all are read.
	Wants func(group string) bool
	Visit func(key Key, value []byte) error
}

// Skips reports whether the pass leaves a group out.
func (p Pass) Skips(group string) bool { return p.Wants != nil && !p.Wants(group) }

// Health is what an operator watches of a store.
type Health struct {
	Bytes int64
	// FreeBytes is how much more the disk or the memory has room for, or -1 if that is not known.
	FreeBytes int64
	// DamagedFiles is how many files have been found damaged since the store was opened.
	DamagedFiles int
}

// Monitored is a store that can tell its health. It answers at once, from what it last knew.
type Monitored interface {
	Health() Health
}

// FileChecker is a store with files of its own, which hold more than reading its keys would touch.
type FileChecker interface {
	// DamagedFiles reads all of every file, and returns the paths of those whose checksums fail.
	DamagedFiles(ctx context.Context) ([]string, error)
}

// Info describes a store. It is fixed when the store is made. A shard is a part of the store that one write can change atomically.
type Info struct {
	Shards int
	// Resends means that one call of Write may be tried twice. The second try's outcome is reported.
	Resends bool
	// Remote means that each call, and each byte of it, costs time on a machine that others share.
	Remote bool
}

// ShardOf returns the shard for a name.
func (i Info) ShardOf(name string) int { return int(xxh3.HashString(name) % uint64(i.Shards)) }

// BusyGroupBytes is the length of the groups whose values are read and replaced at random. For those, a store favours speed over space.
const BusyGroupBytes = 10

// CachedGroupBytes is the length of the groups that are as busy, and whose owner has a cache of its own.
const CachedGroupBytes = BusyGroupBytes + 1

// Key names a value. Keys of one group can be listed in the order of their names. Both parts may hold any bytes.
type Key struct{ Group, Name string }

func (k Key) String() string { return fmt.Sprintf("%q/%q", k.Group, k.Name) }

// Range is the names of a group from From up to, but not including, To. An empty To is the group's end.
type Range struct {
	Group, From, To string

	// These are for List alone.
	Limit     int // 0 is none
	Reverse   bool
	NamesOnly bool // spares reading the values; the visitor gets nil for each
}

// IsEmpty reports whether no name can be in the range.
func (r Range) IsEmpty() bool { return r.To != "" && r.From >= r.To }

// Prefixed returns the range of the names that start with prefix.
func Prefixed(group, prefix string) Range {
	return Range{Group: group, From: prefix, To: Successor(prefix)}
}

// Successor returns the first text after all that start with prefix, or "" if there is none.
func Successor(prefix string) string {
	for end := len(prefix); end > 0; end-- {
		if last := prefix[end-1]; last != 0xff {
			return prefix[:end-1] + string([]byte{last + 1})
		}
	}
	return ""
}

// Write is guards, and changes that are made only if the guards all hold. It changes a key at most once.
type Write struct {
	Guards  []Guard
	Changes []Change
	// Lazy lets the write be lost in a crash, unless a later one to its shard succeeds.
	Lazy bool
	// Frees marks a step towards giving space back, which a nearly full store still takes.
	Frees bool
	// Packs marks puts of values that are otherwise only appended to. A store may keep them as it keeps appends.
	Packs bool
}

// Test is what a guard asks of a value.
type Test uint8

// The tests. An absent value counts as empty.
const (
	Equals Test = iota
	StartsWith
	HasSize
)

// Guard is a condition on a key.
type Guard struct {
	Key   Key
	Test  Test
	Value []byte
	Size  int
}

// Holds tests the key's value.
func (g *Guard) Holds(value []byte) bool {
	switch g.Test {
	case StartsWith:
		return bytes.HasPrefix(value, g.Value)
	case HasSize:
		return len(value) == g.Size
	}
	return bytes.Equal(value, g.Value)
}

// GuardError names the first guard that did not hold.
type GuardError struct{ Index int }

func (e GuardError) Error() string { return fmt.Sprintf("guard %d of the write did not hold", e.Index) }

// IsGuardError reports whether a write was refused because a guard did not hold, which means that another writer came first.
func IsGuardError(err error) bool {
	_, ok := errors.AsType[GuardError](err)
	return ok
}

// Action is what a change does.
type Action uint8

// The actions.
const (
	Put Action = iota
	Append
	Delete
	ReplaceStart // puts Value in place of the first Size bytes, which a guard must have checked
)

// Change is one key's part of a write.
type Change struct {
	Key    Key
	Action Action
	Value  []byte
	Size   int
}

// Apply returns what the change makes of a value, whose spare capacity it may use.
func (c *Change) Apply(value []byte) []byte {
	switch c.Action {
	case Put:
		return bytes.Clone(c.Value)
	case Append:
		return append(value, c.Value...)
	case ReplaceStart:
		return slices.Concat(c.Value, value[c.Size:])
	}
	return nil
}

// Expect guards on a key's value, or with nil on its absence.
func (w *Write) Expect(key Key, value []byte) {
	w.Guards = append(w.Guards, Guard{Key: key, Value: value})
}

// Add adds a change.
func (w *Write) Add(action Action, key Key, value []byte) {
	w.Changes = append(w.Changes, Change{Key: key, Action: action, Value: value})
}

// PutOrDelete adds a change that leaves a key with a value, or for an empty one deletes it.
func (w *Write) PutOrDelete(key Key, value []byte) {
	if len(value) == 0 {
		w.Add(Delete, key, nil)
	} else {
		w.Add(Put, key, value)
	}
}
