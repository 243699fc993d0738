package keyspace

import (
	"crypto/subtle"
	"encoding/binary"
	"runtime"
	"slices"

	"github.com/uniques-dev/uniques/internal/engine/parallel"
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
// Large bitmaps take long to combine, so that is done in windows of chunks, on all cores and without the lock. The
// result is a new value that no key has yet. Where others change a source meanwhile, that chunk is noted as stale, and is
// made again at the end with no pause. So the result is that of the sources as they are at the end.
type build struct {
	operation BitOperation
	db        *database
	sources   []Text
	ids       []uint64 // of the sources that are chunked, and 0 for the others
	result    value
	stale     map[uint32]bool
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
	windows := make([]window, min(runtime.NumCPU(), maxWindows))
	for from := s.nextToBuild(b, 0); from < chunksIn(b.result.length); {
		round := windows[:0]
		for ; len(round) < len(windows) && from < chunksIn(b.result.length); from = s.nextToBuild(b, from+windowChunks) {
			round = round[:len(round)+1]
			round[len(round)-1].begin(s, b, from, min(from+windowChunks, chunksIn(b.result.length)))
		}
		finish := func() { err = parallel.Each(len(round), 1, func(i int) error { return round[i].finish(s.k, b) }) }
		if !mayPause {
			finish()
		} else if same, failed := s.finishUnlocked(b, sources, finish); !same || failed != nil {
			return false, failed // a source that has gone may have lacked its chunks too
		}
		s.check(err)
		for i := range round {
			round[i].put(s, b)
		}
	}
	for number := range b.stale {
		w := &windows[0]
		w.begin(s, b, number, number+1)
		s.check(w.finish(s.k, b))
		w.put(s, b)
	}
	s.replace(s.lookUp(key), b.result)
	return true, nil
}

func (s *Session) finishUnlocked(b *build, keys [][]byte, finish func()) (same bool, err error) {
	s.pause(finish)
	return s.findSources(b, keys)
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

// maxWindows bounds the cores that one build takes.
const maxWindows = 4

// window is some neighbouring chunks of a build.
type window struct {
	from    uint32
	sums    [][chunkBytes]byte
	sources [windowChunks]int // that have each chunk
	unread  [][]uint32        // for each source, the chunks that only the store has
	made    []*chunk
}

// begin takes in what is in memory. It needs the lock.
func (w *window) begin(s *Session, b *build, from, to uint32) {
	*w = window{from: from, sums: append(w.sums[:0], make([][chunkBytes]byte, to-from)...), unread: make([][]uint32, len(b.sources))}
	for i, source := range b.sources {
		if b.ids[i] == 0 {
			source.eachChunk(from, to, func(number uint32, c *chunk) bool {
				w.add(b.operation, number, c)
				return true
			})
			continue
		}
		_, directory := loadPage[chunk](s, b.db, pageID{b.ids[i], directoryPage})
		w.unread[i] = make([]uint32, 0, to-from)
		for number := uint32(directory.next(true, int(from))); number < to; number = uint32(directory.next(true, int(number+1))) {
			if p := s.k.pages[pageID{b.ids[i], number}]; p != nil {
				w.add(b.operation, number, p.content.(*chunk))
			} else {
				w.unread[i] = append(w.unread[i], number)
			}
		}
	}
}

func (w *window) add(operation BitOperation, number uint32, c *chunk) {
	sum := &w.sums[number-w.from]
	w.sources[number-w.from]++
	if w.sources[number-w.from] == 1 || operation == Or {
		c.orInto(sum)
		return
	}
	var plain [chunkBytes]byte
	c.orInto(&plain)
	if operation == Xor {
		subtle.XORBytes(sum[:], sum[:], plain[:])
		return
	}
	for at := 0; at < chunkBytes; at += 8 {
		binary.LittleEndian.PutUint64(sum[at:], binary.LittleEndian.Uint64(sum[at:])&binary.LittleEndian.Uint64(plain[at:]))
	}
}

// finish reads the rest, and makes the chunks. It needs no lock: a chunk that changes meanwhile is noted as stale.
func (w *window) finish(k *Keyspace, b *build) error {
	var read chunk
	for i, numbers := range w.unread {
		err := k.listChunks(b.db, b.ids[i], numbers, func(number uint32, key store.Key, stored []byte) error {
			_, _, err := decodePage(key, stored, &read)
			w.add(b.operation, number, &read)
			return err
		})
		if err != nil {
			return err
		}
	}
	for i := range w.sums {
		sum := w.sums[i][:min(chunkBytes, b.result.length-int64(w.from+uint32(i))*chunkBytes)]
		switch {
		case b.operation == And && w.sources[i] < len(b.ids):
			sum = nil
		case b.operation == Not:
			for at := range sum {
				sum[at] ^= 0xff
			}
		}
		w.made = append(w.made, chunkOf(sum))
	}
	return nil
}

func (w *window) put(s *Session, b *build) {
	for i, c := range w.made {
		s.putChunk(b.db, &b.result, w.from+uint32(i), c)
	}
}
