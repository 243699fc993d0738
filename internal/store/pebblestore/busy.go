package pebblestore

import (
	"bytes"
	"strings"

	"github.com/uniques-dev/uniques/internal/memory/cache"
	"github.com/uniques-dev/uniques/internal/store"
)

// Most calls on a busy group read one small value, and then guard on it and replace it. Those values are
// also cached in memory, which spares two searches of every level. The cache is never stale, because only this
// process writes: under the lock for writing, a key is dropped before its change can be seen, and set after.
const busyBytes, maxBusyValueBytes = 32 << 20, 4 << 10

func isBusy(key store.Key) bool { return len(key.Group) == store.BusyGroupBytes }

func (s *Store) emptyCache() { s.busy.Store(cache.New[store.Key, []byte](busyBytes)) }

// held returns nil if the value is not in memory.
func (s *Store) held(key store.Key) []byte {
	if !isBusy(key) {
		return nil
	}
	return s.busy.Load().Get(key)
}

func (s *Store) hold(key store.Key, value []byte) {
	if isBusy(key) && len(value) <= maxBusyValueBytes {
		s.busy.Load().Set(store.Key{Group: key.Group, Name: strings.Clone(key.Name)}, bytes.Clone(value), len(key.Name)+len(value))
	}
}

// holdRead caches a value that has been read, unless a write may have changed it since. The number is that of the writes before the read.
func (s *Store) holdRead(key store.Key, value []byte, applied uint64) {
	if isBusy(key) && s.writing.TryLock() {
		defer s.writing.Unlock()
		if s.applied.Load() == applied {
			s.hold(key, value)
		}
	}
}

// changing calls apply, which makes a write visible, and keeps the cache in step.
func (s *Store) changing(w *store.Write, apply func() error) error {
	for _, change := range w.Changes {
		if isBusy(change.Key) {
			s.busy.Load().Drop(change.Key)
		}
	}
	defer s.applied.Add(1)
	if err := apply(); err != nil {
		return err
	}
	for _, change := range w.Changes {
		if change.Action == store.Put && len(w.Changes) <= maxHeldChanges {
			s.hold(change.Key, change.Value)
		}
	}
	return nil
}

// maxHeldChanges keeps a bulk load from pushing out what is in use.
const maxHeldChanges = 16
