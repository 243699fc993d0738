package keyspace

import (
	"bytes"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/uniques-dev/uniques/internal/store"
)

// bucket is some members of a set, in no order.
//
//	formMembers | members, each as a text
//	formDelta   | for each change: 1 to add or 0 to remove, then the member as a text
type bucket struct {
	tags []byte   // a byte of each member's hash, so that a search compares few members
	ends []uint32 // of each member in data
	data []byte
}

func tagOf(member []byte) byte { return byte(xxh3.Hash(member)) }

func (b *bucket) len() int { return len(b.tags) }

func (b *bucket) member(i int) []byte {
	if i == 0 {
		return b.data[:b.ends[0]]
	}
	return b.data[b.ends[i-1]:b.ends[i]]
}

// find returns a member's place, or -1.
func (b *bucket) find(member []byte) int {
	tag := tagOf(member)
	for i := 0; ; i++ {
		skipped := bytes.IndexByte(b.tags[i:], tag)
		if skipped < 0 {
			return -1
		}
		i += skipped
		if bytes.Equal(b.member(i), member) {
			return i
		}
	}
}

// add takes a member that the bucket does not have.
func (b *bucket) add(member []byte) {
	b.data = append(b.data, member...)
	b.tags = append(b.tags, tagOf(member))
	b.ends = append(b.ends, uint32(len(b.data)))
}

func (b *bucket) remove(i int) {
	size, end := len(b.member(i)), int(b.ends[i])
	b.data = slices.Delete(b.data, end-size, end)
	b.tags = slices.Delete(b.tags, i, i+1)
	b.ends = slices.Delete(b.ends, i, i+1)
	for ; i < len(b.ends); i++ {
		b.ends[i] -= uint32(size)
	}
}

// newBucket returns one with room for some members.
func newBucket(members, bytes int) *bucket {
	return &bucket{make([]byte, 0, members), make([]uint32, 0, members), make([]byte, 0, bytes)}
}

func (b *bucket) memoryBytes() int { return cap(b.tags) + 4*cap(b.ends) + cap(b.data) }

func (b *bucket) appendBase(dst []byte) []byte {
	dst = append(dst, formMembers)
	for i := range b.len() {
		dst = store.AppendText(dst, b.member(i))
	}
	return dst
}

func (b *bucket) readBase(form byte, payload []byte) bool {
	*b = *newBucket(min(len(payload), 2*bucketMembers), len(payload))
	f := store.Fields{Rest: payload}
	for len(f.Rest) > 0 {
		b.add(f.Text())
	}
	return form == formMembers && !f.Failed
}

func (b *bucket) applyDelta(payload []byte) bool {
	f := store.Fields{Rest: payload}
	for len(f.Rest) > 0 {
		isAdded, member := f.Number() == 1, f.Text()
		at := b.find(member)
		if isAdded && at < 0 {
			b.add(member)
		} else if !isAdded && at >= 0 {
			b.remove(at)
		}
	}
	return !f.Failed
}
