package parquet

import (
	"encoding/binary"
	"math/bits"
)

// unpack fills dst with numbers of width bits each, lowest bit first. src must hold them all.
func unpack[T uint8 | uint32 | uint64](dst []T, src []byte, width uint) {
	mask := uint64(1)<<width - 1
	i, bit := 0, uint(0)
	// One load has a whole number of up to 57 bits, wherever in its first byte that starts.
	for ; width <= 57 && i < len(dst) && int(bit/8)+8 <= len(src); i, bit = i+1, bit+width {
		dst[i] = T(binary.LittleEndian.Uint64(src[bit/8:]) >> (bit % 8) & mask)
	}
	for ; i < len(dst); i, bit = i+1, bit+width {
		var padded [9]byte
		copy(padded[:], src[bit/8:])
		dst[i] = T((binary.LittleEndian.Uint64(padded[:])>>(bit%8) | uint64(padded[8])<<(64-bit%8)) & mask)
	}
}

// decodeRuns fills dst from the RLE and bit-packing hybrid, and reports whether src had enough
// numbers, all below limit. A run starts with a varint. If that is even, one number follows, to be
// repeated half as many times. If it is odd, half as many groups of eight packed numbers follow.
func decodeRuns[T uint8 | uint32](dst []T, src []byte, width uint, limit uint64) bool {
	for len(dst) > 0 {
		head, n := binary.Uvarint(src)
		if n <= 0 || head>>33 != 0 || width > 32 {
			return false
		}
		src = src[n:]
		count, length := head/2, uint64(width+7)/8
		if head%2 == 1 {
			count, length = head/2*8, head/2*uint64(width)
		}
		run := dst[:min(count, uint64(len(dst)))]
		var highest T
		if head%2 == 1 {
			if uint64(len(run))*uint64(width) > 8*uint64(len(src)) {
				return false
			}
			unpack(run, src, width)
			for _, number := range run {
				highest = max(highest, number)
			}
		} else {
			if length > uint64(len(src)) {
				return false
			}
			var padded [4]byte
			copy(padded[:], src[:length])
			highest = T(binary.LittleEndian.Uint32(padded[:]))
			for i := range run {
				run[i] = highest
			}
		}
		if uint64(highest) >= limit {
			return false
		}
		dst, src = dst[len(run):], src[min(length, uint64(len(src))):]
	}
	return true
}

func levelWidth(highest uint8) uint { return uint(bits.Len8(highest)) }

// appendRuns writes levels in the hybrid encoding.
func appendRuns(dst, levels []uint8, width uint) []byte {
	const group = 8
	runLength := func(levels []uint8) int {
		n := 0
		for n < len(levels) && levels[n] == levels[0] {
			n++
		}
		return n
	}
	for len(levels) > 0 {
		if n := runLength(levels); n >= group {
			dst = append(binary.AppendUvarint(dst, 2*uint64(n)), levels[0])
			levels = levels[n:]
			continue
		}
		head := len(dst)
		dst = append(dst, 1)
		// The head stays one byte for up to 63 groups.
		for len(levels) > 0 && dst[head] < 127 && runLength(levels[:min(len(levels), 4*group)]) < 4*group {
			var word uint64
			n := min(group, len(levels))
			for i, level := range levels[:n] {
				word |= uint64(level) << (uint(i) * width)
			}
			dst = binary.LittleEndian.AppendUint64(dst, word)[:len(dst)+int(width)]
			dst[head] += 2
			levels = levels[n:]
		}
	}
	return dst
}

// decodeDeltas fills dst from DELTA_BINARY_PACKED, and returns what follows in src:
//
//	numbers in a block | miniblocks in a block | count | the first number | blocks
//	block: the least difference | the width of each miniblock | each difference above the least, packed
func decodeDeltas[T uint32 | uint64](dst []T, src []byte) (rest []byte, ok bool) {
	t := thriftReader{data: src} // for its varints
	blockSize, miniblocks, count := t.uvarint(), t.uvarint(), t.uvarint()
	number := T(unzigzag(t.uvarint()))
	if t.bad || count != uint64(len(dst)) {
		return nil, len(dst) == 0
	}
	if count > 0 {
		dst[0], dst = number, dst[1:]
	}
	for len(dst) > 0 {
		least := T(unzigzag(t.uvarint()))
		widths := t.take(miniblocks)
		if len(widths) == 0 || blockSize == 0 || blockSize > 1<<24 || blockSize%(8*miniblocks) != 0 {
			return nil, false
		}
		size := blockSize / miniblocks
		for i := 0; i < len(widths) && len(dst) > 0; i++ {
			width, run := uint64(widths[i]), dst[:min(size, uint64(len(dst)))]
			if width > 64 || uint64(len(run))*width > 8*uint64(len(t.data)) {
				return nil, false
			}
			unpack(run, t.data, uint(width))
			t.take(min(size*width/8, uint64(len(t.data))))
			for j, difference := range run {
				number += least + difference
				run[j] = number
			}
			dst = dst[len(run):]
		}
	}
	return t.data, true
}
