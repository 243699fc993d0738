package pebblestore

import (
	"bytes"
	"strings"

	"github.com/uniques-dev/uniques/internal/store"
)

// Most calls on a busy group read one small value, and then guard on it and replace it. Those values are
// also held in memory, which spares two searches of every level. Only this process writes, and it keeps
// them true: under the lock for writing, a key is dropped before its change can be seen, and set after.
const busyBytes, maxBusyValueBytes = 32 << 20, 4 << 10

func isBusy(key store.Key) bool { return len(key.Group) == store.BusyGroupBytes }

// held returns nil if the value is not in memory.
func (s *Store) held(key store.Key) []byte {
	if !isBusy(key) {
		return nil
	}
	return s.busy.Get(key)
}

func (s *Store) hold(key store.Key, value []byte) {
	if isBusy(key) && len(value) <= maxBusyValueBytes {
		s.busy.Set(store.Key{Group: key.Group, Name: strings.Clone(key.Name)}, bytes.Clone(value), len(key.Name)+len(value))
	}
}

// holdRead is for a value that was read when so many writes had been applied. It gives up if a write may have come since.
func (s *Store) holdRead(key store.Key, value []byte, applied uint64) {
	if isBusy(key) && s.writing.TryLock() {
		defer s.writing.Unlock()
		if s.applied.Load() == applied {
			s.hold(key, value)
		}
	}
}

// changing makes a write visible, with the held values kept in step.
func (s *Store) changing(w *store.Write, apply func() error) error {
	for _, change := range w.Changes {
		if isBusy(change.Key) {
			s.busy.Drop(change.Key)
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
