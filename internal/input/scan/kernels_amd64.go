package scan

import (
	"math/bits"

	"golang.org/x/sys/cpu"
)

var (
	hasAVX2   = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT && cpu.X86.HasPCLMULQDQ
	hasAVX512 = hasAVX2 && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VBMI2
)

func mark(masks []uint64, data []byte, class Class) {
	switch {
	case hasAVX512:
		markAVX512(masks, data, class.Bits, class.Value)
	case hasAVX2:
		markAVX2(masks, data, class.Bits, class.Value)
	default:
		markInGo(masks, data, class)
	}
}

func prefixXOR(dst, src []uint64) {
	if hasAVX2 {
		prefixXORCarryless(dst, src)
	} else {
		prefixXORInGo(dst, src)
	}
}

func positions(offsets []uint16, masks []uint64) int {
	switch {
	case hasAVX512:
		return positionsAVX512(offsets, masks)
	case hasAVX2 && isSparse(masks):
		return positionsByTwos(offsets, masks)
	case hasAVX2:
		return positionsByEights(offsets, masks)
	}
	return positionsInGo(offsets, masks)
}

// isSparse reports whether each of the first masks has at most two marks, as the ends of most lines do.
func isSparse(masks []uint64) bool {
	most := 0
	for _, mask := range masks[:min(len(masks), 16)] {
		most = max(most, bits.OnesCount64(mask))
	}
	return most <= 2
}

//go:noescape
func markAVX2(masks []uint64, data []byte, bits, value byte)

//go:noescape
func markAVX512(masks []uint64, data []byte, bits, value byte)

//go:noescape
func prefixXORCarryless(dst, src []uint64)

//go:noescape
func positionsByTwos(offsets []uint16, masks []uint64) int

//go:noescape
func positionsByEights(offsets []uint16, masks []uint64) int

//go:noescape
func positionsAVX512(offsets []uint16, masks []uint64) int
