package scan

import "encoding/binary"

// markBreaksPortably sets bit j of masks[i] where data[64i+j] is LF. For short
// lines that is quicker than a search for each. data has 64 bytes for each mask.
func markBreaksPortably(masks []uint64, data []byte) {
	const lows = 0x7f * Ones
	for i := range masks {
		var mask uint64
		for j := range 8 {
			word := binary.LittleEndian.Uint64(data[64*i+8*j:]) ^ '\n'*Ones
			zeros := ^((word&lows + lows) | word | lows)               // the top bit of each zero byte
			mask |= (zeros >> 7 * 0x0102040810204080 >> 56) << (8 * j) // gathered into one byte
		}
		masks[i] = mask
	}
}
