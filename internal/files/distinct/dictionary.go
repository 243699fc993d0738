package distinct

import (
	"slices"
	"sync"

	"github.com/uniques-dev/uniques/internal/memory"
)

// NoNumber is the number of a key that came after memory was full.
const NoNumber = ^uint32(0)

// Dictionary numbers keys 0, 1, 2, ... until its budget is spent. It then takes
// no more, so a key has one number always, or never any. It is safe for concurrent use.
type Dictionary struct {
	budget   *memory.Budget
	keyBytes int64
	seed     seed

	mu    sync.RWMutex
	table textTable
	refs  []uint32 // by number
	full  bool
}

// NewDictionary returns an empty dictionary. For each key it also charges the
// budget extraBytes, for what the caller keeps under that number.
func NewDictionary(budget *memory.Budget, extraBytes int64) *Dictionary {
	const refBytes = 4 * 3 // on the heap, with room to grow and its garbage
	return &Dictionary{budget: budget, keyBytes: extraBytes + refBytes, seed: newSeed(), table: textTable{table: &table{}}}
}

// Lookup is a batch of keys to number. It serves one goroutine.
type Lookup struct {
	Keys    [][]byte
	Numbers []uint32 // one for each key, after [Dictionary.Number]
	hashes  []uint32
}

// Number finds or gives the number of each key.
func (d *Dictionary) Number(l *Lookup) {
	n := len(l.Keys)
	l.Numbers, l.hashes = slices.Grow(l.Numbers[:0], n)[:n], slices.Grow(l.hashes[:0], n)[:n]
	for i, text := range l.Keys {
		l.hashes[i] = uint32(d.seed.text(text))
	}
	if !d.findAll(l) {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for i, text := range l.Keys {
		if l.Numbers[i] != NoNumber {
			continue
		}
		if l.Numbers[i] = d.find(text, l.hashes[i]); l.Numbers[i] != NoNumber || d.full {
			continue
		}
		var ref uint32
		if d.budget.Take(d.keyBytes) {
			ref = d.table.insert(d.budget, text, l.hashes[i])
		}
		if d.full = ref == 0; !d.full {
			value, _ := d.table.entry(ref)
			l.Numbers[i], d.refs = uint32(len(d.refs)), append(d.refs, ref)
			*value = l.Numbers[i]
		}
	}
}

// findAll reports whether some key is missing and could still be added.
func (d *Dictionary) findAll(l *Lookup) (missing bool) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	const cachedKeys = 16 << 10 // a table with fewer is in the cache anyway
	for i, text := range l.Keys {
		if len(d.refs) > cachedKeys && i+lookahead < len(l.Keys) {
			d.table.prefetch(l.hashes[i+lookahead])
			d.table.prefetchEntry(l.hashes[i+lookahead/2])
		}
		l.Numbers[i] = d.find(text, l.hashes[i])
		missing = missing || l.Numbers[i] == NoNumber
	}
	return missing && !d.full
}

func (d *Dictionary) find(text []byte, hash uint32) uint32 {
	if value := d.table.lookup(text, hash); value != nil {
		return *value
	}
	return NoNumber
}

// Key returns the key with a number. It is valid until Close.
func (d *Dictionary) Key(number uint32) []byte {
	d.mu.RLock()
	defer d.mu.RUnlock()
	_, text := d.table.entry(d.refs[number])
	return text
}

// Close frees the dictionary's memory.
func (d *Dictionary) Close() {
	d.table.release(d.budget)
	d.refs = nil
}
