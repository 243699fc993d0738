package redisstore

import (
	"encoding/binary"
	"errors"
	"strconv"

	"github.com/uniques-dev/uniques/internal/store"
)

// A shard is a hash tag, so in a Cluster its keys share a slot. After the prefix, the keys are:
//
//	{store}         a string: the store's record
//	{TAG}mark       a string: the record again. Every call checks it, and so finds a shard that Redis has lost
//	{TAG}index      a sorted set with what follows the tag in each key below, for listing
//	{TAG}:ENTRY     a string: a value, but for what is in its bin
//	{TAG}+ENTRY     a string: a bin, which has the latest appends to the values whose entries start so
//	{TAG}lease, {TAG}changed, {TAG}past: only during a snapshot; see snapshot.go
//
// An entry is: the group's length (uvarint) | group | name. Braces in it do no harm, since only a key's first pair counts.
type shard struct {
	start, mark, index   string
	lease, changed, past string
	// snapshot is set in a copy of a shard that is read as it was at a snapshot's moment. It is what the lease must hold.
	snapshot string
}

const recordKey, ownKind, binKind = "{store}", ":", "+"

func newShards(prefix string, count int) []shard {
	shards := make([]shard, count)
	for i, tag := range spreadTags(count) {
		start := prefix + "{" + tag + "}"
		shards[i] = shard{start: start, mark: start + "mark", index: start + "index", lease: start + "lease", changed: start + "changed", past: start + "past"}
	}
	return shards
}

const slots = 16384

// spreadTags returns one tag from each of so many equal ranges of slots. A Cluster gives
// out its slots in ranges, so each primary gets its share, as it would not with chance tags.
func spreadTags(count int) []string {
	tags := make([]string, count)
	for n, missing := int64(0), count; missing > 0; n++ {
		tag := strconv.FormatInt(n, 36)
		if at := slotOf(tag) * count / slots; tags[at] == "" {
			tags[at], missing = tag, missing-1
		}
	}
	return tags
}

// slotOf is CRC-16/XMODEM, as the Cluster specification has it.
func slotOf(tag string) int {
	var crc uint16
	for _, b := range []byte(tag) {
		crc ^= uint16(b) << 8
		for range 8 {
			crc = crc<<1 ^ 0x1021*(crc>>15)
		}
	}
	return int(crc % slots)
}

func entryOf(key store.Key) string {
	var length [binary.MaxVarintLen64]byte
	return string(binary.AppendUvarint(length[:0], uint64(len(key.Group)))) + key.Group + key.Name
}

func keyOf(entry string) (store.Key, error) {
	length, n := binary.Uvarint([]byte(entry))
	if n <= 0 || length > uint64(len(entry)-n) {
		return store.Key{}, store.Damaged(store.Key{Name: entry}, errors.New("its key is cut off"))
	}
	return store.Key{Group: entry[n:][:length], Name: entry[n:][length:]}, nil
}
