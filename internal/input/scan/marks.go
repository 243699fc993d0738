// Package scan finds bytes in bulk for the parsers of the formats.
//
// A parser looks at a window of some kilobytes at a time. [Mark] turns the window into
// masks, which have one bit for each byte: is it a quote, a comma, a line end? The parser
// combines masks with ordinary bit operations, 64 bytes at a step. [Between] tells which
// bytes lie inside quotes, and [Positions] lists the bytes that are left to look at.
//
// Each of the three has a kernel in assembly (AVX2 on amd64, NEON on arm64) and a twin in
// plain Go, which other processors use and the tests compare it with.
package scan

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// blockBytes is how many bytes one mask covers. Bit j of mask i stands for byte 64i+j.
const blockBytes = 64

// A Class is the bytes c for which c&Bits == Value.
type Class struct{ Bits, Value byte }

// Byte returns the class that holds c alone.
func Byte(c byte) Class { return Class{0xff, c} }

// Mark returns the masks of the bytes of data that are in a class. It reuses the memory of masks.
func Mark(masks []uint64, data []byte, class Class) []uint64 {
	whole, rest := len(data)/blockBytes, len(data)%blockBytes
	masks = slices.Grow(masks[:0], whole+1)[:whole]
	mark(masks, data, class)
	if rest > 0 {
		var last [blockBytes]byte
		copy(last[:], data[len(data)-rest:])
		masks = masks[:whole+1]
		mark(masks[whole:], last[:], class)
		masks[whole] &= 1<<rest - 1
	}
	return masks
}

// markInGo needs 64 bytes of data for each mask.
func markInGo(masks []uint64, data []byte, class Class) {
	const lows = 0x7f * Ones
	for i := range masks {
		var mask uint64
		for j := range 8 {
			word := binary.LittleEndian.Uint64(data[blockBytes*i+8*j:])&(uint64(class.Bits)*Ones) ^ uint64(class.Value)*Ones
			zeros := ^((word&lows + lows) | word | lows)               // the top bit of each zero byte
			mask |= (zeros >> 7 * 0x0102040810204080 >> 56) << (8 * j) // gathered into one byte
		}
		masks[i] = mask
	}
}

// Between returns the masks of the bytes from each odd quote up to the next one.
// It reuses the memory of inside.
//
//	text    a,"b,c",d
//	quotes  ..1...1..
//	inside  ..1111...
func Between(inside, quotes []uint64) []uint64 {
	inside = slices.Grow(inside[:0], len(quotes))[:len(quotes)]
	prefixXOR(inside, quotes)
	return inside
}

// prefixXORInGo sets each bit of dst to the XOR of all the bits of src up to it.
func prefixXORInGo(dst, src []uint64) {
	var carry uint64 // all ones if the mask before ended on a one
	for i, mask := range src {
		for shift := 1; shift < 64; shift *= 2 {
			mask ^= mask << shift
		}
		dst[i] = mask ^ carry
		carry = uint64(int64(dst[i]) >> 63)
	}
}

// Positions appends the offsets of the marked bytes of a window.
func Positions(offsets []uint16, masks []uint64) []uint16 {
	// The kernels write in groups, and so a little past the last offset.
	offsets = slices.Grow(offsets, (len(masks)+1)*blockBytes)
	return offsets[:len(offsets)+positions(offsets[len(offsets):cap(offsets)], masks)]
}

func positionsInGo(offsets []uint16, masks []uint64) (n int) {
	for i, mask := range masks {
		for ; mask != 0; mask &= mask - 1 {
			offsets[n] = uint16(blockBytes*i + bits.TrailingZeros64(mask))
			n++
		}
	}
	return n
}

// Before returns the masks with only the marks before an offset.
func Before(masks []uint64, offset int) []uint64 {
	last := offset / blockBytes
	if last >= len(masks) {
		return masks
	}
	masks[last] &= 1<<(offset%blockBytes) - 1
	return masks[:last+1]
}

// First returns the offset of the lowest mark of mask number i, which must have one.
func First(i int, mask uint64) int { return blockBytes*i + bits.TrailingZeros64(mask) }

// Last returns the offset of the last marked byte, or -1.
func Last(masks []uint64) int {
	for i, mask := range slices.Backward(masks) {
		if mask != 0 {
			return blockBytes*i + bits.Len64(mask) - 1
		}
	}
	return -1
}
