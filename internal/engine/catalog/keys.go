package catalog

import (
	"crypto/rand"
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"github.com/uniques-dev/uniques/internal/store"
)

// The key scheme. Every key of every resource is in a group of this form:
//
//	owner (8) | place (1) | letter (1) | more, if the feature needs it
//
// The owner is the resource's incarnation: random bytes that it gets when it is made, so that one that is deleted
// and made again starts clean. The place says how the group's keys are spread over shards, and the letter tells a
// resource's groups apart. So a key says by itself which shard it is in, whatever their number: see [ShardOf].
//
// Only the dictionary of package idset has shorter groups, since it has a key for each id.
const incarnationBytes = store.BusyGroupBytes - 2

// These own the groups that belong to no one resource.
const (
	SettingsOwner = "settings"
	ReceiptsOwner = "receipts"
)

// Family is a place and a letter, and perhaps more: what follows the owner in a group. A feature declares each as in ByID + "h".
type Family string

// The places. Keys that one write must change together need the same shard.
const (
	// Shared keys are all in one shard, with most settings.
	Shared Family = "0"
	// Home keys are in one shard for each resource, chosen by its incarnation.
	Home Family = "1"
	// ByID keys go by the id that their name starts with; see [IDName].
	ByID Family = "2"
	// ByTimedID keys go by the id that follows a number; see [TimedName].
	ByTimedID Family = "3"
	// ByName keys go by the resource's name. They are in the shard of its record, if its [Kind] is spread.
	ByName Family = "4"
	// ByLabel keys have a period (8), a column (1) and an [IDName] as their name; see [LabelShard].
	ByLabel Family = "5"
	// ByChunk keys have a name that ends with the number of a chunk; see [ChunkShard].
	ByChunk Family = "6"
)

// Group returns the family's group of an owner.
func (f Family) Group(owner string) string { return owner + string(f) }

// Place returns the family's place.
func (f Family) Place() Family { return f[:1] }

// Split returns a group's owner, and its place and letter. It reports false for a group that is too short to have them.
func Split(group string) (owner string, family Family, ok bool) {
	if len(group) < incarnationBytes+2 {
		return "", "", false
	}
	return group[:incarnationBytes], Family(group[incarnationBytes:][:2]), true
}

// RandomID returns eight bytes that nothing else has had.
func RandomID() string {
	var random [incarnationBytes]byte
	_, _ = rand.Read(random[:]) // it never fails
	return string(random[:])
}

// Incarnation makes random bytes fit for a resource with [ByName] keys, by starting them with a hash of its name.
func Incarnation(name, random string) string { return nameHash(name) + random[2:] }

func nameHash(name string) string {
	return string(binary.BigEndian.AppendUint16(nil, uint16(xxh3.HashString(name))))
}

func nameShard(info store.Info, hash string) int {
	return (int(hash[0])<<8 | int(hash[1])) % info.Shards
}

// IDName has the id's length in it, so that no id's name starts another's.
func IDName(id string) string { return string(store.AppendText(nil, id)) }

// Numbered returns four bytes that sort by n.
func Numbered(n int64) string { return string(binary.BigEndian.AppendUint32(nil, uint32(n))) }

// TimedName starts with a period's number, so that what has expired is one range.
func TimedName(period int64, id string) string { return Numbered(period) + IDName(id) }

// LabelShard returns the shard of a [ByLabel] key, given that of the owner's [ByName] keys. A label of one byte
// stands for a total, which every write adds to. It goes as far from that other busy shard as can be, which in
// a Cluster is on another primary.
func LabelShard(info store.Info, home int, label string) int {
	if len(label) == 1 {
		return (home + info.Shards/2) % info.Shards
	}
	return info.ShardOf(label)
}

// ChunkNameBytes is the length of a [ChunkName].
const ChunkNameBytes = 6

// ChunkName returns bytes that sort by a chunk's number.
func ChunkName(chunk uint64) string {
	return string(binary.BigEndian.AppendUint64(nil, chunk)[8-ChunkNameBytes:])
}

// ChunkOf returns the number at the end of a name that is long enough to have one.
func ChunkOf(name string) uint64 {
	var number [8]byte
	copy(number[8-ChunkNameBytes:], name[len(name)-ChunkNameBytes:])
	return binary.BigEndian.Uint64(number[:])
}

// ChunkShard returns the shard of a [ByChunk] key, given its name up to the chunk. A set's chunks take the shards
// in rotation. Each set starts at a shard of its own, since a small set has only one chunk.
func ChunkShard(info store.Info, prefix string, chunk uint64) int {
	return int((uint64(info.ShardOf(prefix)) + chunk) % uint64(info.Shards))
}

// ShardOf returns the shard of a key, or false if the key does not follow the scheme.
func ShardOf(info store.Info, key store.Key) (shard int, ok bool) {
	owner, family, ok := Split(key.Group)
	if !ok {
		return 0, false
	}
	name := store.Fields{Rest: []byte(key.Name)}
	switch family.Place() {
	case Shared:
		shard = info.ShardOf("")
	case Home:
		shard = info.ShardOf(owner)
	case ByID:
		shard = info.ShardOf(string(name.Text()))
	case ByTimedID:
		name.Bytes(4)
		shard = info.ShardOf(string(name.Text()))
	case ByName:
		if owner == SettingsOwner { // a record, whose key has the name itself
			owner = nameHash(key.Name)
		}
		shard = nameShard(info, owner)
	case ByLabel:
		name.Bytes(8 + 1)
		shard = LabelShard(info, nameShard(info, owner), string(name.Text()))
	case ByChunk:
		if len(key.Name) < ChunkNameBytes {
			return 0, false
		}
		shard = ChunkShard(info, key.Name[:len(key.Name)-ChunkNameBytes], ChunkOf(key.Name))
	default:
		return 0, false
	}
	return shard, !name.Failed
}
