// Package memory keeps a process within a cap on its resident memory.
//
// Large tables live outside the Go heap. Freeing one gives its pages back at
// once, which the collector cannot promise.
package memory

import (
	"sync/atomic"
	"unsafe"
)

// Budget is an amount of memory that several tables draw on. It is safe for concurrent use.
type Budget struct {
	limit   int64
	used    atomic.Int64
	granted atomic.Int64 // requests that may still pass the limit
	slabs   slabs
}

// NewBudget returns a budget of limit bytes.
func NewBudget(limit int64) *Budget { return &Budget{limit: limit} }

// Limit returns the size of the budget.
func (b *Budget) Limit() int64 { return b.limit }

// Used returns what has been taken and not returned.
func (b *Budget) Used() int64 { return b.used.Load() }

// GrantFirst lets the next n requests through whatever their size, so that work
// can go on even where one item is larger than the budget.
func (b *Budget) GrantFirst(n int64) { b.granted.Store(n) }

// Take reserves n bytes, and reports whether there was room.
func (b *Budget) Take(n int64) bool {
	granted := b.granted.Load() > 0 && b.granted.Add(-1) >= 0
	for {
		used := b.used.Load()
		if used+n > b.limit && !granted {
			return false
		}
		if b.used.CompareAndSwap(used, used+n) {
			return true
		}
	}
}

// Return gives back n bytes.
func (b *Budget) Return(n int64) { b.used.Add(-n) }

// Plain is the element types that hold no pointers, so that the collector need not see them.
type Plain interface {
	~uint8 | ~uint32 | ~uint64 | ~[2]uint64
}

// mapFromBytes is the size from which a block is worth a mapping of its own.
const mapFromBytes = 16 << 10

// Alloc returns n zeroed elements, or nil if the budget or the system has no room.
// The caller must pass them to [Free].
func Alloc[T Plain](b *Budget, n int) []T {
	size := bytesOf[T](n)
	var pages []byte
	switch {
	case b.usesSlab(size):
		pages = b.takeFromSlab(size)
	case !b.Take(int64(size)):
	case size < mapFromBytes:
		return make([]T, n)
	default:
		pages = mapPages(size)
		if pages == nil {
			b.Return(int64(size))
		}
	}
	if pages == nil {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(pages))), n)
}

// Populate makes a block resident in one go. A fresh page that is read before it
// is written faults twice, and the second fault interrupts every other core.
func Populate[T Plain](block []T) {
	if pages := Bytes(block); len(pages) >= mapFromBytes && !populatePages(pages) {
		clear(pages)
	}
}

// Free releases what [Alloc] returned, which may have been cut to a shorter length.
func Free[T Plain](b *Budget, block []T) {
	size := bytesOf[T](cap(block))
	if b.usesSlab(size) {
		b.returnToSlab(Bytes(block[:cap(block)]))
		return
	}
	if size >= mapFromBytes {
		unmapPages(Bytes(block[:cap(block)]))
	}
	b.Return(int64(size))
}

// Bytes returns the memory of a block, in this machine's byte order.
func Bytes[T Plain](block []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(block))), bytesOf[T](len(block)))
}

func bytesOf[T Plain](n int) int {
	var element T
	return n * int(unsafe.Sizeof(element))
}
