package idset

import (
	"encoding/binary"

	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/store"
)

// References is a set of the dictionary's ordinals, in memory at a bit each. It ignores all other ordinals.
type References map[uint64]*Chunk

// InDictionary reports whether a chunk's ordinals are the dictionary's.
func InDictionary(chunk uint64) bool { return chunk >= firstDictionary>>ChunkBits }

func (r References) chunk(number uint64) *Chunk {
	if r[number] == nil {
		r[number] = new(Chunk)
	}
	return r[number]
}

// Add adds ordinals.
func (r References) Add(ordinals ...uint64) {
	for _, ordinal := range ordinals {
		if ordinal >= firstDictionary {
			r.chunk(ordinal >> ChunkBits).Add(Offset(ordinal))
		}
	}
}

// AddStored adds the members of a stored chunk.
func (r References) AddStored(key store.Key, chunk uint64, value []byte) error {
	if !InDictionary(chunk) {
		return nil
	}
	return r.chunk(chunk).AddStored(key, value)
}

// AddChunkKey is the [Referrer] of keys whose names end with the number of the chunk that they hold.
func (r References) AddChunkKey(key store.Key, value []byte) error {
	if len(key.Name) < catalog.ChunkNameBytes {
		return store.Damaged(key, store.ErrPayload)
	}
	return r.AddStored(key, catalog.ChunkOf(key.Name), value)
}

// AddOrdinalKey adds the ordinal that is a key's name.
func (r References) AddOrdinalKey(key store.Key) error {
	if len(key.Name) != 8 {
		return store.Damaged(key, store.ErrPayload)
	}
	r.Add(binary.BigEndian.Uint64([]byte(key.Name)))
	return nil
}

func (r References) has(ordinal uint64) bool {
	c := r[ordinal>>ChunkBits]
	return c != nil && c.Has(Offset(ordinal))
}

func (r References) remove(other References) {
	for number, c := range r {
		if other[number] != nil {
			c.Remove(other[number])
		}
		if c.Count() == 0 {
			delete(r, number)
		}
	}
}

// Referrer adds the ordinals that a stored key refers to.
type Referrer func(into References, key store.Key, value []byte) error

// Referrers has every family of keys that refers to ordinals. An id that none of them has is removed from the dictionary.
type Referrers map[catalog.Family]Referrer

// Of returns nil for a group that refers to no ordinals.
func (r Referrers) Of(group string) Referrer {
	owner, family, _ := catalog.Split(group)
	if owner == catalog.SettingsOwner || owner == catalog.ReceiptsOwner {
		return nil
	}
	return r[family]
}

// ForBackup returns what a backup has of one of the dictionary's keys, or nil for nothing. That is only the ids
// that are referred to, since a restored store has no writers that still hold others.
func (r References) ForBackup(key store.Key, value []byte) []byte {
	switch {
	case key.Group == ordinalGroup:
		e, err := decodeEntry(key, value)
		if err != nil {
			return value // a check of the backup will name it
		}
		if r.has(e.ordinal) {
			return entry{ordinal: e.ordinal}.encode(key.Name)
		}
	case key.Group == idGroup:
		kept, err := editPage(key, value, func(ordinal uint64, name []byte) []byte {
			if r.has(ordinal) {
				return name
			}
			return nil
		})
		if err != nil {
			return value // likewise
		}
		return kept
	case key == counterKey, key == versionKey:
		return value
	}
	return nil
}
