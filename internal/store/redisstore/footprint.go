package redisstore

import "github.com/uniques-dev/uniques/internal/store"

// Footprint is for [store.FootprintOf]. It is an estimate, since the Redis may hold others' keys too.
func (s *Store) Footprint() store.Footprint {
	// A key is in the index too. The rest is Redis's own tables and its rounding, as used_memory shows them for a dictionary of ids.
	return store.Footprint{KeyCopies: 1, KeyBytes: 150} // measured: about 210 on Redis 7.0, 120 on 8.8, and 105 on Valkey 9
}
