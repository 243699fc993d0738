package keyspace

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/store"
)

// What is stored. A database owns its keys through an incarnation, so that emptying it is one small write.
//
//	group                 name                      value
//	databaseGroup         number (1)                formDatabase | incarnation (8) | keys | expiring | bytes
//	incarnation, heads    hash (6) | key            formHead: see head.go
//	incarnation, pages    value's id (8) | page (4) a base and any deltas: see chunk.go, bucket.go and sketch.go
//	incarnation, expiries time (8) | key            formMark
//	databaseGroup         "journal"                 formJournal frames: see journal.go
//	garbageGroup          group (text) | prefix     formMark: a range that is to be deleted
//	draftGroup            group (text) | prefix     formMark: a range that is to be deleted after a crash
//
// Every frame has the tag TagKeyspace, and its payload starts with a form. Numbers in values are uvarints.
// The groups have the length store.CachedGroupBytes. Heads are in the order of a hash, so that a number can say how far a SCAN has come.
const (
	headKeys   = catalog.Shared + "kh"
	pageKeys   = catalog.Shared + "kp"
	expiryKeys = catalog.Shared + "ke"

	databaseGroup = "keyspace" + string(catalog.Shared) + "kd"
	garbageGroup  = "keyspace" + string(catalog.Shared) + "kg"
	draftGroup    = "keyspace" + string(catalog.Shared) + "kn"

	hashBytes = 6 // a cursor of 48 bits is exact in every language's numbers
)

// Owns reports whether a key of the store is one of the keyspace's.
func Owns(key store.Key) bool {
	owner, _, _ := catalog.Split(key.Group)
	return slices.Contains([]string{headKeys.Group(owner), pageKeys.Group(owner), expiryKeys.Group(owner), databaseGroup, garbageGroup, draftGroup}, key.Group)
}

// The forms.
const (
	formDatabase byte = iota + 1
	formHead
	formMark
	formDelta
	formSparse
	formDense
	formMembers
	formHashes
	formRegisters
	formJournal
)

func mark() []byte { return store.AppendFrame(nil, store.TagKeyspace, []byte{formMark}) }

// fieldsOf returns what follows the form in a value of one frame.
func fieldsOf(key store.Key, value []byte, form byte) (store.Fields, error) {
	payload, err := store.Payload(key, value, store.TagKeyspace)
	if err != nil {
		return store.Fields{}, err
	}
	if len(payload) == 0 || payload[0] != form {
		return store.Fields{}, store.Damaged(key, store.ErrPayload)
	}
	return store.Fields{Rest: payload[1:]}, nil
}

func bigEndian(n uint64) string { return string(binary.BigEndian.AppendUint64(nil, n)) }

func cursorName(cursor uint64) string { return bigEndian(cursor)[8-hashBytes:] }

func cursorOf(name string) (cursor uint64) {
	for i := range hashBytes {
		cursor = cursor<<8 | uint64(name[i])
	}
	return cursor
}

func headName(key []byte) string { return cursorName(xxh3.Hash(key)) + string(key) }

// rangeKey names the range of a group that starts with a prefix, in garbageGroup or draftGroup.
func rangeKey(list, group, prefix string) store.Key {
	return store.Key{Group: list, Name: catalog.IDName(group) + prefix}
}

// database is one of the 16. Emptying it puts a new one in its place.
type database struct {
	number                            int
	incarnation                       string
	headGroup, pageGroup, expiryGroup string

	keys, expiring, bytes int64
	changed               bool // these three, since they were last put in a write

	heads      map[string]*head
	emptiedIn  uint64 // the number of a group
	freedBytes int64  // by deleted keys whose space the store may not have given back
}

func newDatabase(number int, incarnation string) *database {
	return &database{
		number: number, incarnation: incarnation, heads: map[string]*head{},
		headGroup: headKeys.Group(incarnation), pageGroup: pageKeys.Group(incarnation), expiryGroup: expiryKeys.Group(incarnation),
	}
}

func databaseKey(number int) store.Key {
	return store.Key{Group: databaseGroup, Name: string([]byte{byte(number)})}
}

func (db *database) encode() []byte {
	payload := append([]byte{formDatabase}, db.incarnation...)
	for _, n := range []int64{db.keys, db.expiring, db.bytes} {
		payload = binary.AppendUvarint(payload, uint64(n))
	}
	return store.AppendFrame(nil, store.TagKeyspace, payload)
}

func loadDatabases(ctx context.Context, s store.Store) (databases [Databases]*database, err error) {
	keys := make([]store.Key, Databases)
	for number := range databases {
		keys[number] = databaseKey(number)
		databases[number] = newDatabase(number, catalog.RandomID())
	}
	err = s.Read(ctx, s.Info().ShardOf(""), keys, func(number int, value []byte) error {
		f, err := fieldsOf(keys[number], value, formDatabase)
		if err != nil {
			return err
		}
		db := newDatabase(number, string(f.Bytes(8)))
		db.keys, db.expiring, db.bytes = int64(f.Number()), int64(f.Number()), int64(f.Number())
		databases[number] = db
		return f.Err(keys[number])
	})
	return databases, err
}
