package distinct

import (
	"context"
	"encoding/binary"
	"math"
	"sync"

	"github.com/uniques-dev/uniques/internal/input/inorder"
	"github.com/uniques-dev/uniques/internal/memory"
)

// NoNumber is the number of a key that came after memory was full.
const NoNumber = ^uint32(0)

// Dictionary is a numbered set that can also give back the key with a number. When its budget is
// spent it takes no more keys, so a key has one number always, or never any. Numbers start
// at 0, and a few are left out. Batches take effect in the order of their sequence numbers.
type Dictionary struct {
	set      *Set
	keyBytes int64
	isDone   bool // no more keys come, so reading needs no lock

	gate   inorder.Gate   // so that a key is kept before any later batch has its number
	mu     sync.Mutex     // guards the fields below it
	copies *memory.Budget // with no limit: the set's is charged afterwards
	keys   arena          // of length (uvarint) | key
	refs   []uint32       // by number; 0 where there is no key
}

// NewDictionary returns an empty dictionary. For each key it also charges the
// budget extraBytes, for what the caller keeps under that number.
func NewDictionary(budget *memory.Budget, extraBytes int64, threads int) *Dictionary {
	const refBytes = 4 * 3 // on the heap, with room to grow and its garbage
	return &Dictionary{
		set:      NewSet(Config{Remember: true, Numbered: true, Budget: budget, Threads: threads}),
		keyBytes: extraBytes + refBytes, copies: memory.NewBudget(math.MaxInt64),
	}
}

// Lookup is a batch of keys to number. It serves one goroutine.
type Lookup struct {
	Keys    [][]byte
	Numbers []uint32 // one for each key, after [Dictionary.Number]
	batch   *Keys
}

// Number finds or gives the number of each key.
func (d *Dictionary) Number(ctx context.Context, seq int64, l *Lookup) error {
	if l.batch == nil {
		l.batch = d.set.NewKeys()
	}
	for i, key := range l.Keys {
		if key == nil {
			l.Keys[i] = []byte{} // which is a key like any other
		}
	}
	l.batch.Reset()
	l.batch.AddAll(l.Keys)
	if err := d.set.Check(ctx, seq, l.batch); err != nil {
		return err
	}
	l.Numbers = l.batch.Numbers
	return d.gate.Do(ctx, seq, func() error { return d.keepNew(l) })
}

func (d *Dictionary) keepNew(l *Lookup) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	var bytes int64
	for i, verdict := range l.batch.Verdicts {
		key, number := l.Keys[i], l.Numbers[i]
		if verdict != Pass || number == NoNumber {
			continue
		}
		var buffer [binary.MaxVarintLen32]byte
		length := binary.AppendUvarint(buffer[:0], uint64(len(key)))
		entry, ref := d.keys.take(d.copies, len(length)+len(key))
		if ref == 0 {
			return errNoMemory
		}
		copy(entry[copy(entry, length):], key)
		d.refs = Cover(d.refs, number)
		d.refs[number] = ref
		bytes += d.keyBytes + int64(len(entry))
	}
	if !d.set.Budget.Take(bytes) || len(d.keys.blocks) > maxBlocks/2 {
		d.set.frozen.Store(true)
	}
	return nil
}

// Cover returns a slice that has an element for a number. It doubles a slice that is too short, where append would copy it far more often.
func Cover[T any](byNumber []T, number uint32) []T {
	if int(number) < len(byNumber) {
		return byNumber
	}
	longer := make([]T, max(2*len(byNumber), int(number)+1))
	copy(longer, byNumber)
	return longer
}

// Key returns the key with a number, which is valid until Close.
func (d *Dictionary) Key(number uint32) []byte {
	if !d.isDone {
		d.mu.Lock()
		defer d.mu.Unlock()
	}
	entry := d.keys.at(d.refs[number])
	length, n := binary.Uvarint(entry)
	return entry[n:][:length]
}

// DropTables frees most of the dictionary's memory. Only Key and Close may follow.
func (d *Dictionary) DropTables() {
	d.set.Close()
	d.isDone = true
}

// Close frees the dictionary's memory.
func (d *Dictionary) Close() {
	d.set.Close()
	d.keys.release(d.copies)
	d.refs = nil
}
