package store

// Footprint is what a store knows of the space that it takes.
type Footprint struct {
	// DiskBytes is the size of the store's files, or nil if it has none of its own.
	DiskBytes *int64
	// KeyCopies is how many more times a key is held, as in an index, and KeyBytes what else each key costs.
	KeyCopies, KeyBytes int
}

// FootprintOf returns the zero footprint for a store that does not know its own.
func FootprintOf(s Store) Footprint {
	if sized, ok := s.(interface{ Footprint() Footprint }); ok {
		return sized.Footprint()
	}
	return Footprint{}
}

// Of returns about how many bytes a key and its value take, before any compression.
func (f Footprint) Of(key Key, value []byte) int64 {
	return int64((1+f.KeyCopies)*(len(key.Group)+len(key.Name)) + f.KeyBytes + len(value))
}
