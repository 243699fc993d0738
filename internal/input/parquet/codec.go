package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// codec is how a chunk's pages are compressed.
type codec uint8

const (
	codecNone codec = iota
	codecSnappy
	codecGzip
	codecLZO
	codecBrotli
	codecHadoopLZ4
	codecZstd
	codecLZ4
)

var errCodec = errors.New("the Parquet file is compressed with LZO or an unknown codec; write it again with Snappy or zstd")

// decompressor keeps its state from page to page. It serves one goroutine.
type decompressor struct {
	packed []byte // room for a page as it is in the file
	gzip   gzip.Reader
	zstd   *zstd.Decoder
}

// decompress reports whether src unpacks to just as many bytes as dst has.
func (d *decompressor) decompress(c codec, dst, src []byte) bool {
	switch c {
	case codecSnappy:
		if n, err := s2.DecodedLen(src); err != nil || n != len(dst) {
			return false
		}
		_, err := s2.Decode(dst, src)
		return err == nil
	case codecGzip:
		return d.gzip.Reset(bytes.NewReader(src)) == nil && fills(dst, &d.gzip)
	case codecBrotli:
		return fills(dst, brotli.NewReader(bytes.NewReader(src)))
	case codecZstd:
		if d.zstd == nil {
			d.zstd, _ = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true)) // valid options
		}
		out, err := d.zstd.DecodeAll(src, dst[:0])
		return err == nil && len(out) == len(dst) && copy(dst, out) == len(dst)
	case codecHadoopLZ4:
		// Some writers have put bare blocks under this codec.
		return unpackHadoopLZ4(dst, src) || unpackLZ4(dst, src)
	case codecLZ4:
		return unpackLZ4(dst, src)
	}
	return len(src) == len(dst) && copy(dst, src) == len(dst)
}

// fills reads on to the end, where a stream has its checksum.
func fills(dst []byte, r io.Reader) bool {
	if _, err := io.ReadFull(r, dst); err != nil {
		return false
	}
	_, err := io.ReadFull(r, make([]byte, 1))
	return errors.Is(err, io.EOF)
}

func unpackLZ4(dst, src []byte) bool {
	n, err := lz4.UncompressBlock(src, dst)
	return err == nil && n == len(dst)
}

// unpackHadoopLZ4 reads blocks that each start with their unpacked and their packed length.
func unpackHadoopLZ4(dst, src []byte) bool {
	for len(src) >= 8 {
		unpacked, packed := int64(binary.BigEndian.Uint32(src)), int64(binary.BigEndian.Uint32(src[4:]))
		src = src[8:]
		if unpacked > int64(len(dst)) || packed > int64(len(src)) || !unpackLZ4(dst[:unpacked], src[:packed]) {
			return false
		}
		dst, src = dst[unpacked:], src[packed:]
	}
	return len(dst)+len(src) == 0
}
