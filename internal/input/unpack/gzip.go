package unpack

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"github.com/uniques-dev/uniques/internal/input/unpack/inflate"
)

// A gzip file is one or more members, which tape and disk tools may pad with zeros. See RFC 1952.
//
//	magic (2) | method (1) | flags (1) | 6 more | optional fields | DEFLATE | CRC-32 (4) | size (4)
const gzipMagic = "\x1f\x8b"

// The flags of the optional fields.
const (
	gzipHeaderSum = 1 << 1
	gzipExtra     = 1 << 2
	gzipName      = 1 << 3
	gzipComment   = 1 << 4
	gzipReserved  = 7 << 5
)

var errAfterGzip = errors.New("something else follows its end")

type gzipReader struct {
	packed   *bufio.Reader
	inflater inflate.Reader
	inMember bool
	sum      uint32 // of the member so far
	size     uint32 // likewise, less any multiple of 4 GiB
}

func newGzipReader(l *layer) io.Reader { return &gzipReader{packed: l.packed} }

func (g *gzipReader) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil && len(p) > 0 {
		if !g.inMember {
			if err = g.startMember(); err != nil {
				return 0, err
			}
		}
		n, err = g.inflater.Read(p)
		g.sum = crc32.Update(g.sum, crc32.IEEETable, p[:n])
		g.size += uint32(n)
		if errors.Is(err, io.EOF) {
			err = g.endMember()
		}
	}
	return n, err
}

// startMember returns io.EOF if there is no other.
func (g *gzipReader) startMember() error {
	if _, err := skipZeros(g.packed); err != nil {
		return err
	}
	if !HasMagic(g.packed, gzipMagic[:1]) {
		return errAfterGzip
	}
	var header [10]byte
	if err := readFull(g.packed, header[:]); err != nil {
		return err
	}
	const deflate = 8
	flags := header[3]
	if string(header[:2]) != gzipMagic || header[2] != deflate || flags&gzipReserved != 0 {
		return errHeader
	}
	g.inflater.Reset(g.packed)
	g.inMember, g.sum, g.size = true, 0, 0
	return notAtEnd(g.skipFields(flags))
}

func (g *gzipReader) skipFields(flags byte) error {
	var short [2]byte
	if flags&gzipExtra != 0 {
		if err := readFull(g.packed, short[:]); err != nil {
			return err
		}
		if _, err := g.packed.Discard(int(binary.LittleEndian.Uint16(short[:]))); err != nil {
			return err
		}
	}
	for _, text := range []byte{gzipName, gzipComment} {
		if flags&text == 0 {
			continue
		}
		if _, err := g.packed.ReadSlice(0); err != nil {
			return err
		}
	}
	if flags&gzipHeaderSum != 0 {
		return readFull(g.packed, short[:])
	}
	return nil
}

func (g *gzipReader) endMember() error {
	g.inMember = false
	var trailer [8]byte
	if err := readFull(g.packed, trailer[:]); err != nil {
		return err
	}
	if binary.LittleEndian.Uint32(trailer[:]) != g.sum || binary.LittleEndian.Uint32(trailer[4:]) != g.size {
		return errChecksum
	}
	return nil
}
