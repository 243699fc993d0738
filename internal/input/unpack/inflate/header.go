package inflate

import "sync"

// The types of block.
const (
	storedBlock = iota
	fixedBlock
	dynamicBlock
)

// readHeader starts a block. See RFC 1951, 3.2.3.
func (r *Reader) readHeader() error {
	in := r.in
	isLast := in.take(1) == 1
	next, ok := inCoded, true
	switch in.take(2) {
	case storedBlock:
		in.at = (in.at + 7) &^ 7
		r.storedBytes = in.take(16)
		next, ok = inStored, in.take(16) == r.storedBytes^0xffff
	case fixedBlock:
		r.codes = fixedCodes()
	case dynamicBlock:
		r.codes = &r.dynamic
		ok = r.dynamic.read(&in)
	default:
		ok = false
	}
	switch {
	case in.isPastEnd():
		return errStarved
	case !ok:
		return ErrCorrupt
	}
	r.in, r.state, r.isLast = in, next, isLast
	return nil
}

// fixedCodes returns the codes of RFC 1951, 3.2.6.
var fixedCodes = sync.OnceValue(func() *codes {
	var lengths [symbolCount + distanceCount]uint8
	for i := range lengths {
		switch {
		case i >= symbolCount:
			lengths[i] = 5
		case i < 144 || i >= 280:
			lengths[i] = 8
		case i < 256:
			lengths[i] = 9
		default:
			lengths[i] = 7
		}
	}
	fixed := new(codes)
	fixed.build(lengths[:symbolCount], lengths[symbolCount:])
	return fixed
})

func (c *codes) build(symbolLengths, distanceLengths []uint8) bool {
	return build(c.symbols[:], symbolBits, symbolLengths, symbolMeanings()) &&
		build(c.distances[:], distanceBits, distanceLengths, distanceMeanings())
}

// read takes a block's own codes from its header, and reports whether they are valid. See RFC 1951, 3.2.7.
func (c *codes) read(in *bitReader) bool {
	symbols := 257 + in.take(5)
	distances := 1 + in.take(5)
	if symbols > 286 || distances > 30 {
		return false
	}
	var lengths [symbolCount + distanceCount]uint8
	return readLengths(in, lengths[:symbols+distances]) && c.build(lengths[:symbols], lengths[symbols:symbols+distances])
}

// The lengths of a block's codes are themselves coded. Symbols 0 to 15 are a
// length, 16 repeats the last one, and 17 and 18 are runs of zeros.
const lengthCodeBits = 7

var (
	lengthOrder    = [...]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	lengthMeanings = sync.OnceValue(listLengths)
)

func listLengths() []entry {
	meanings := make([]entry, len(lengthOrder))
	extraBits := [len(lengthOrder)]entry{16: 2, 17: 3, 18: 7}
	for symbol := range meanings {
		meanings[symbol] = entry(symbol)<<16 | extraBits[symbol]
	}
	return meanings
}

func readLengths(in *bitReader, lengths []uint8) bool {
	var ownLengths [len(lengthOrder)]uint8
	for _, symbol := range lengthOrder[:4+in.take(4)] {
		ownLengths[symbol] = uint8(in.take(3))
	}
	var table [1 << lengthCodeBits]entry
	if !build(table[:], lengthCodeBits, ownLengths[:], lengthMeanings()) {
		return false
	}
	for i := 0; i < len(lengths); {
		e, extra := in.lookUp(table[:], lengthCodeBits)
		length, count := uint8(e.value()), 1
		switch {
		case e.isInvalid() || length == 16 && i == 0:
			return false
		case length == 16:
			length, count = lengths[i-1], 3+extra
		case length == 17:
			length, count = 0, 3+extra
		case length == 18:
			length, count = 0, 11+extra
		}
		if i+count > len(lengths) {
			return false
		}
		for range count {
			lengths[i] = length
			i++
		}
	}
	return true
}
