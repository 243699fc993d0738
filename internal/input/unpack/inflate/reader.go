// Package inflate decodes DEFLATE (RFC 1951), the compression inside gzip and
// zip. Package unpack reads the headers around it.
//
// One stream can only be inflated on one core, so this sets the speed of every
// job on a gzip file. That is why it is written here: it is several times as
// fast as the libraries. It looks up two symbols at once, copies a word at a
// time, and writes straight into the caller's buffer.
//
// A stream is a series of blocks. A block is either stored as it is, or coded
// as symbols: a literal is one byte, and a match repeats a length of bytes from
// a distance back. Bits are taken from the low end of each byte first.
package inflate

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
)

// ErrCorrupt means that the input is not DEFLATE. Input that ends early gives io.ErrUnexpectedEOF.
var ErrCorrupt = errors.New("invalid compressed data")

// errStarved means that the next step needs more input than has arrived. Nothing of it was consumed.
var errStarved = errors.New("more input is needed")

const (
	// historyBytes is the furthest that a match reaches back.
	historyBytes = 32 << 10
	// stepBytes is the room that one step needs: a literal, the longest match,
	// and what a wide copy writes past its end.
	stepBytes = 1 + 258 + 32
	// MinBufferBytes is the least size of a source's buffer. It holds any block's header.
	MinBufferBytes = 1 << 10
)

// state says what comes next in the stream.
type state int

const (
	atHeader state = iota
	inStored
	inCoded
)

// Reader inflates a stream. It takes no byte from its source past the stream's
// end, and never waits for input while it has output to give. The zero value
// needs a Reset.
type Reader struct {
	source *bufio.Reader
	in     bitReader // over what source has buffered
	err    error

	state       state
	isLast      bool // of the present block
	storedBytes int  // left in a stored block
	codes       *codes
	dynamic     codes

	// window[:end] is the latest output. The caller has not had window[start:end] yet.
	window     [2*historyBytes + stepBytes]byte
	start, end int
}

// Reset starts on a new stream.
func (r *Reader) Reset(source *bufio.Reader) {
	r.source, r.in, r.err = source, bitReader{}, nil
	r.state, r.isLast = atHeader, false
	r.start, r.end = 0, 0
}

// Read implements io.Reader. It is fastest with a buffer of some hundred KiB.
func (r *Reader) Read(p []byte) (int, error) {
	if r.start == r.end && r.err == nil {
		r.remember(r.window[:r.end])
		r.end = r.decode(r.window[:], r.end, true)
	}
	n := copy(p, r.window[r.start:r.end])
	r.start += n
	if n >= historyBytes && len(p)-n >= historyBytes && r.err == nil {
		// All that a match can reach is now in p, so the rest is decoded there.
		n = r.decode(p, n, false)
		r.remember(p[:n])
	}
	if r.start < r.end {
		return n, nil
	}
	return n, r.err
}

// remember makes the end of output, which the caller has had, the start of the window.
func (r *Reader) remember(output []byte) {
	r.end = copy(r.window[:], output[max(len(output)-historyBytes, 0):])
	r.start = r.end
}

// decode adds to out[:n] until out is nearly full or the input runs dry, and
// returns the new length. With mustAdd, it waits for input until it has added something.
func (r *Reader) decode(out []byte, n int, mustAdd bool) int {
	before := n
	for r.err == nil && len(out)-n >= stepBytes {
		switch r.state {
		case atHeader:
			r.err = r.readHeader()
		case inStored:
			n, r.err = r.copyStored(out, n)
		case inCoded:
			n, r.err = r.decodeCoded(out, n)
		}
		if errors.Is(r.err, errStarved) {
			r.err = nil
			if n > before || !mustAdd {
				break
			}
			r.err = r.refill()
		}
	}
	return n
}

// refill gives up the bytes that have been consumed, and waits for at least one new one.
func (r *Reader) refill() error {
	used := r.in.at / 8
	_, _ = r.source.Discard(used) // they are in the buffer
	_, err := r.source.Peek(len(r.in.data) - used + 1)
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	r.in.data, _ = r.source.Peek(r.source.Buffered())
	r.in.at %= 8
	return err
}

// endBlock returns io.EOF after the last block, and leaves the source at the byte that follows it.
func (r *Reader) endBlock() error {
	r.state = atHeader
	if !r.isLast {
		return nil
	}
	_, _ = r.source.Discard((r.in.at + 7) / 8) // they are in the buffer
	return io.EOF
}

func (r *Reader) copyStored(out []byte, n int) (int, error) {
	rest := r.in.data[r.in.at/8:]
	copied := copy(out[n:], rest[:min(len(rest), r.storedBytes)])
	r.in.at += 8 * copied
	r.storedBytes -= copied
	switch {
	case r.storedBytes == 0:
		return n + copied, r.endBlock()
	case copied == 0:
		return n, errStarved
	}
	return n + copied, nil
}

// decodeCoded leaves most of the work to the fast loop, and then takes one careful step.
func (r *Reader) decodeCoded(out []byte, n int) (int, error) {
	at, n, ok := run(r.codes, r.in.data, r.in.at, out, n)
	if !ok {
		return n, ErrCorrupt
	}
	r.in.at = at
	if len(out)-n < stepBytes {
		return n, nil
	}
	return r.step(out, n)
}

// step decodes one entry of the table, with every check.
func (r *Reader) step(out []byte, n int) (int, error) {
	in := r.in
	first, extra := in.lookUp(r.codes.symbols[:], symbolBits)
	length := first.length() + extra
	var second entry
	if first.isMatch() {
		second, extra = in.lookUp(r.codes.distances[:], distanceBits)
	}
	switch {
	case in.isPastEnd():
		return n, errStarved
	case first.isInvalid() || second.isInvalid():
		return n, ErrCorrupt
	}
	r.in = in
	if first.isEnd() {
		return n, r.endBlock()
	}
	binary.LittleEndian.PutUint16(out[n:], first.value())
	n += first.literals()
	if !first.isMatch() {
		return n, nil
	}
	distance := int(second.value()) + extra
	if distance > n {
		return n, ErrCorrupt
	}
	for i := n; i < n+length; i++ {
		out[i] = out[i-distance]
	}
	return n + length, nil
}

// bitReader reads bits from data, and zeros past its end. A caller works on a
// copy, and keeps that only if it has not gone past the end.
type bitReader struct {
	data []byte
	at   int // in bits
}

func (b *bitReader) isPastEnd() bool { return b.at > 8*len(b.data) }

// peek returns at least the next 56 bits.
func (b *bitReader) peek() uint64 {
	var word [8]byte
	copy(word[:], b.data[min(b.at/8, len(b.data)):])
	return binary.LittleEndian.Uint64(word[:]) >> (b.at % 8)
}

func (b *bitReader) take(count int) int {
	value := b.peek() & (1<<count - 1)
	b.at += count
	return int(value)
}

// lookUp consumes the next entry of a table, and returns it with the value of its extra bits.
func (b *bitReader) lookUp(table []entry, tableBits int) (entry, int) {
	bits := b.peek()
	e := table[bits&(1<<tableBits-1)]
	if e.isLink() {
		e = table[e.follow(bits, tableBits)]
	}
	b.at += int(e.bits())
	return e, e.extra(bits)
}
