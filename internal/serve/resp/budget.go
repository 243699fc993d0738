package resp

import "sync/atomic"

// budget bounds the buffers of all connections. Those that hold much have a pool of their own,
// so that a few huge commands or replies never keep ordinary ones out.
type budget struct{ ordinary, large atomic.Int64 }

const (
	// A connection may always hold freeBytes.
	freeBytes = 32 << 10
	// Up to roomyBytes, connections also take memory that only makes them faster.
	roomyBytes        = 64 << 20
	ordinaryPoolBytes = 192 << 20
	largeFromBytes    = 16 << 20
	largePoolBytes    = 1280 << 20 // for the longest string, and its copy while a buffer grows
)

const errNoMemory = redisError("OOM the server's buffers are full; send or ask for less at a time, or try again")

func (b *budget) isRoomy() bool { return b.ordinary.Load()+b.large.Load() < roomyBytes }

// holding is one owner's part of a budget.
type holding struct {
	budget *budget
	bytes  int
}

func (h *holding) poolFor(bytes int) (pool *atomic.Int64, limit int64) {
	if bytes >= largeFromBytes {
		return &h.budget.large, largePoolBytes
	}
	return &h.budget.ordinary, ordinaryPoolBytes
}

// set records what the owner holds now.
func (h *holding) set(bytes int) {
	if bytes <= freeBytes {
		bytes = 0
	}
	if bytes == h.bytes {
		return
	}
	from, _ := h.poolFor(h.bytes)
	to, _ := h.poolFor(bytes)
	from.Add(-int64(h.bytes))
	to.Add(int64(bytes))
	h.bytes = bytes
}

// growTo is set for memory that has not been allocated yet. It may refuse.
func (h *holding) growTo(bytes int) error {
	before := h.bytes
	h.set(bytes)
	pool, limit := h.poolFor(h.bytes)
	if h.bytes > before && pool.Load() > limit {
		h.set(before)
		return errNoMemory
	}
	return nil
}
