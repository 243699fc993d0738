package keyspace

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/uniques-dev/uniques/internal/store"
)

// Text reads a string, however it is kept. It is valid until the next change. A key that is absent reads as empty.
type Text struct {
	s    *Session
	h    *head
	flat []byte // all of it, unless it is chunked
}

// Text returns a key's string.
func (s *Session) Text(key []byte) (Text, error) { return s.textOf(s.lookUp(key)) }

func (s *Session) textOf(h *head) (Text, error) {
	switch h.kind {
	case bucketed:
		return Text{}, ErrWrongType
	case sketched:
		p, k := loadPage[sketch](s, h.db, pageID{value: h.id})
		s.restOn(p.changedIn)
		encoded, err := k.registers.MarshalBinary()
		return Text{s, h, encoded}, err
	}
	return Text{s, h, h.inline}, nil
}

// Exists tells an empty string from an absent key.
func (t Text) Exists() bool { return t.h.kind != absent }

// Len returns the number of bytes.
func (t Text) Len() int64 {
	if t.h.kind == chunked {
		return t.h.length
	}
	return int64(len(t.flat))
}

// AppendRange appends the bytes from one offset up to another. Those past the end are zeros.
func (t Text) AppendRange(dst []byte, from, to int64) []byte {
	start := len(dst)
	dst = extended(dst, start+int(to-from))
	if t.h.kind != chunked {
		copy(dst[start:], t.flat[min(from, t.Len()):])
		return dst
	}
	t.eachChunk(uint32(from/chunkBytes), chunksIn(to), func(number uint32, c *chunk) bool {
		first := int64(number) * chunkBytes
		c.copyTo(dst[start+int(max(0, first-from)):], int(max(0, from-first)))
		return true
	})
	return dst
}

// Bit returns a bit. Those past the end are 0.
func (t Text) Bit(offset int64) bool {
	if t.h.kind != chunked {
		return offset/8 < t.Len() && t.flat[offset/8]&bitMasks[offset%8] != 0
	}
	p := t.s.chunkPage(t.h.db, &t.h.value, uint32(offset/chunkBits))
	return p != nil && p.content.(*chunk).bit(int(offset%chunkBits))
}

// CountOnes counts the ones from one bit up to another.
func (t Text) CountOnes(from, to int64) (ones int64) {
	if t.h.kind == chunked && from == 0 && to >= 8*t.Len() {
		return t.h.weight
	}
	t.eachChunk(uint32(from/chunkBits), chunksIn((to+7)/8), func(number uint32, c *chunk) bool {
		first := int64(number) * chunkBits
		ones += int64(c.onesBefore(int(min(to-first, chunkBits))) - c.onesBefore(int(max(0, from-first))))
		return true
	})
	return ones
}

// Find returns the first bit with a value, from one bit up to another, or -1.
func (t Text) Find(on bool, from, to int64) int64 {
	at, found := from, false
	t.eachChunk(uint32(from/chunkBits), chunksIn((to+7)/8), func(number uint32, c *chunk) bool {
		first := int64(number) * chunkBits
		if !on && at < first {
			return false // the chunk that was passed over is all zeros
		}
		place := c.next(on, int(max(0, at-first)))
		at, found = first+int64(place), place < chunkBits
		return !found
	})
	if at >= to || on && !found {
		return -1
	}
	return at
}

// windowChunks is how many chunks are read from the store at a time.
const windowChunks = 32

// eachChunk visits those of a range of chunks that exist, in order, until visit returns false.
// A chunk is valid only during its visit. A long range is read past the cache, so that it does not push all else out.
func (t Text) eachChunk(from, to uint32, visit func(number uint32, c *chunk) bool) {
	to = min(to, chunksIn(t.Len()))
	if t.h.kind != chunked {
		for number := from; number < to; number++ {
			rest := t.flat[number*chunkBytes:]
			if !visit(number, &chunk{isDense: true, data: rest[:min(len(rest), chunkBytes)]}) {
				return
			}
		}
		return
	}
	if to == from+1 {
		if p := t.s.chunkPage(t.h.db, &t.h.value, from); p != nil {
			visit(from, p.content.(*chunk))
		}
		return
	}
	_, directory := loadPage[chunk](t.s, t.h.db, pageID{t.h.id, directoryPage})
	window := make([]uint32, 0, windowChunks)
	for number := from; number < to; {
		window = window[:0]
		for ; len(window) < windowChunks && number < to; number++ {
			number = uint32(directory.next(true, int(number)))
			if number < to {
				window = append(window, number)
			}
		}
		chunks := t.readWindow(window)
		for i, number := range window {
			if !visit(number, chunks[i]) {
				return
			}
		}
	}
}

// readWindow returns chunks that exist, from the cache or else in one listing. They are valid until its next call.
func (t Text) readWindow(numbers []uint32) (chunks [windowChunks]*chunk) {
	k := t.s.k
	var unread []uint32
	for i, number := range numbers {
		if p := k.pages[pageID{t.h.id, number}]; p != nil {
			chunks[i] = p.content.(*chunk)
		} else {
			unread = append(unread, number)
		}
	}
	t.s.check(k.listChunks(t.h.db, t.h.id, unread, func(number uint32, key store.Key, stored []byte) error {
		i, _ := slices.BinarySearch(numbers, number)
		chunks[i] = &k.window[i]
		_, _, err := decodePage(key, stored, chunks[i])
		return err
	}))
	return chunks
}

// listChunks reads some chunks of a value from the store, which must have them all. It needs no lock.
func (k *Keyspace) listChunks(db *database, id uint64, numbers []uint32, visit func(number uint32, key store.Key, stored []byte) error) error {
	if len(numbers) == 0 {
		return nil
	}
	r := store.Range{Group: db.pageGroup, From: pageID{id, numbers[0]}.name(), To: pageID{id, numbers[len(numbers)-1] + 1}.name()}
	err := k.store.List(context.Background(), 0, r, func(name, stored []byte) error {
		number := binary.BigEndian.Uint32(name[len(name)-4:])
		if len(numbers) == 0 || number != numbers[0] {
			return nil
		}
		numbers = numbers[1:]
		return visit(number, store.Key{Group: r.Group, Name: string(name)}, stored)
	})
	if err == nil && len(numbers) > 0 {
		return store.Damaged(store.Key{Group: r.Group, Name: pageID{id, numbers[0]}.name()}, errNoPage)
	}
	return err
}

// chunkPage returns nil for a chunk that has never held anything.
func (s *Session) chunkPage(db *database, v *value, number uint32) *page {
	if p := s.k.pages[pageID{v.id, number}]; p != nil {
		return p
	}
	_, directory := loadPage[chunk](s, db, pageID{v.id, directoryPage})
	if !directory.bit(int(number)) {
		return nil
	}
	p, _ := loadPage[chunk](s, db, pageID{v.id, number})
	return p
}
