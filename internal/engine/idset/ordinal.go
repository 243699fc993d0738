package idset

import (
	"encoding/hex"
	"strconv"
	"strings"
)

// Ordinals lie in three ranges. None depends on the number of shards.
const (
	maxPlain        = 1<<32 - 1 // a decimal id up to here is its own ordinal
	firstPhone      = 1 << 62   // plus the number, for + and up to 15 digits
	firstDictionary = 1 << 63   // plus the place in the dictionary, for all others
)

// naturalOrdinal returns the ordinal of an id that needs no dictionary.
func naturalOrdinal(id []byte) (ordinal uint64, ok bool) {
	digits, base, limit := id, uint64(0), uint64(maxPlain)
	if len(id) > 1 && id[0] == '+' {
		digits, base, limit = id[1:], firstPhone, 1e15
	}
	if len(digits) == 0 || len(digits) > 15 || digits[0] == '0' && len(digits) > 1 {
		return 0, false
	}
	for _, c := range digits {
		if c-'0' > 9 {
			return 0, false
		}
		ordinal = ordinal*10 + uint64(c-'0')
	}
	return base + ordinal, ordinal <= limit
}

func naturalID(ordinal uint64) string {
	if ordinal >= firstPhone {
		text := [24]byte{'+'} // on the stack, so that a number takes one allocation
		return string(strconv.AppendUint(text[:1], ordinal-firstPhone, 10))
	}
	return strconv.FormatUint(ordinal, 10)
}

// The dictionary holds an id as one of these bytes, and then its text or a UUID's 16 bytes.
const packedText, packedUUID = 0, 1

func packID(id []byte) string {
	if len(id) == 36 {
		var raw [17]byte
		raw[0] = packedUUID
		digits := make([]byte, 0, 32)
		digits = append(append(append(append(append(digits, id[:8]...), id[9:13]...), id[14:18]...), id[19:23]...), id[24:]...)
		if _, err := hex.Decode(raw[1:], digits); err == nil && string(appendUUID(make([]byte, 0, 36), raw[1:])) == string(id) {
			return string(raw[:])
		}
	}
	var text strings.Builder
	text.Grow(1 + len(id))
	text.WriteByte(packedText)
	text.Write(id)
	return text.String()
}

func appendUUID(dst, raw []byte) []byte {
	for _, n := range [...]int{4, 2, 2, 2} {
		dst, raw = append(hex.AppendEncode(dst, raw[:n]), '-'), raw[n:]
	}
	return hex.AppendEncode(dst, raw)
}

func unpackID(packed []byte) (id string, ok bool) {
	if len(packed) == 17 && packed[0] == packedUUID {
		return string(appendUUID(make([]byte, 0, 36), packed[1:])), true
	}
	if len(packed) == 1 && packed[0] == packedErased {
		return "", true
	}
	if len(packed) == 0 || packed[0] != packedText {
		return "", false
	}
	return string(packed[1:]), true
}
