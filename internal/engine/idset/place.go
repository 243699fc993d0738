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
		return pageShard(info, binary.BigEndian.Uint64([]byte(key.Name))), true
	}
	return 0, key == counterKey
}

// DictionaryGroups returns the dictionary's groups, last written first. Copied in this
// order after the sets, they name each ordinal of those, and never give it out again.
func DictionaryGroups() []string { return []string{ordinalGroup, idGroup, counterKey.Group} }

// KeyShard returns the shard of a key from [ChunkKey], given the two parts of its name.
func KeyShard(info store.Info, prefix, suffix string) (shard int, ok bool) {
	if len(suffix) != ChunkNameBytes {
		return 0, false
	}
	return chunkShard(info, prefix, chunkOfName([]byte(suffix))), true
}
