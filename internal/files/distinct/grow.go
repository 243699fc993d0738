package distinct

import "sync"

// grow doubles a table of a shard whose lock the caller holds, and reports whether the budget had room.
//
// The shards fill evenly, so the others are about to do the same. The other workers would only wait
// meanwhile, since each needs every shard. So their cores grow those other tables now.
func (s *Set) grow(own *shard, kind kind) bool {
	const worthAThread = 8 << 10 // words
	size := len(own.tables[kind].words)
	if !s.growTable(own, kind) {
		return false
	}
	if s.Threads < 2 || size < worthAThread {
		return true
	}
	growOthers := func() {
		for i := range s.shards {
			h := &s.shards[i]
			if !h.mu.TryLock() {
				continue
			}
			if t := &h.tables[kind]; !h.isFull && len(t.words) == size && t.free < int(t.mask/32) {
				s.growTable(h, kind) // with no room, it fills up as it would have
			}
			h.mu.Unlock()
		}
	}
	var helpers sync.WaitGroup
	for range s.Threads - 1 {
		helpers.Go(growOthers)
	}
	growOthers()
	helpers.Wait()
	return true
}

func (s *Set) growTable(h *shard, kind kind) bool {
	if kind == kindText {
		return h.tables[kind].grow(s.Budget, false, nil)
	}
	return h.tables[kind].grow(s.Budget, s.HasLists || s.Numbered, &s.seed)
}
