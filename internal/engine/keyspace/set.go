package keyspace

import (
	"bytes"
	"math/bits"
	"math/rand/v2"

	"github.com/zeebo/xxh3"

	"github.com/uniques-dev/uniques/internal/store"
)

// A set is a hash table whose buckets are pages. It grows and shrinks by one bucket at a time, which is called linear
// hashing: the low bits of a member's hash name its bucket, with one bit fewer where that bucket does not exist yet.
// A bucket is added when they have more than this on average, and taken away at a quarter of it.
const bucketMembers, bucketBytes = 64, 8 << 10

// Set reads a set. It is valid until the command ends. A key that is absent reads as empty.
type Set struct {
	s  *Session
	db *database
	v  *value
}

// Set returns a key's set.
func (s *Session) Set(key []byte) (Set, error) {
	h := s.lookUp(key)
	if h.kind != bucketed && h.kind != absent {
		return Set{}, ErrWrongType
	}
	return Set{s, h.db, &h.value}, nil
}

// Len returns the number of members.
func (t Set) Len() int64 { return t.v.length }

// Bytes returns about how many bytes the members have.
func (t Set) Bytes() int64 { return t.v.weight }

// hash is seeded by the set's random id, so that nobody can choose members that share a bucket.
func (t Set) hash(member []byte) uint32 { return uint32(xxh3.HashSeed(member, t.v.id)) }

func (t Set) bucketOf(hash uint32) uint32 {
	mask := uint32(1)<<bits.Len32(t.v.buckets-1) - 1
	if hash&mask >= t.v.buckets {
		mask >>= 1
	}
	return hash & mask
}

func (t Set) load(number uint32) (*page, *bucket) {
	return loadPage[bucket](t.s, t.db, pageID{t.v.id, number})
}

// Has reports whether something is a member.
func (t Set) Has(member []byte) bool {
	if t.Len() == 0 {
		return false
	}
	_, b := t.load(t.bucketOf(t.hash(member)))
	return b.find(member) >= 0
}

// Each visits members until visit returns false. It must not change this set.
func (t Set) Each(visit func(member []byte) bool) {
	for number := range t.v.buckets {
		_, b := t.load(number)
		for i := range b.len() {
			if !visit(b.member(i)) {
				return
			}
		}
	}
}

// Scan visits about count members from a cursor, and returns the next cursor. The first and the last cursor are 0.
//
// A cursor is a hash with its bits reversed. In that order each bucket is one stretch, however the buckets
// are split or joined between calls, so no member that stays in the set is missed.
func (t Set) Scan(cursor uint64, count int, visit func(member []byte)) (next uint64) {
	for t.Len() > 0 && count > 0 && cursor < 1<<32 {
		number := t.bucketOf(bits.Reverse32(uint32(cursor)))
		_, b := t.load(number)
		for i := range b.len() {
			visit(b.member(i))
		}
		count -= b.len()
		depth := bits.Len32(t.v.buckets - 1)
		if depth > 0 && number|1<<(depth-1) >= t.v.buckets {
			depth-- // it has not been split yet
		}
		cursor = (cursor | (1<<(32-depth) - 1)) + 1
	}
	if t.Len() == 0 || cursor >= 1<<32 {
		return 0
	}
	return cursor
}

// Random returns a copy of a member of a set that is not empty. All are about equally likely.
func (t Set) Random() []byte {
	// A bucket that has not been split has twice the members of one that has, so each try draws
	// a place as well as a bucket, and counts only if a member is there.
	places := int(3*t.Len()/int64(t.v.buckets)) + 1
	for {
		_, b := t.load(rand.Uint32N(t.v.buckets))
		if i := rand.IntN(max(places, b.len())); i < b.len() {
			return bytes.Clone(b.member(i))
		}
	}
}

// Sample returns copies of some different members, or of all if there are no more.
func (t Set) Sample(count int64) (members [][]byte) {
	if count > t.Len()/3 {
		left := t.Len()
		t.Each(func(member []byte) bool {
			if rand.Int64N(max(left, 1)) < count-int64(len(members)) {
				members = append(members, bytes.Clone(member))
			}
			left--
			return true
		})
		return members
	}
	for taken := map[string]bool{}; int64(len(members)) < count; {
		if member := t.Random(); !taken[string(member)] {
			taken[string(member)] = true
			members = append(members, member)
		}
	}
	return members
}

func (t Set) add(member []byte) (isNew bool) {
	if t.v.kind == absent {
		*t.v = newValue(bucketed)
		t.v.buckets = 1
		t.s.putPage(t.db, pageID{value: t.v.id}, &bucket{})
	}
	p, b := t.load(t.bucketOf(t.hash(member)))
	if b.find(member) >= 0 {
		return false
	}
	b.add(member)
	t.record(p, 1, member)
	t.v.length++
	t.v.weight += int64(len(member)) + 1
	buckets := int64(t.v.buckets)
	if t.Len() > bucketMembers*buckets || t.Bytes() > bucketBytes*buckets && t.Len() > buckets {
		t.split()
	}
	return true
}

func (t Set) remove(member []byte) (wasThere bool) {
	if t.Len() == 0 {
		return false
	}
	p, b := t.load(t.bucketOf(t.hash(member)))
	at := b.find(member)
	if at < 0 {
		return false
	}
	b.remove(at)
	t.record(p, 0, member)
	t.v.length--
	t.v.weight -= int64(len(member)) + 1
	buckets := int64(t.v.buckets)
	if buckets > 1 && (4*t.Len() < bucketMembers*buckets && 4*t.Bytes() < bucketBytes*buckets || 2*t.Len() < buckets) {
		t.join()
	}
	return true
}

func (t Set) record(p *page, change byte, member []byte) {
	if !p.rewrite {
		p.delta = store.AppendText(append(p.delta, change), member)
	}
	t.s.k.open.bytes += len(member)
	t.s.savePage(p)
}

// parentOf returns the bucket that another is split from.
func parentOf(number uint32) uint32 { return number &^ (1 << (bits.Len32(number) - 1)) }

func (t Set) split() {
	added := t.v.buckets
	p, old := t.load(parentOf(added))
	t.v.buckets++
	stay, move := newBucket(old.len(), len(old.data)), newBucket(old.len(), len(old.data))
	for i := range old.len() {
		if member := old.member(i); t.bucketOf(t.hash(member)) == added {
			move.add(member)
		} else {
			stay.add(member)
		}
	}
	t.s.putPage(t.db, p.id, stay)
	t.s.putPage(t.db, pageID{t.v.id, added}, move)
}

func (t Set) join() {
	last, leaving := t.load(t.v.buckets - 1)
	parent, staying := t.load(parentOf(t.v.buckets - 1))
	for i := range leaving.len() {
		staying.add(leaving.member(i))
	}
	t.v.buckets--
	t.s.putPage(t.db, parent.id, staying)
	t.s.putPage(t.db, last.id, nil)
}

// AddMembers returns how many were new.
func (s *Session) AddMembers(key []byte, members [][]byte) (int64, error) {
	before := s.k.open.changes
	added, err := s.changeSet(key, members, Set.add)
	if err == nil {
		s.journal(before, call{callAddMembers, key, 0, members})
	}
	return added, err
}

// RemoveMembers returns how many were there. A set that is left empty is deleted.
func (s *Session) RemoveMembers(key []byte, members [][]byte) (int64, error) {
	return s.changeSet(key, members, Set.remove)
}

func (s *Session) changeSet(key []byte, members [][]byte, change func(Set, []byte) bool) (changes int64, err error) {
	h := s.lookUp(key)
	if h.kind != bucketed && h.kind != absent {
		return 0, ErrWrongType
	}
	before := h.length
	defer func() { // also if a page cannot be read, since the head must agree with those that were changed
		if h.length != before && h.length == 0 {
			s.replace(h, value{})
		} else if h.length != before {
			s.changed(h)
		}
	}()
	for _, member := range members {
		if change(Set{s, h.db, &h.value}, member) {
			changes++
		}
	}
	return changes, nil
}
