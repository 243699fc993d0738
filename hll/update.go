package hll

// Update is [Sketch.AddHash] that also reports whether a register rose, as Redis's PFADD does.
func (s *Sketch) Update(h uint64) bool {
	index := uint32(h % Registers)
	before := s.rankAt(index)
	s.AddHash(h)
	return s.rankAt(index) != before
}

func (s *Sketch) rankAt(index uint32) uint8 {
	if s.dense != nil {
		return s.dense[index]
	}
	if len(s.sparse) == 0 {
		return 0
	}
	mask := uint32(len(s.sparse) - 1)
	slot := index & mask
	for s.sparse[slot] != 0 && s.sparse[slot]>>8 != index {
		slot = (slot + 1) & mask
	}
	return uint8(s.sparse[slot])
}
