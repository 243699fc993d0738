package keyspace

import (
	"context"
	"encoding/binary"
	"errors"

	"github.com/uniques-dev/uniques/internal/store"
)

// content is what a page holds: a chunk, a bucket or a sketch.
type content interface {
	// appendBase appends a form, and all of the content in it.
	appendBase(dst []byte) []byte
	// readBase and applyDelta report whether the payload is valid. They keep no part of it.
	readBase(form byte, payload []byte) bool
	applyDelta(payload []byte) bool
	memoryBytes() int
}

type pageID struct {
	value  uint64
	number uint32
}

func (id pageID) name() string {
	var name [12]byte
	binary.BigEndian.PutUint64(name[:], id.value)
	binary.BigEndian.PutUint32(name[8:], id.number)
	return string(name[:])
}

// page is a part of a value, in the cache. A small change is appended to the stored page as a delta, so that a write
// costs what it adds. Once the deltas outweigh the base, the page is written anew.
type page struct {
	id      pageID
	db      *database
	content content // nil once it is deleted

	delta               []byte // the changes since the last checkpoint
	rewrite             bool
	baseBytes, deltaSum int // of what is stored

	changedIn uint64 // the number of a group
	cachedAs  int    // bytes, or 0 if it has been dropped from the cache
}

const (
	pageBytes = 220 // about what a page takes in the cache beside its content
	// changeBytes is an allowance for the work of keeping a change or a delta apart.
	changeBytes = 64
)

var errNoPage = errors.New("it is missing")

// decodePage fills a content from a stored page, and returns the cost of its base and of its deltas.
func decodePage(key store.Key, stored []byte, into content) (baseBytes, deltaSum int, err error) {
	err = store.EachFrame(key, stored, func(tag store.Tag, payload []byte) error {
		valid := tag == store.TagKeyspace && len(payload) > 0
		if baseBytes == 0 {
			baseBytes = len(payload)
			valid = valid && into.readBase(payload[0], payload[1:])
		} else {
			deltaSum += len(payload) + changeBytes
			valid = valid && payload[0] == formDelta && into.applyDelta(payload[1:])
		}
		if !valid {
			return store.ErrPayload
		}
		return nil
	})
	return baseBytes, deltaSum, err
}

// readPage reads a page that must exist, and does not cache it.
func (s *Session) readPage(db *database, id pageID, into content) *page {
	p := &page{id: id, db: db, content: into}
	key := store.Key{Group: db.pageGroup, Name: id.name()}
	s.check(s.k.store.Read(context.Background(), 0, []store.Key{key}, func(_ int, stored []byte) (err error) {
		p.baseBytes, p.deltaSum, err = decodePage(key, stored, into)
		return err
	}))
	if p.baseBytes == 0 {
		s.check(store.Damaged(key, errNoPage))
	}
	return p
}

// loadPage returns a page that must exist, through the cache. It may drop any other unchanged page from the cache.
func loadPage[Content any, Pointer interface {
	*Content
	content
}](s *Session, db *database, id pageID) (*page, Pointer) {
	p := s.k.pages[id]
	if p == nil {
		p = s.readPage(db, id, Pointer(new(Content)))
		s.k.trimPages(fewLooks)
		s.k.cache(p)
	}
	return p, p.content.(Pointer)
}

// cache adds a page to the cache, or notes its new size there.
func (k *Keyspace) cache(p *page) {
	if p.cachedAs == 0 {
		k.pages[p.id] = p
	}
	size := pageBytes
	if p.content != nil {
		size += p.content.memoryBytes()
	}
	k.pageRoom -= size - p.cachedAs
	p.cachedAs = size
}

// putPage replaces all of a page, or with nil deletes it.
func (s *Session) putPage(db *database, id pageID, next content) *page {
	p := s.k.pages[id]
	if p == nil {
		p = &page{id: id, db: db}
	}
	p.content, p.rewrite = next, true
	s.savePage(p)
	s.k.open.bytes += p.cachedAs
	return p
}

// savePage puts a page in the open group, after its content and its delta have been changed.
func (s *Session) savePage(p *page) {
	g := s.k.open
	if p.changedIn < g.since {
		g.pages = append(g.pages, p)
		g.bytes += changeBytes
	}
	p.changedIn = g.number
	g.changes++
	s.k.cache(p)
	for _, b := range s.k.builds {
		b.note(p.id)
	}
}

// fewLooks is enough for a cache to shrink faster than commands fill it.
const fewLooks = 16

// trimPages drops some pages at random while the cache is too full, looking at no more than a number of them.
func (k *Keyspace) trimPages(looks int) {
	if k.pageRoom >= 0 {
		return
	}
	for id, p := range k.pages {
		if k.pageRoom >= 0 || looks == 0 {
			return
		}
		looks--
		if k.isStored(p.changedIn) {
			delete(k.pages, id)
			k.pageRoom += p.cachedAs
			p.cachedAs = 0
		}
	}
}
