package keyspace

import (
	"bytes"
	"context"
	"encoding/binary"
	"math/rand/v2"

	"github.com/uniques-dev/uniques/internal/store"
)

// kind is how a value is kept. To a caller, all but a set are strings.
type kind byte

const (
	absent  kind = iota
	inline       // a short string, in the head itself
	chunked      // a string in chunks
	sketched
	bucketed // a set
)

// value is what a head says of its key's value. It is stored as:
//
//	formHead | kind | expires at | indexed at | length | weight | buckets | id (8), or else the inline string
type value struct {
	kind kind
	id   uint64 // names its pages, so that a rename moves none
	// length is a chunked string's bytes, or a set's members.
	length int64
	// weight is a chunked string's bits that are 1, or about the bytes of a set or a sketch.
	weight    int64
	buckets   uint32
	inline    []byte
	expiresAt int64 // in Unix milliseconds, or 0
}

func newValue(of kind) value { return value{kind: of, id: rand.Uint64()} }

// head is a key in the cache, also one that is known to be absent.
type head struct {
	value
	db   *database
	name string // in the store

	// indexedAt is the time of the key's entry among the expiries, or 0. It may be before expiresAt: many
	// apps renew a time to live with every write, and the entry is moved only when the sweep comes to it.
	indexedAt int64
	reindex   bool

	changedIn uint64 // the number of a group
	counted   share
	cachedAs  int // bytes
}

// share is what a key adds to its database's totals.
type share struct{ keys, expiring, bytes int64 }

// headBytes is about what a head takes in the cache, beside its key and inline string.
const headBytes = 230

func (h *head) key() string { return h.name[hashBytes:] }

func (h *head) share() share {
	const storedHeadBytes = 40
	own := share{keys: 1, bytes: int64(storedHeadBytes+len(h.key())+len(h.inline)) + h.weight}
	switch h.kind {
	case absent:
		return share{}
	case chunked:
		own.bytes += min(h.length, 2*h.weight) - h.weight
	}
	if h.expiresAt != 0 {
		own.expiring = 1
	}
	return own
}

func (h *head) appendPayload(dst []byte) []byte {
	dst = append(dst, formHead)
	for _, n := range [...]int64{int64(h.kind), h.expiresAt, h.indexedAt, h.length, h.weight, int64(h.buckets)} {
		dst = binary.AppendUvarint(dst, uint64(n))
	}
	if h.kind == inline {
		return append(dst, h.inline...)
	}
	return binary.LittleEndian.AppendUint64(dst, h.id)
}

func (h *head) decode(stored []byte) error {
	key := store.Key{Group: h.db.headGroup, Name: h.name}
	f, err := fieldsOf(key, stored, formHead)
	if err != nil {
		return err
	}
	h.kind, h.expiresAt, h.indexedAt = kind(f.Number()), int64(f.Number()), int64(f.Number())
	h.length, h.weight, h.buckets = int64(f.Number()), int64(f.Number()), uint32(f.Number())
	if h.kind == inline {
		h.inline = bytes.Clone(f.Rest)
	} else {
		h.id = f.Fixed()
	}
	if h.kind == absent || h.kind > bucketed || h.length < 0 || h.kind == bucketed && h.buckets == 0 || h.kind == chunked && h.length > MaxStringBytes {
		f.Failed = true
	}
	h.counted = h.share()
	return f.Err(key)
}

// lookUp returns a key's head, which is valid until the command ends. It deletes a key whose time has come.
func (s *Session) lookUp(key []byte) *head {
	db := s.k.databases[s.database]
	h := db.heads[string(key)]
	if h == nil {
		h = &head{db: db, name: headName(key)}
		s.check(s.k.store.Read(context.Background(), 0, []store.Key{{Group: db.headGroup, Name: h.name}}, func(_ int, stored []byte) error {
			return h.decode(stored)
		}))
		db.heads[h.key()] = h
		s.k.weighHead(h)
	}
	if h.isDue(s.now) {
		s.replace(h, value{})
	}
	s.restOn(max(h.changedIn, db.emptiedIn))
	return h
}

func (v *value) isDue(now int64) bool { return v.expiresAt != 0 && v.expiresAt < now }

func (k *Keyspace) weighHead(h *head) {
	size := headBytes + len(h.name) + cap(h.inline)
	k.headRoom -= size - h.cachedAs
	h.cachedAs = size
}

// changed notes a change to a key's head or to its pages.
func (s *Session) changed(h *head) {
	s.tellWatchers(h.db.number, h.key())
	s.save(h)
}

// save puts a head in the open group, and brings its database's totals up to date.
func (s *Session) save(h *head) {
	g, db := s.k.open, h.db
	if h.changedIn < g.since {
		g.heads = append(g.heads, h)
		g.bytes += changeBytes + len(h.name) + len(h.inline)
	}
	h.changedIn = g.number
	g.changes++
	s.restOn(g.number)
	if now := h.share(); now != h.counted {
		db.keys += now.keys - h.counted.keys
		db.expiring += now.expiring - h.counted.expiring
		db.bytes += now.bytes - h.counted.bytes
		db.freedBytes += max(0, h.counted.bytes-now.bytes)
		db.changed, h.counted = true, now
	}
	s.k.weighHead(h)
}

// replace gives a key another value, and deletes the pages of the one that it had.
func (s *Session) replace(h *head, next value) {
	s.discard(h.db, &h.value)
	h.value = next
	s.changed(h)
}

// discard deletes a value's pages: at once if they are few, and otherwise in the next sweep.
func (s *Session) discard(db *database, v *value) {
	const fewPages = 32
	pages := v.buckets
	switch v.kind {
	case absent, inline:
		return
	case chunked:
		pages = chunksIn(v.length)
	case sketched:
		pages = 1
	}
	if pages > fewPages {
		s.k.open.others.Add(store.Put, rangeKey(garbageGroup, db.pageGroup, bigEndian(v.id)), mark())
		return
	}
	for number := range pages {
		s.putPage(db, pageID{v.id, number}, nil)
	}
	if v.kind == chunked {
		s.putPage(db, pageID{v.id, directoryPage}, nil)
	}
}

// trimHeads drops some heads at random while the cache is too full, looking at no more than a number of them.
func (k *Keyspace) trimHeads(looks int) {
	if k.headRoom >= 0 {
		return
	}
	for _, db := range k.databases {
		left := looks
		for key, h := range db.heads {
			if k.headRoom >= 0 || left == 0 {
				break
			}
			left--
			if k.isStored(h.changedIn) {
				delete(db.heads, key)
				k.headRoom += h.cachedAs
			}
		}
	}
}
