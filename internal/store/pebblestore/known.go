package pebblestore

import (
	"math/rand/v2"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/uniques-dev/uniques/internal/store"
)

// knownValues lets most guards be tested with no second search, since a guard is usually on a small value that has
// just been read. Each key has a slot, which it shares with others. The slot has a seeded hash of the key and the value
// that was last read, until a write empties it.
//
// A read first puts a ticket in the slot, and puts its hash only in place of that ticket. So a write that comes
// between the search and the hash has the last word.
type knownValues struct {
	seed    uint64
	tickets atomic.Uint64
	slots   []atomic.Uint64
}

const knownSlots, maxKnownBytes = 1 << 18, 256

func newKnownValues() *knownValues {
	return &knownValues{seed: rand.Uint64(), slots: make([]atomic.Uint64, knownSlots)}
}

// isGuarded is true of the groups whose keys are read and then guarded on.
func isGuarded(key store.Key) bool { return len(key.Group) <= store.BusyGroupBytes }

func (k *knownValues) hash(key store.Key) uint64 {
	return xxh3.HashStringSeed(key.Name, xxh3.HashStringSeed(key.Group, k.seed))
}

// A ticket is even, and a fingerprint odd.
func fingerprint(keyHash uint64, value []byte) uint64 { return xxh3.HashSeed(value, keyHash) | 1 }

// beforeRead returns the ticket that it has left for some keys.
func (k *knownValues) beforeRead(keys []store.Key) uint64 {
	ticket := k.tickets.Add(2)
	for _, key := range keys {
		if isGuarded(key) {
			k.slots[k.hash(key)%knownSlots].Store(ticket)
		}
	}
	return ticket
}

// afterRead takes nil for a key that is absent.
func (k *knownValues) afterRead(ticket uint64, key store.Key, value []byte) {
	if ticket != 0 && isGuarded(key) && len(value) <= maxKnownBytes {
		hash := k.hash(key)
		k.slots[hash%knownSlots].CompareAndSwap(ticket, fingerprint(hash, value))
	}
}

// afterWrite and the rest are called under the lock for writing.
func (k *knownValues) afterWrite(changes []store.Change) {
	for i := range changes {
		if key := changes[i].Key; isGuarded(key) {
			k.slots[k.hash(key)%knownSlots].Store(0)
		}
	}
}

func (k *knownValues) forgetAll() {
	for i := range k.slots {
		k.slots[i].Store(0)
	}
}

// holds is false where it does not know.
func (k *knownValues) holds(g *store.Guard) bool {
	if g.Test != store.Equals || !isGuarded(g.Key) || len(g.Value) > maxKnownBytes {
		return false
	}
	hash := k.hash(g.Key)
	return k.slots[hash%knownSlots].Load() == fingerprint(hash, g.Value)
}
