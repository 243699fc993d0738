package keyspace

import (
	"crypto/subtle"
	"encoding/binary"
	"slices"

	"github.com/uniques-dev/uniques/internal/store"
)

// BitOperation is what [Session.CombineBits] does.
type BitOperation uint8

// The operations. Not takes one source.
const (
	And BitOperation = iota
	Or
	Xor
	Not
)

// build is a result of CombineBits in the making.
//
// Large bitmaps take long to combine, so other sessions run between one window of chunks and the next. The result
// is a new value that no key has yet. Where others change a source meanwhile, that chunk is noted as stale, and is
// made again at the end with no pause. So the result is that of the sources as they are at the end.
type build struct {
	operation BitOperation
	db        *database
	sources   []Text
	ids       []uint64 // of the sources that are chunked, and 0 for the others
	result    value
	stale     map[uint32]bool
	window    [][chunkBytes]byte
}

func (b *build) note(changed pageID) {
	if changed.number != directoryPage && slices.Contains(b.ids, changed.value) {
		b.stale[changed.number] = true
	}
}

// CombineBits stores the bitwise combination of some strings under a key, and returns its length.
func (s *Session) CombineBits(operation BitOperation, key []byte, sources [][]byte) (length int64, err error) {
	for mayPause, isDone := !s.atomic, false; !isDone && err == nil; mayPause = false {
		b := &build{operation: operation, db: s.k.databases[s.database], result: newValue(chunked), stale: map[uint32]bool{}}
		isDone, err = s.tryBuild(b, key, sources, mayPause)
		length = b.result.length
	}
	return length, err
}

// tryBuild reports false if a source was replaced during a pause.
func (s *Session) tryBuild(b *build, key []byte, sources [][]byte, mayPause bool) (isDone bool, err error) {
	if _, err := s.findSources(b, sources); err != nil {
		return false, err
	}
	if b.result.length == 0 {
		s.Delete(key)
		return true, nil
	}
	b.window = make([][chunkBytes]byte, min(windowChunks, chunksIn(b.result.length)))
	mayPause = mayPause && chunksIn(b.result.length) > windowChunks
	s.putPage(b.db, pageID{b.result.id, directoryPage}, &chunk{})
	draft, draftedIn := rangeKey(draftGroup, b.db.pageGroup, bigEndian(b.result.id)), s.k.open
	if mayPause {
		draftedIn.others.Add(store.Put, draft, mark())
		s.k.builds = append(s.k.builds, b)
	}
	defer func() {
		if !isDone {
			s.discard(b.db, &b.result)
		}
		if mayPause {
			s.k.builds = slices.DeleteFunc(s.k.builds, func(other *build) bool { return other == b })
			changes := &s.k.open.others.Changes // a write may change a key only once
			*changes = slices.DeleteFunc(*changes, func(c store.Change) bool { return c.Key == draft })
			s.k.open.others.Add(store.Delete, draft, nil)
		}
	}()
	for from := s.nextToBuild(b, 0); from < chunksIn(b.result.length); {
		to := min(from+windowChunks, chunksIn(b.result.length))
		s.buildWindow(b, from, to)
		if mayPause {
			s.pause()
			if same, err := s.findSources(b, sources); !same || err != nil {
				return false, err
			}
		}
		from = s.nextToBuild(b, to)
	}
	for number := range b.stale {
		s.buildWindow(b, number, number+1)
	}
	s.replace(s.lookUp(key), b.result)
	return true, nil
}

// findSources looks the sources up, and reports whether they are still the same values.
func (s *Session) findSources(b *build, keys [][]byte) (same bool, err error) {
	texts, ids := make([]Text, len(keys)), make([]uint64, len(keys))
	var length int64
	for i, key := range keys {
		if texts[i], err = s.Text(key); err != nil {
			return false, err
		}
		length = max(length, texts[i].Len())
		if texts[i].h.kind == chunked {
			ids[i] = texts[i].h.id
		} else if b.ids != nil {
			b.stale[0], b.stale[1] = true, true // changes to these are not noted, but they are short
		}
	}
	if b.ids != nil && (!slices.Equal(ids, b.ids) || b.db != s.k.databases[s.database]) {
		return false, nil
	}
	if b.ids != nil && length != b.result.length {
		b.stale[chunksIn(b.result.length)-1] = true
	}
	b.sources, b.ids, b.result.length = texts, ids, length
	return true, nil
}

// nextToBuild passes over the chunks that no source has.
func (s *Session) nextToBuild(b *build, from uint32) uint32 {
	if b.operation == Not || from == 0 || from >= directoryPage {
		return from
	}
	next := chunkBits
	for _, id := range b.ids {
		if id != 0 {
			_, directory := loadPage[chunk](s, b.db, pageID{id, directoryPage})
			next = min(next, directory.next(true, int(from)))
		}
	}
	return uint32(next)
}

func (s *Session) buildWindow(b *build, from, to uint32) {
	window := b.window[:to-from]
	clear(window)
	var sourcesWith [windowChunks]int
	var plain [chunkBytes]byte
	for i, source := range b.sources {
		source.eachChunk(from, to, func(number uint32, c *chunk) bool {
			sum := &window[number-from]
			sourcesWith[number-from]++
			if i == 0 || b.operation == Or {
				c.orInto(sum)
				return true
			}
			clear(plain[:])
			c.orInto(&plain)
			if b.operation == Xor {
				subtle.XORBytes(sum[:], sum[:], plain[:])
				return true
			}
			for at := 0; at < chunkBytes; at += 8 {
				binary.LittleEndian.PutUint64(sum[at:], binary.LittleEndian.Uint64(sum[at:])&binary.LittleEndian.Uint64(plain[at:]))
			}
			return true
		})
	}
	for i := range window {
		number := from + uint32(i)
		sum := window[i][:min(chunkBytes, b.result.length-int64(number)*chunkBytes)]
		switch {
		case b.operation == And && sourcesWith[i] < len(b.sources):
			sum = nil
		case b.operation == Not:
			for at := range sum {
				sum[at] ^= 0xff
			}
		}
		s.putChunk(b.db, &b.result, number, sum)
	}
}
