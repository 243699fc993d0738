package memory

import (
	"math/bits"
	"sync"
	"unsafe"
)

// The processor finds an address much sooner in a huge page than among small ones, and a set split
// into shards has many blocks that are each too small for one. So under a roomy budget, blocks
// of one size are cut from a shared slab, which is one huge page. The budget pays for whole slabs.
const (
	slabBytes         = 2 << 20
	minSlabBlockBytes = 128 << 10
	minSlabBudget     = 256 << 20
)

type slab struct {
	mapping []byte // twice the size, so that an aligned page lies inside; the rest is never touched
	rest    []byte // not handed out yet
	blocks  int    // handed out and not returned
}

type slabs struct {
	mu     sync.Mutex
	bySize map[int]*slab     // the one to cut from next
	byPage map[uintptr]*slab // by address / slabBytes
}

func (b *Budget) usesSlab(size int) bool {
	return b.limit >= minSlabBudget && size >= minSlabBlockBytes && size < slabBytes && bits.OnesCount(uint(size)) == 1
}

func addressOf(block []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(block))) }

// takeFromSlab returns nil if there is no room.
func (b *Budget) takeFromSlab(size int) []byte {
	all := &b.slabs
	all.mu.Lock()
	defer all.mu.Unlock()
	s := all.bySize[size]
	if s == nil || len(s.rest) == 0 {
		if !b.Take(slabBytes) {
			return nil
		}
		s = &slab{mapping: mapPages(2 * slabBytes)}
		if s.mapping == nil {
			b.Return(slabBytes)
			return nil
		}
		s.rest = s.mapping[-addressOf(s.mapping)%slabBytes:][:slabBytes]
		if all.bySize == nil {
			all.bySize, all.byPage = map[int]*slab{}, map[uintptr]*slab{}
		}
		all.bySize[size], all.byPage[addressOf(s.rest)/slabBytes] = s, s
	}
	block := s.rest[:size]
	s.rest = s.rest[size:]
	s.blocks++
	return block
}

func (b *Budget) returnToSlab(block []byte) {
	all, page := &b.slabs, addressOf(block)/slabBytes
	all.mu.Lock()
	defer all.mu.Unlock()
	s := all.byPage[page]
	s.blocks--
	if s.blocks > 0 {
		return
	}
	s.rest = nil
	delete(all.byPage, page)
	unmapPages(s.mapping)
	b.Return(slabBytes)
}
