package keyspace

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

const (
	chunkBits  = 1 << 16
	chunkBytes = chunkBits / 8
	// directoryPage is the page that has a bit for each chunk that exists. The longest string has 2^16 chunks, so it is a chunk itself.
	directoryPage = MaxStringBytes / chunkBytes
)

func chunksIn(length int64) uint32 { return uint32((length + chunkBytes - 1) / chunkBytes) }

// chunk is 8 KiB of a string, in whichever form is smaller. As in Redis, bit 0 is the high bit of the first byte.
//
//	formSparse | the place of each bit that is 1, ascending (2 each, little-endian)
//	formDense  | the bytes; those that are left out at the end are 0
//	formDelta  | for each bit that was set: its place (2), then 0 or 1
type chunk struct {
	isDense bool
	data    []byte
}

// chunkOf returns a chunk with a copy of some bytes.
func chunkOf(plain []byte) *chunk {
	plain = trimZeros(plain)
	ones := countOnes(plain)
	if 2*ones >= len(plain) {
		return &chunk{isDense: true, data: bytes.Clone(plain)}
	}
	places := make([]byte, 0, 2*ones)
	for at := 0; at < len(plain); at += 8 {
		var padded [8]byte
		copy(padded[:], plain[at:])
		for word := bits.Reverse64(binary.BigEndian.Uint64(padded[:])); word != 0; word &= word - 1 {
			places = binary.LittleEndian.AppendUint16(places, uint16(8*at+bits.TrailingZeros64(word)))
		}
	}
	return &chunk{data: places}
}

func trimZeros(plain []byte) []byte {
	for len(plain) >= 8 && binary.LittleEndian.Uint64(plain[len(plain)-8:]) == 0 {
		plain = plain[:len(plain)-8]
	}
	return bytes.TrimRight(plain, "\x00")
}

func countOnes(plain []byte) (ones int) {
	le := binary.LittleEndian
	for ; len(plain) >= 32; plain = plain[32:] {
		ones += bits.OnesCount64(le.Uint64(plain)) + bits.OnesCount64(le.Uint64(plain[8:])) +
			bits.OnesCount64(le.Uint64(plain[16:])) + bits.OnesCount64(le.Uint64(plain[24:]))
	}
	for _, b := range plain {
		ones += bits.OnesCount8(b)
	}
	return ones
}

func (c *chunk) placeAt(i int) int { return int(binary.LittleEndian.Uint16(c.data[2*i:])) }

// onesBefore counts the ones before a place, which may be chunkBits.
func (c *chunk) onesBefore(place int) int {
	if c.isDense {
		if place/8 >= len(c.data) {
			return countOnes(c.data)
		}
		return countOnes(c.data[:place/8]) + bits.OnesCount8(c.data[place/8]>>(8-place%8))
	}
	low, high := 0, len(c.data)/2
	for low < high {
		middle := (low + high) / 2
		if c.placeAt(middle) < place {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

func (c *chunk) bit(place int) bool {
	if c.isDense {
		return place/8 < len(c.data) && c.data[place/8]&(0x80>>(place%8)) != 0
	}
	i := c.onesBefore(place)
	return 2*i < len(c.data) && c.placeAt(i) == place
}

// setBit returns what the bit was.
func (c *chunk) setBit(place int, on bool) (was bool) {
	if c.isDense {
		was = c.bit(place)
		if was != on {
			c.data = extended(c.data, place/8+1)
			c.data[place/8] ^= 0x80 >> (place % 8)
		}
		return was
	}
	at := 2 * c.onesBefore(place)
	was = at < len(c.data) && c.placeAt(at/2) == place
	switch {
	case was == on:
	case was:
		c.data = slices.Delete(c.data, at, at+2)
	case len(c.data) < chunkBytes:
		c.data = slices.Insert(c.data, at, byte(place), byte(place>>8))
	default:
		plain := new([chunkBytes]byte)
		c.orInto(plain)
		c.isDense, c.data = true, plain[:]
		c.setBit(place, on)
	}
	return was
}

// extended returns bytes with zeros added, up to a length.
func extended(data []byte, length int) []byte {
	return append(data, make([]byte, max(0, length-len(data)))...)
}

// next returns the first place from one on that has a bit, or chunkBits.
func (c *chunk) next(on bool, from int) int {
	if !c.isDense {
		i, count := c.onesBefore(from), len(c.data)/2
		if on && i < count {
			return c.placeAt(i)
		} else if on {
			return chunkBits
		}
		for ; i < count && c.placeAt(i) == from; i++ {
			from++
		}
		return from
	}
	var flip byte
	if !on {
		flip = 0xff
	}
	mask := byte(0xff) >> (from % 8)
	for at := from / 8; at < len(c.data); at++ {
		if b := (c.data[at] ^ flip) & mask; b != 0 {
			return 8*at + bits.LeadingZeros8(b)
		}
		mask = 0xff
	}
	if on {
		return chunkBits
	}
	return max(from, 8*len(c.data))
}

// bitMasks is quicker than a shift by a variable.
var bitMasks = [8]byte{0x80, 0x40, 0x20, 0x10, 8, 4, 2, 1}

func (c *chunk) orInto(plain *[chunkBytes]byte) {
	data := c.data
	if !c.isDense {
		for ; len(data) >= 8; data = data[8:] {
			four := binary.LittleEndian.Uint64(data)
			plain[uint16(four)/8] |= bitMasks[four%8]
			plain[uint16(four>>16)/8] |= bitMasks[four>>16%8]
			plain[uint16(four>>32)/8] |= bitMasks[four>>32%8]
			plain[uint16(four>>48)/8] |= bitMasks[four>>48%8]
		}
		for ; len(data) >= 2; data = data[2:] {
			place := binary.LittleEndian.Uint16(data)
			plain[place/8] |= bitMasks[place%8]
		}
		return
	}
	out := plain[:]
	for ; len(data) >= 8 && len(out) >= 8; data, out = data[8:], out[8:] {
		binary.LittleEndian.PutUint64(out, binary.LittleEndian.Uint64(out)|binary.LittleEndian.Uint64(data))
	}
	for i, b := range data {
		out[i] |= b
	}
}

// copyTo writes the bytes from an offset on over zeros, as far as those reach.
func (c *chunk) copyTo(zeros []byte, offset int) {
	if c.isDense {
		copy(zeros, c.data[min(offset, len(c.data)):])
		return
	}
	for i := c.onesBefore(8 * offset); 2*i < len(c.data) && c.placeAt(i)/8-offset < len(zeros); i++ {
		zeros[c.placeAt(i)/8-offset] |= bitMasks[c.placeAt(i)%8]
	}
}

func (c *chunk) memoryBytes() int { return cap(c.data) }

func (c *chunk) appendBase(dst []byte) []byte {
	if c.isDense {
		return append(append(dst, formDense), c.data...)
	}
	return append(append(dst, formSparse), c.data...)
}

func (c *chunk) readBase(form byte, payload []byte) bool {
	c.isDense, c.data = form == formDense, append(c.data[:0], payload...)
	return len(payload) <= chunkBytes && (form == formDense || form == formSparse && len(payload)%2 == 0)
}

func (c *chunk) applyDelta(payload []byte) bool {
	for ; len(payload) >= 3; payload = payload[3:] {
		c.setBit(int(binary.LittleEndian.Uint16(payload)), payload[2] == 1)
	}
	return len(payload) == 0
}

// setChunkBit sets a bit of a page that is a chunk, and returns what it was.
func (s *Session) setChunkBit(p *page, place int, on bool) (was bool) {
	was = p.content.(*chunk).setBit(place, on)
	if was != on {
		p.delta = append(p.delta, byte(place), byte(place>>8), 0)
		if on {
			p.delta[len(p.delta)-1] = 1
		}
		s.savePage(p)
	}
	return was
}
