package idset

import (
	"encoding/binary"

	"github.com/uniques-dev/uniques/internal/store"
)

// DictionaryShard returns the shard of a key of the dictionary, or false for any other key.
func DictionaryShard(info store.Info, key store.Key) (shard int, ok bool) {
	switch {
	case key.Group == ordinalGroup:
		return info.ShardOf(key.Name), true
	case key.Group == idGroup && len(key.Name) == 8:
		return shardOf(info, binary.BigEndian.Uint64([]byte(key.Name))>>ChunkBits), true
	}
	return 0, key == counterKey
}

// DictionaryGroups returns the dictionary's groups, last written first. Copied in this
// order after the sets, they name each ordinal of those, and never give it out again.
func DictionaryGroups() []string { return []string{ordinalGroup, idGroup, counterKey.Group} }

// ChunkShard returns the shard of a key from [ChunkKey], given what follows the prefix in its name.
func ChunkShard(info store.Info, suffix string) (shard int, ok bool) {
	if len(suffix) != ChunkNameBytes {
		return 0, false
	}
	var number [8]byte
	copy(number[8-ChunkNameBytes:], suffix)
	return shardOf(info, binary.BigEndian.Uint64(number[:])), true
}
