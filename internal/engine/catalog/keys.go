// Package catalog is what seen filters, decks, lists, channels and campaigns have in
// common: named settings with an incarnation, changes that happen once, and deletion.
package catalog

import (
	"crypto/rand"
	"encoding/binary"

	"github.com/uniques-dev/uniques/internal/store"
)

// A group is: an incarnation (8) | a Place | a kind. So a key says by itself which shard it is in.
const incarnationBytes = store.BusyGroupBytes - 2

// These stand in for an incarnation in the groups that belong to no one resource.
const settingsOwner, receiptsOwner = "settings", "receipts"

// Place is how the keys of a group are spread over shards.
type Place byte

// The places.
const (
	Shared    Place = '0' // in the shard of the empty id, with all settings
	Home      Place = '1' // by the incarnation
	ByID      Place = '2' // by the id that the name starts with, see IDName
	ByTimedID Place = '3' // by the id that follows a number, see TimedName
)

// NewIncarnation returns bytes that no other resource has had.
func NewIncarnation() string {
	var random [incarnationBytes]byte
	_, _ = rand.Read(random[:]) // it never fails
	return string(random[:])
}

// Group returns one of an incarnation's groups.
func Group(incarnation string, place Place, kind byte) string {
	return incarnation + string([]byte{byte(place), kind})
}

// IDName has the id's length in it, so that no id's name starts another's.
func IDName(id string) string { return string(binary.AppendUvarint(nil, uint64(len(id)))) + id }

// Numbered returns four bytes that sort by n.
func Numbered(n int64) string { return string(binary.BigEndian.AppendUint32(nil, uint32(n))) }

// TimedName starts with a period's number, so that what has expired is one range.
func TimedName(period int64, id string) string { return Numbered(period) + IDName(id) }

// ShardOf returns the shard of a key, if it is a resource's.
func ShardOf(info store.Info, key store.Key) (shard int, ok bool) {
	if len(key.Group) != incarnationBytes+2 {
		return 0, false
	}
	name := key.Name
	switch Place(key.Group[incarnationBytes]) {
	case Shared:
		return info.ShardOf(""), true
	case Home:
		return info.ShardOf(key.Group[:incarnationBytes]), true
	case ByTimedID:
		name = name[min(4, len(name)):]
	case ByID:
	default:
		return 0, false
	}
	fields := store.Fields{Rest: []byte(name)}
	id := fields.Text()
	return info.ShardOf(string(id)), !fields.Failed
}
