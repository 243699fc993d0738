package distinct

import (
	"encoding/binary"
	"math"
)

// kind is the form in which a key is held. Each id has exactly one, and no two
// ids of a kind pack to the same words, so comparing words is comparing bytes.
// Packed words are never all zero, which marks a free slot.
type kind uint8

const (
	kindShort     kind = iota // up to 15 bytes and their length
	kindUUID                  // 8-4-4-4-12 hex digits in lower case
	kindUpperUUID             // the same in upper case
	kindHex                   // 32 hex digits in lower case
	kindInt                   // an int64 other than 0, as strconv writes it; one word, given twice
	kindText                  // anything else, kept as bytes
	kindCount

	wideKinds = kindInt // those of two words come first
)

const (
	maxShortBytes = 15
	ones          = 0x0101010101010101
	zeroDigits    = '0' * ones
)

// words is a packed key. The compiler keeps a struct in registers, which it does not do with an array.
type words struct{ a, b uint64 }

const maxIntBytes = len("-9223372036854775808")

func mayBeInt(id []byte) bool {
	return len(id) > 0 && len(id) <= maxIntBytes && (id[0]-'1' < 9 || id[0] == '-')
}

// mayPack is a quick test that an id could be of another kind than kindText. It goes
// by its length and the bytes at its ends, with no branch that depends on which of those failed.
func mayPack(id []byte) bool {
	n := len(id)
	return n <= maxShortBytes || packable.lengths[min(n, 63)]&packable.ends[id[0]]&packable.ends[id[n-1]] != 0
}

// packable has bit 1 for what a long integer may have, and bit 2 for what hex digits may.
var packable = func() (p struct {
	lengths [64]uint8
	ends    [256]uint8
},
) {
	for n := range maxIntBytes + 1 {
		p.lengths[n] = 1
	}
	p.lengths[32], p.lengths[36], p.ends['-'] = 2, 2, 1
	for _, c := range []byte("0123456789") {
		p.ends[c] = 1 | 2
	}
	for _, c := range []byte("abcdefABCDEF") {
		p.ends[c] = 2
	}
	return p
}()

// packRunInGo packs the ids up to the first that is nil or of another kind, and returns how many those are.
func packRunInGo(k kind, ids [][]byte, packed []words) int {
	packed = packed[:len(ids)]
	for i, id := range ids {
		if n := len(id); k == kindShort && n > 0 && n <= maxShortBytes && cap(id) >= 16 && !mayBeInt(id) {
			masks, bytes := &shortMasks[n], id[:16]
			packed[i] = words{binary.LittleEndian.Uint64(bytes) & masks.a, binary.LittleEndian.Uint64(bytes[8:])&masks.b | uint64(n+1)<<56}
			continue
		}
		own, a, b := pack(id)
		if id == nil || own != k {
			return i
		}
		packed[i] = words{a, b}
	}
	return len(ids)
}

// shortMasks keeps the first n bytes of two words.
var shortMasks = func() (masks [maxShortBytes + 1]words) {
	for n := range masks {
		masks[n] = words{1<<(8*n) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

func pack(id []byte) (k kind, a, b uint64) {
	n := len(id)
	if n > 8 && n <= 16 && id[0]-'1' < 9 { // most numbers, without packInt's loop
		shift := 8 * uint(16-n) & 63
		high, badHigh := eightDigits(binary.LittleEndian.Uint64(id)<<shift | zeroDigits&(1<<shift-1))
		if low, badLow := eightDigits(binary.LittleEndian.Uint64(id[n-8:])); badHigh|badLow == 0 {
			return kindInt, high*1e8 + low, high*1e8 + low
		}
	} else if mayBeInt(id) {
		if value, ok := packInt(id); ok {
			return kindInt, value, value
		}
	}
	switch {
	case n <= maxShortBytes:
		a, b = packShort(id)
		return kindShort, a, b
	case n == 36 && id[8] == '-' && id[13] == '-' && id[18] == '-' && id[23] == '-':
		le := binary.LittleEndian
		w0, w1 := le.Uint64(id), le.Uint64(id[28:])
		w2, w3 := uint64(le.Uint32(id[9:]))|uint64(le.Uint32(id[14:]))<<32, uint64(le.Uint32(id[19:]))|uint64(le.Uint32(id[24:]))<<32
		if a, b, ok := packHex(w0, w1, w2, w3, lowerLetters); ok && a|b != 0 {
			return kindUUID, a, b
		}
		if a, b, ok := packHex(w0, w1, w2, w3, upperLetters); ok && a|b != 0 {
			return kindUpperUUID, a, b
		}
	case n == 32:
		le := binary.LittleEndian
		if a, b, ok := packHex(le.Uint64(id), le.Uint64(id[8:]), le.Uint64(id[16:]), le.Uint64(id[24:]), lowerLetters); ok && a|b != 0 {
			return kindHex, a, b
		}
	}
	return kindText, 0, 0
}

func packShort(id []byte) (a, b uint64) {
	n := uint(len(id))
	if n < 8 {
		return loadShort(id), uint64(n+1) << 56
	}
	// The second load overlaps the first. The shift drops what they share.
	return binary.LittleEndian.Uint64(id), binary.LittleEndian.Uint64(id[n-8:])>>(8*(16-n)) | uint64(n+1)<<56
}

// loadShort returns up to 7 bytes as a little-endian word.
func loadShort(text []byte) (word uint64) {
	if cap(text) >= 8 {
		return binary.LittleEndian.Uint64(text[:8]) & (1<<(8*uint(len(text))) - 1)
	}
	for i, c := range text {
		word |= uint64(c) << (8 * uint(i))
	}
	return word
}

func packInt(id []byte) (uint64, bool) {
	negative := id[0] == '-'
	if negative {
		id = id[1:]
		if len(id) == 0 || id[0] == '0' {
			return 0, false
		}
	}
	// The first 1 to 8 digits are padded with zeros. Whole words follow.
	head := uint(len(id)-1)%8 + 1
	var word uint64
	if len(id) >= 8 {
		word = binary.LittleEndian.Uint64(id)
	} else {
		word = loadShort(id)
	}
	value, bad := eightDigits(word<<(64-8*head) | zeroDigits>>(8*head))
	for rest := id[head:]; len(rest) >= 8; rest = rest[8:] {
		next, alsoBad := eightDigits(binary.LittleEndian.Uint64(rest))
		value, bad = value*1e8+next, bad|alsoBad
	}
	if bad != 0 || len(id) > 19 {
		return 0, false
	}
	if negative {
		return -value, value <= math.MaxInt64+1
	}
	return value, value <= math.MaxInt64
}

// eightDigits adds up neighbouring digits, then pairs, then fours. bad is not
// zero if a byte is no digit: one above 9 reaches its top bit when 0x76 is added.
func eightDigits(word uint64) (value, bad uint64) {
	word ^= zeroDigits
	bad = (word | (word + 0x76*ones)) & (0x80 * ones)
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return word * (10000<<32 + 1) >> 32, bad
}
