package distinct

import (
	"math/bits"

	"github.com/uniques-dev/uniques/internal/memory"
)

// A ref is a block's number from 1 (12 bits), then an offset in it in units of
// four bytes (20 bits). Later entries have larger refs, and none is 0.
const (
	offsetBits    = 20
	maxBlocks     = 1<<(32-offsetBits) - 1
	minBlockBytes = 256
	maxBlockBytes = 4 << offsetBits
)

// arena holds entries of any length that never move.
type arena struct {
	blocks [][]byte
	total  int
}

// take returns n zeroed bytes and their ref, or a ref of 0 if there is no room.
func (a *arena) take(budget *memory.Budget, n int) (entry []byte, ref uint32) {
	padded := (n + 3) &^ 3
	last := len(a.blocks) - 1
	if last < 0 || len(a.blocks[last])+padded > cap(a.blocks[last]) {
		// Blocks grow with the arena, but stay a small part of the budget, so that its end is not wasted.
		size := max(padded, minBlockBytes, min(a.total, maxBlockBytes, int(budget.Limit()/128))&^3)
		if len(a.blocks) == maxBlocks {
			return nil, 0
		}
		if size > padded {
			size = max(padded, 1<<(bits.Len(uint(size))-1)) // powers of two share huge pages
		}
		block := memory.Alloc[byte](budget, size)
		if block == nil {
			return nil, 0
		}
		a.blocks, a.total, last = append(a.blocks, block[:0]), a.total+size, last+1
	}
	offset := len(a.blocks[last])
	a.blocks[last] = a.blocks[last][:offset+padded]
	return a.blocks[last][offset : offset+n], uint32(last+1)<<offsetBits | uint32(offset/4)
}

// at returns the bytes from an entry's start to the end of its block.
func (a *arena) at(ref uint32) []byte {
	return a.blocks[ref>>offsetBits-1][ref&(1<<offsetBits-1)*4:]
}

func (a *arena) release(budget *memory.Budget) {
	for _, block := range a.blocks {
		memory.Free(budget, block)
	}
	*a = arena{}
}
