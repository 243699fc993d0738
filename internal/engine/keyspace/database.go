package keyspace

import (
	"context"
	"maps"
	"runtime"
	"slices"

	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/store"
)

// The types, as Redis names them.
const (
	TypeNone   = "none"
	TypeString = "string"
	TypeSet    = "set"
)

func (v *value) typeName() string {
	switch v.kind {
	case absent:
		return TypeNone
	case bucketed:
		return TypeSet
	}
	return TypeString
}

// Type returns the type of a key.
func (s *Session) Type(key []byte) string { return s.lookUp(key).typeName() }

// Exists reports whether there is such a key.
func (s *Session) Exists(key []byte) bool { return s.lookUp(key).kind != absent }

// Bytes estimates what a key takes in the store, before compression.
func (s *Session) Bytes(key []byte) int64 { return s.lookUp(key).share().bytes }

// Delete reports whether there was such a key.
func (s *Session) Delete(key []byte) bool {
	h := s.lookUp(key)
	if h.kind == absent {
		return false
	}
	s.replace(h, value{})
	return true
}

// Rename moves a value and its expiry to another key. It reports whether there was one.
func (s *Session) Rename(from, to []byte) bool {
	source, target := s.lookUp(from), s.lookUp(to)
	if source.kind == absent {
		return false
	}
	if source != target {
		s.replace(target, source.value)
		source.value = value{}
		s.changed(source)
	}
	return true
}

// ExpiresAt returns when a key expires, in Unix milliseconds, or 0 if it does not.
func (s *Session) ExpiresAt(key []byte) int64 { return s.lookUp(key).expiresAt }

// SetExpiry sets when a key that exists expires. 0 is never.
func (s *Session) SetExpiry(key []byte, at int64) {
	before := s.k.open.changes
	h := s.lookUp(key)
	h.expiresAt = at
	s.changed(h)
	s.journal(before, call{callSetExpiry, key, at, nil})
}

// Size returns the number of keys in the database. As in Redis, it includes those that expired moments ago.
func (s *Session) Size() int64 {
	s.restOnAll()
	return s.k.databases[s.database].keys
}

// Empty deletes all keys of a database.
func (s *Session) Empty(number int) {
	selected := s.database
	defer s.Select(selected)
	s.Select(number)
	s.restOnAll()
	old := s.k.databases[number]
	if old.keys == 0 {
		return
	}
	for at := range s.k.watchers {
		if at.database == number && s.Exists([]byte(at.key)) {
			s.tellWatchers(number, at.key)
		}
	}
	for _, group := range []string{old.headGroup, old.pageGroup, old.expiryGroup} {
		s.k.open.others.Add(store.Put, rangeKey(garbageGroup, group, ""), mark())
	}
	for _, h := range old.heads {
		s.k.headRoom += h.cachedAs
	}
	old.heads = nil
	fresh := newDatabase(number, catalog.RandomID())
	fresh.changed, fresh.emptiedIn = true, s.k.open.number
	s.k.databases[number] = fresh
	s.restOnAll()
}

// Scan visits about count keys from a cursor, and returns the next cursor. The first and the last cursor are 0.
// A key that exists all the while is visited exactly once.
func (s *Session) Scan(cursor uint64, count int, visit func(key, typeName string)) (next uint64) {
	if cursor >= 1<<(8*hashBytes) {
		return 0
	}
	s.restOnAll()
	db := s.k.databases[s.database]
	found := map[string]value{}
	r := store.Range{Group: db.headGroup, From: cursorName(cursor), Limit: count + 1}
	last := s.listHeads(db, r, found)
	if len(found) > count {
		// The next call starts at the last key's hash, so this one leaves out all the keys with that hash.
		next = max(cursorOf(last), cursor+1)
		r.To, r.Limit = cursorName(next), 0
		if next == cursor+1 {
			s.listHeads(db, r, found)
		}
	}
	for _, g := range []*group{s.k.writing, s.k.open} {
		if g == nil {
			continue
		}
		for _, h := range g.heads {
			if h.db == db && h.name >= r.From {
				found[h.name] = h.value
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(found)) {
		v := found[name]
		if v.kind != absent && !v.isDue(s.now) && (next == 0 || cursorOf(name) < next) {
			visit(name[hashBytes:], v.typeName())
		}
	}
	return next
}

// listHeads adds the stored heads of a range to found, and returns the last one's name.
func (s *Session) listHeads(db *database, r store.Range, found map[string]value) (last string) {
	s.check(s.k.store.List(context.Background(), 0, r, func(name, stored []byte) error {
		h := head{db: db, name: string(name)}
		if len(name) < hashBytes {
			return store.Damaged(store.Key{Group: r.Group, Name: h.name}, store.ErrPayload)
		}
		err := h.decode(stored)
		found[h.name], last = value{kind: h.kind, expiresAt: h.expiresAt}, h.name
		return err
	}))
	return last
}

// EachKey visits keys until visit returns false. Outside a transaction it lets other sessions run meanwhile, as a series of Scans would.
func (s *Session) EachKey(visit func(key string) bool) {
	goesOn := true
	for cursor := uint64(0); goesOn; {
		cursor = s.Scan(cursor, 1000, func(key, _ string) { goesOn = goesOn && visit(key) })
		if cursor == 0 {
			return
		}
		if !s.atomic {
			s.pause(runtime.Gosched)
		}
	}
}
