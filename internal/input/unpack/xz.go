package unpack

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"hash"
	"hash/crc32"
	"hash/crc64"
	"io"
	"slices"

	"github.com/ulikunitz/xz/lzma"
)

// An xz file is one or more streams, with zeros between them.
//
//	stream: magic (6) | flags (2) | CRC-32 (4) | blocks | index | footer (12)
//	block:  header | LZMA2 | zeros to a multiple of 4 | check of the plain bytes
//
// The library decodes the LZMA2. The rest is read here, since the library's own
// reader allocates whatever window a header asks for, takes a file that is cut off
// between blocks for a whole one, and decodes only one block at a time.
const (
	xzMagic       = "\xfd7zXZ\x00"
	xzHeaderBytes = 12
	xzFooterBytes = 12
)

// The kinds of check.
const (
	xzNoCheck = 0
	xzCRC32   = 1
	xzCRC64   = 4
	xzSHA256  = 10
)

type xzStream struct {
	layer    *layer
	inStream bool
	check    byte
	blocks   uint64 // so far in this stream
}

func newXZReader(l *layer) io.Reader {
	x := &xzStream{layer: l}
	return &partsReader{layer: l, next: x.nextPart}
}

// xzWindowBytes returns the window of the first block, if its header is within head.
func xzWindowBytes(head []byte) int64 {
	header, err := readXZBlockHeader(bufio.NewReader(bytes.NewReader(head[min(len(head), xzHeaderBytes):])))
	if err != nil {
		return 0
	}
	return header.windowBytes
}

func (x *xzStream) nextPart(loadBytes int64) (part, error) {
	packed := x.layer.packed
	for {
		if !x.inStream {
			if err := x.startStream(); err != nil {
				return part{}, err
			}
		}
		if !HasMagic(packed, "\x00") { // which starts the index
			break
		}
		if err := x.endStream(); err != nil {
			return part{}, notAtEnd(err)
		}
	}
	header, err := readXZBlockHeader(packed)
	if err != nil {
		return part{}, err
	}
	if err := x.layer.checkWindow(header.windowBytes); err != nil {
		return part{}, err
	}
	x.blocks++
	block := &xzBlock{header: header, packed: countingReader{r: packed}, sum: newXZSum(x.check)}
	if header.packedBytes < 0 || header.packedBytes > loadBytes || header.windowBytes > loadBytes {
		return part{Reader: block}, nil
	}
	loaded := make([]byte, header.packedBytes+paddingTo4(header.packedBytes)+int64(block.sumBytes()))
	if n, err := io.ReadFull(packed, loaded); err != nil {
		// The error comes again, after what stands before it.
		block.packed.r = io.MultiReader(bytes.NewReader(loaded[:n]), packed)
		return part{Reader: block}, nil //nolint:nilerr // see above
	}
	block.packed.r = bytes.NewReader(loaded)
	return part{Reader: block, isLoaded: true}, nil
}

// startStream returns io.EOF if there is no other.
func (x *xzStream) startStream() error {
	if _, err := skipZeros(x.layer.packed); err != nil {
		return err
	}
	header := make([]byte, xzHeaderBytes)
	if err := readFull(x.layer.packed, header); err != nil {
		return err
	}
	flags, ok := cutCRC32(header[len(xzMagic):])
	if !ok || !bytes.HasPrefix(header, []byte(xzMagic)) || flags[0] != 0 {
		return errHeader
	}
	x.inStream, x.check, x.blocks = true, flags[1], 0
	if !slices.Contains([]byte{xzNoCheck, xzCRC32, xzCRC64, xzSHA256}, x.check) {
		return errHeader
	}
	return nil
}

// endStream reads the index and the footer. The index proves that no block is missing.
//
//	index: 0 | number of blocks | two sizes for each | zeros to a multiple of 4 | CRC-32
func (x *xzStream) endStream() error {
	sum := crc32.NewIEEE()
	index := &countingReader{r: io.TeeReader(x.layer.packed, sum)}
	for i := range 2 + 2*x.blocks {
		number, err := binary.ReadUvarint(index)
		if err != nil {
			return err
		}
		if i == 1 && number != x.blocks {
			return errors.New("its index lists other blocks")
		}
	}
	if err := readFull(index, make([]byte, paddingTo4(index.n))); err != nil {
		return err
	}
	var end [crc32.Size + xzFooterBytes]byte
	if err := readFull(x.layer.packed, end[:]); err != nil {
		return err
	}
	if binary.LittleEndian.Uint32(end[:]) != sum.Sum32() || !bytes.HasSuffix(end[:], []byte("YZ")) {
		return errChecksum
	}
	x.inStream = false
	return nil
}

type xzBlockHeader struct {
	packedBytes, plainBytes int64 // -1 if not given, as when xz ran on one thread
	windowBytes             int64
}

// readXZBlockHeader reads: its size / 4 - 1 | flags | optional sizes | filters | zeros | CRC-32.
func readXZBlockHeader(r *bufio.Reader) (xzBlockHeader, error) {
	const hasPackedSize, hasPlainSize, lzma2Filter = 0x40, 0x80, "\x21\x01"
	h := xzBlockHeader{packedBytes: -1, plainBytes: -1}
	size, err := r.Peek(1)
	if err != nil {
		return h, notAtEnd(err)
	}
	whole := make([]byte, 4*(int(size[0])+1))
	if err := readFull(r, whole); err != nil {
		return h, err
	}
	fields, ok := cutCRC32(whole)
	if !ok || len(fields) == 0 {
		return h, errHeader
	}
	flags, fields := fields[1], fields[2:]
	if flags&hasPackedSize != 0 {
		h.packedBytes, fields = cutSize(fields)
	}
	if flags&hasPlainSize != 0 {
		h.plainBytes, fields = cutSize(fields)
	}
	if len(fields) <= len(lzma2Filter) {
		return h, errHeader
	}
	if flags&^(hasPackedSize|hasPlainSize) != 0 || !bytes.HasPrefix(fields, []byte(lzma2Filter)) {
		return h, refuse("the xz archive uses a filter that is meant for programs or sound; pipe it through xz -dc")
	}
	if h.windowBytes, err = lzma.DecodeDictCap(fields[len(lzma2Filter)]); err != nil {
		return h, errHeader
	}
	if h.plainBytes >= 0 {
		h.windowBytes = max(min(h.windowBytes, h.plainBytes), lzma.MinDictCap)
	}
	return h, nil
}

// cutSize takes a number from the start of fields. If there is none, it leaves nothing.
func cutSize(fields []byte) (size int64, rest []byte) {
	number, n := binary.Uvarint(fields)
	if n <= 0 || int64(number) < 0 {
		return 0, nil
	}
	return int64(number), fields[n:]
}

// cutCRC32 takes a checksum from the end of data, and reports whether it is right.
func cutCRC32(data []byte) (rest []byte, ok bool) {
	rest, sum := data[:len(data)-crc32.Size], data[len(data)-crc32.Size:]
	return rest, crc32.ChecksumIEEE(rest) == binary.LittleEndian.Uint32(sum)
}

func paddingTo4(n int64) int64 { return -n & 3 }

func newXZSum(check byte) hash.Hash {
	switch check {
	case xzCRC32:
		return crc32.NewIEEE()
	case xzCRC64:
		return crc64.New(crc64.MakeTable(crc64.ECMA))
	case xzSHA256:
		return sha256.New()
	}
	return nil
}

// xzBlock decodes the block after a header.
type xzBlock struct {
	header     xzBlockHeader
	packed     countingReader
	decoder    *lzma.Reader2
	sum        hash.Hash // nil with no check
	plainBytes int64
}

func (b *xzBlock) sumBytes() int {
	if b.sum == nil {
		return 0
	}
	return b.sum.Size()
}

func (b *xzBlock) Read(p []byte) (n int, err error) {
	if b.decoder == nil {
		if b.decoder, err = (lzma.Reader2Config{DictCap: int(b.header.windowBytes)}).NewReader2(&b.packed); err != nil {
			return 0, notAtEnd(err)
		}
	}
	n, err = b.decoder.Read(p)
	b.plainBytes += int64(n)
	if b.sum != nil {
		_, _ = b.sum.Write(p[:n]) // a hash never fails
	}
	if errors.Is(err, io.EOF) {
		err = b.end()
	}
	return n, err
}

// end returns io.EOF if the block is whole and sound.
func (b *xzBlock) end() error {
	if !b.decoder.EOS() {
		return io.ErrUnexpectedEOF
	}
	h := b.header
	if h.packedBytes >= 0 && h.packedBytes != b.packed.n || h.plainBytes >= 0 && h.plainBytes != b.plainBytes {
		return errHeader
	}
	want := make([]byte, paddingTo4(b.packed.n))
	if b.sum != nil {
		sum := b.sum.Sum(nil)
		if len(sum) < sha256.Size {
			slices.Reverse(sum) // a CRC is stored with its low byte first
		}
		want = append(want, sum...)
	}
	got := make([]byte, len(want))
	if err := readFull(&b.packed, got); err != nil {
		return err
	}
	if !bytes.Equal(got, want) {
		return errChecksum
	}
	return io.EOF
}

type countingReader struct {
	r io.Reader
	n int64
}

func (c *countingReader) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.n += int64(n)
	return n, err
}

func (c *countingReader) ReadByte() (byte, error) {
	var one [1]byte
	err := readFull(c, one[:])
	return one[0], err
}
