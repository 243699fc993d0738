//go:build !amd64 && !arm64

package scan

func mark(masks []uint64, data []byte, class Class)  { markInGo(masks, data, class) }
func prefixXOR(dst, src []uint64)                    { prefixXORInGo(dst, src) }
func positions(offsets []uint16, masks []uint64) int { return positionsInGo(offsets, masks) }
