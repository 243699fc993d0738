package distinct

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"math/bits"
	"math/rand/v2"
	"slices"
	"unsafe"

	"golang.org/x/sync/errgroup"
)

var errNoMemory = errors.New("the system has less memory than the cap; lower --memory")

// sortItem is a prefix of an entry's key, and the entry's ref.
type sortItem = [2]uint64

const prefixBytes = 7

// prefixOf returns a key's first seven bytes and then its length, or 8 if it is
// longer. Prefixes compare as their keys do, as far as they go.
func prefixOf(key []byte) uint64 {
	if len(key) > prefixBytes {
		return binary.BigEndian.Uint64(key)&^0xff | (prefixBytes + 1)
	}
	return bits.ReverseBytes64(loadShort(key)) | uint64(len(key))
}

// itemSorter is a multikey quicksort. It sorts by prefix without touching the
// keys, and loads the next prefix only for items whose prefixes are equal.
type itemSorter struct {
	entries *arena
	helpers errgroup.Group
}

func sortItems(items []sortItem, entries *arena, threads int) {
	s := itemSorter{entries: entries}
	s.helpers.SetLimit(max(threads, 1))
	s.helpers.Go(func() error { s.sort(items, 0); return nil })
	_ = s.helpers.Wait() // they cannot fail
}

func (s *itemSorter) fork(items []sortItem, depth int) {
	const worthAThread = 8192
	if len(items) < worthAThread || !s.helpers.TryGo(func() error { s.sort(items, depth); return nil }) {
		s.sort(items, depth)
	}
}

// sort orders items whose keys agree in their first depth bytes.
func (s *itemSorter) sort(items []sortItem, depth int) {
	const fewItems = 16
	for len(items) > fewItems {
		// A random pivot keeps the recursion shallow on any input.
		a, b, c := items[rand.IntN(len(items))][0], items[len(items)/2][0], items[len(items)-1][0]
		pivot := max(min(a, b), min(max(a, b), c))
		if less := partition(items, pivot); less > 0 {
			s.fork(items[:less], depth)
			items = items[less:]
			continue
		}
		// The pivot is the least, so those that equal it can be put apart.
		equal := partition(items, pivot+1)
		s.fork(items[equal:], depth)
		items, depth = items[:equal], depth+prefixBytes
		if !s.deepen(items, depth) {
			return
		}
	}
	for i, item := range items {
		for ; i > 0 && items[i-1][0] > item[0]; i-- {
			items[i] = items[i-1]
		}
		items[i] = item
	}
	for len(items) > 1 {
		equal := 1
		for equal < len(items) && items[equal][0] == items[0][0] {
			equal++
		}
		if equal > 1 {
			slices.SortFunc(items[:equal], s.compare)
		}
		items = items[equal:]
	}
}

func (s *itemSorter) keyOf(item sortItem) []byte {
	_, key, _ := splitEntry(s.entries.at(uint32(item[1])))
	return key
}

// compare goes by whole keys, and then by age, with which refs rise.
func (s *itemSorter) compare(a, b sortItem) int {
	return cmp.Or(bytes.Compare(s.keyOf(a), s.keyOf(b)), cmp.Compare(a[1], b[1]))
}

// deepen gives items of one prefix their next. If their keys have ended, it puts them in order instead, and reports false.
func (s *itemSorter) deepen(items []sortItem, depth int) bool {
	if items[0][0]&0xff <= prefixBytes {
		slices.SortFunc(items, func(a, b sortItem) int { return cmp.Compare(a[1], b[1]) })
		return false
	}
	for i := range items {
		s.entries.prefetchAhead(items[i:])
		items[i][0] = prefixOf(s.keyOf(items[i])[depth:])
	}
	return true
}

// prefetchAhead starts to load the entry of a later item.
func (a *arena) prefetchAhead(items []sortItem) {
	const ahead, usualBytes = 24, 40
	if len(items) > ahead {
		prefetch(unsafe.Pointer(&a.at(uint32(items[ahead][1]))[0]), usualBytes)
	}
}

// partition moves the items below limit to the front, and counts them. It always
// swaps, since a branch on random keys would be guessed wrong half the time.
func partition(items []sortItem, limit uint64) int {
	front := 0
	for i, item := range items {
		items[i], items[front] = items[front], item
		_, below := bits.Sub64(item[0], limit, 0)
		front += int(below)
	}
	return front
}
