package distinct

import (
	"math/bits"
	"slices"
)

// radixSorter sorts words by their leading bits within the range that they span,
// so small and clustered values spread as well as random ones. The zero value is ready.
type radixSorter struct {
	counts []uint32 // a stack, with a part for each level
}

const (
	insertionBelow = 32
	// Up to here the words and a bucket for each fit a core's cache. Larger
	// inputs are first cut into pieces of about a quarter of that.
	cachedWords = 1 << 14
)

// sortUnique sorts words, drops repeats, and returns what is left. scratch must be as long.
func (r *radixSorter) sortUnique(words, scratch []uint64) []uint64 {
	r.sort(words, scratch[:len(words)])
	if len(words) == 0 {
		return words
	}
	n := 1
	for i := 1; i < len(words); i++ {
		word, differs := words[i], 0
		if word != words[n-1] {
			differs = 1 // compiles to no branch
		}
		words[n] = word
		n += differs
	}
	return words[:n]
}

func (r *radixSorter) sort(words, scratch []uint64) {
	if len(words) < insertionBelow {
		insertionSort(words, words)
		return
	}
	low, high := words[0], words[0]
	for _, word := range words {
		low, high = min(low, word), max(high, word)
	}
	if low == high {
		return
	}
	width := bits.Len(uint(len(words)))
	if len(words) > cachedWords {
		width = min(width-12, 11)
	}
	shift := uint(max(bits.Len64(high-low)-width, 0)) & 63
	base, buckets := len(r.counts), int((high-low)>>shift)+1
	r.counts = slices.Grow(r.counts, buckets)[:base+buckets]
	ends := r.counts[base:]
	clear(ends)
	for _, word := range words {
		ends[(word-low)>>shift]++
	}
	var total, largest uint32
	for i, count := range ends {
		ends[i], total, largest = total, total+count, max(largest, count)
	}
	for _, word := range words {
		end := &ends[(word-low)>>shift]
		scratch[*end] = word
		*end++
	}
	if largest >= insertionBelow {
		var start uint32
		for _, end := range ends {
			if end-start >= insertionBelow {
				r.sort(scratch[start:end], words[start:end])
			}
			start = end
		}
	}
	// What is still out of place is so only within a small bucket.
	insertionSort(words, scratch)
	r.counts = r.counts[:base]
}

// insertionSort sorts from into to, which may be the same.
func insertionSort(to, from []uint64) {
	for i, word := range from {
		for ; i > 0 && to[i-1] > word; i-- {
			to[i] = to[i-1]
		}
		to[i] = word
	}
}
