package pebblestore

import "github.com/uniques-dev/uniques/internal/store"

// Footprint is for [store.FootprintOf].
func (s *Store) Footprint() store.Footprint {
	const trailerBytes = 8 // Pebble's sequence number and kind
	footprint := store.Footprint{KeyBytes: trailerBytes}
	names, err := s.fs.List(s.dir)
	if err != nil {
		return footprint
	}
	var total int64
	for _, name := range names {
		// A compaction may have deleted the file since it was listed.
		if info, err := s.fs.Stat(s.fs.PathJoin(s.dir, name)); err == nil {
			total += info.Size()
		}
	}
	footprint.DiskBytes = &total
	return footprint
}
