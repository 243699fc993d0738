package scan

func mark(masks []uint64, data []byte, class Class) { markNEON(masks, data, class.Bits, class.Value) }

//go:noescape
func markNEON(masks []uint64, data []byte, bits, value byte)

//go:noescape
func prefixXOR(dst, src []uint64)

//go:noescape
func positions(offsets []uint16, masks []uint64) int
