package idmatch

import (
	"math/bits"

	"github.com/uniques-dev/uniques/internal/memory"
)

// A filter is a Bloom filter that keeps all four bits of a key in one word, so that a look-up reads
// memory once. It never denies a key that it holds. With four keys to a word, it wrongly admits 1 in 200.
type filter []uint64

const (
	keysPerWord = 4
	// minWords makes a short list's filter all but exact, and is small enough to leave out of the budget.
	minWords = 1024
)

// newFilter returns a filter for so many keys, or a less exact one where that would pass maxBytes.
func newFilter(budget *memory.Budget, keys, maxBytes int64) filter {
	words := int(min(keys/keysPerWord, maxBytes/8))
	if words > minWords {
		if block := memory.Alloc[uint64](budget, words); block != nil {
			memory.Populate(block)
			return block
		}
	}
	return make(filter, minWords)
}

func (f filter) free(budget *memory.Budget) {
	if len(f) > minWords {
		memory.Free(budget, f)
	}
}

func (f filter) place(key uint64) (word *uint64, mask uint64) {
	index, _ := bits.Mul64(key, uint64(len(f)))
	return &f[index], 1<<(key&63) | 1<<(key>>6&63) | 1<<(key>>12&63) | 1<<(key>>18&63)
}

func (f filter) add(keys []uint64) {
	for _, key := range keys {
		word, mask := f.place(key)
		*word |= mask
	}
}

func (f filter) mayHold(key uint64) bool {
	word, mask := f.place(key)
	return *word&mask == mask
}
