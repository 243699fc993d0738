package hll

import "encoding/binary"

// Hash returns the hash that Redis gives an id: MurmurHash64A with the seed
// 0xadc83b19. It is the same on every platform and in every release.
func Hash(id []byte) uint64 {
	const (
		seed       = 0xadc83b19
		multiplier = 0xc6a4a7935bd1e995
		shift      = 47
	)
	h := seed ^ uint64(len(id))*multiplier
	rest := id
	for ; len(rest) >= 8; rest = rest[8:] {
		block := binary.LittleEndian.Uint64(rest) * multiplier
		h = (h ^ (block^block>>shift)*multiplier) * multiplier
	}
	if len(rest) > 0 {
		var tail uint64
		if len(id) >= 8 {
			// One load that overlaps the last block is quicker than a loop.
			tail = binary.LittleEndian.Uint64(id[len(id)-8:]) >> (64 - 8*uint(len(rest)))
		} else {
			for i, b := range rest {
				tail |= uint64(b) << (8 * uint(i))
			}
		}
		h = (h ^ tail) * multiplier
	}
	h = (h ^ h>>shift) * multiplier
	return h ^ h>>shift
}
