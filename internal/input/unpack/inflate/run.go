package inflate

import "encoding/binary"

// runInputBytes is the input that the fast loop needs before it: two loads of a word.
const runInputBytes = 16

// runPortably is the fast loop. It decodes from bit at of in, adding to out[:n],
// and returns the new at and n. It stops near the end of either slice, and before
// a symbol that is invalid or ends the block. A bad distance makes ok false.
//
// The next 64 bits of input are kept in a word, of which the first count are
// from before in[next]. A step takes at most 48, so the following entry can be
// looked up while the word is being refilled.
func runPortably(c *codes, in []byte, at int, out []byte, n int) (_, _ int, ok bool) {
	next := at / 8
	if len(in)-next < runInputBytes {
		return at, n, true
	}
	bits := binary.LittleEndian.Uint64(in[next:]) >> (at % 8)
	count := uint(56 - at%8)
	next += 7
	for len(in)-next >= 8 && len(out)-n >= stepBytes {
		e := c.symbols[bits&(1<<symbolBits-1)]
		bits |= binary.LittleEndian.Uint64(in[next:next+8]) << (count & 63)
		next += int(63-count) >> 3
		count |= 56

		if e&unusual != 0 {
			if e.isLink() {
				e = c.symbols[e.follow(bits, symbolBits)]
			}
			if e&unusual != 0 {
				break
			}
		}
		binary.LittleEndian.PutUint16(out[n:n+2], e.value())
		n += e.literals()
		count -= e.bits()
		if e&noMatch != 0 {
			bits >>= e.bits()
			continue
		}
		length := e.length() + e.extra(bits)
		bits >>= e.bits()

		e = c.distances[bits&(1<<distanceBits-1)]
		if e&unusual != 0 {
			if e.isLink() {
				e = c.distances[e.follow(bits, distanceBits)]
			}
			if e&unusual != 0 {
				return at, n, false
			}
		}
		from := n - int(e.value()) - e.extra(bits)
		bits >>= e.bits()
		count -= e.bits()
		if from < 0 {
			return at, n, false
		}

		end := n + length
		// A match that overlaps itself repeats a pattern. Each copy doubles the pattern, until it is 16 bytes long.
		for n-from < 16 && n < end {
			copy16(out, n, from)
			n += n - from
		}
		for ; n < end; n, from = n+16, from+16 {
			copy16(out, n, from)
		}
		n = end
	}
	return 8*next - int(count), n, true
}

func copy16(out []byte, to, from int) {
	source, target := out[from:from+16], out[to:to+16]
	low, high := binary.LittleEndian.Uint64(source), binary.LittleEndian.Uint64(source[8:])
	binary.LittleEndian.PutUint64(target, low)
	binary.LittleEndian.PutUint64(target[8:], high)
}
