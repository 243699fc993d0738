package unpack

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/pierrec/lz4/v4"
)

// maxLayers is how many times over one file may be compressed.
const maxLayers = 3

// How much of a file is decompressed before its turn, if the memory allows. A fast
// codec keeps several parsers busy by itself, so more would only take up memory.
const (
	fastAheadBytes = 16 << 20
	slowAheadBytes = 256 << 20
)

// A codec is a kind of compression.
type codec struct {
	name   string
	magics []string // how a stream may start; see [HasMagic]
	// windowBytes, if set, returns the memory that a stream with this start needs.
	windowBytes func(head []byte) int64
	aheadBytes  int64
	// newReader must not read anything yet.
	newReader func(*layer) io.Reader
}

const lz4LegacyMagic = "\x02\x21\x4c\x18"

var (
	gzipCodec = codec{name: "gzip", magics: []string{gzipMagic}, aheadBytes: fastAheadBytes, newReader: newGzipReader}
	zstdCodec = codec{
		name: "zstd", magics: []string{zstdMagic, zstdSkippableMagic},
		windowBytes: zstdWindowBytes, aheadBytes: 2 * fastAheadBytes, newReader: newZstdReader,
	}
	xzCodec = codec{
		name: "xz", magics: []string{xzMagic},
		windowBytes: xzWindowBytes, aheadBytes: slowAheadBytes, newReader: newXZReader,
	}
	bzip2Codec = codec{
		name: "bzip2", magics: []string{"BZh?1AY&SY", "BZh?\x17\x72\x45\x38"}, aheadBytes: slowAheadBytes,
		windowBytes: func([]byte) int64 { return 4 << 20 }, // four bytes for each of a block's 900,000
		newReader:   func(l *layer) io.Reader { return bzip2.NewReader(l.packed) },
	}
	lz4Codec = codec{
		name: "lz4", magics: []string{"\x04\x22\x4d\x18", lz4LegacyMagic},
		windowBytes: lz4WindowBytes, aheadBytes: fastAheadBytes,
		newReader: func(l *layer) io.Reader { return lz4.NewReader(l.packed) },
	}
	codecs = []*codec{&gzipCodec, &zstdCodec, &xzCodec, &bzip2Codec, &lz4Codec}
)

// lz4WindowBytes is the size of two blocks, one packed and one plain.
func lz4WindowBytes(head []byte) int64 {
	if bytes.HasPrefix(head, []byte(lz4LegacyMagic)) {
		return 2 * (8 << 20)
	}
	if len(head) < 6 {
		return 0
	}
	return 2 << (8 + 2*(head[5]>>4&7))
}

// A layer is one use of a codec on a file. It reads as the plain bytes.
type layer struct {
	codec  *codec
	file   *File
	packed *bufio.Reader
	source *stickyReader // under packed
	plain  io.Reader

	maxWindowBytes int64
	// isOutermost means that no layer around it has a window, so all the memory is there to share out.
	isOutermost bool
}

func (l *layer) Read(p []byte) (int, error) {
	n, err := l.plain.Read(p)
	if err != nil {
		err = explain(l.codec.name, err, l.source)
	}
	return n, err
}

// newLayer returns the file's content as a codec decompresses it, and sets aside the memory for that.
func (f *File) newLayer(c *codec) (*layer, error) {
	if f.layers == maxLayers {
		return nil, fmt.Errorf("compressed more than %d times over", maxLayers)
	}
	l := &layer{
		codec: c, file: f, packed: f.Content, source: f.source,
		maxWindowBytes: f.spareBytes, isOutermost: f.spareBytes == f.walker.options.MemoryBytes,
	}
	if c.windowBytes != nil {
		const headBytes = 64
		window := c.windowBytes(f.peek(headBytes))
		if err := l.checkWindow(window); err != nil {
			return nil, err
		}
		f.spareBytes -= window
	}
	f.layers++
	f.aheadBytes = c.aheadBytes
	l.plain = c.newReader(l)
	return l, nil
}

// peek returns up to n bytes of the start. Of a live pipe it returns only what has come.
func (f *File) peek(n int) []byte {
	if f.walker.options.Live && !f.IsEntry() {
		n = min(n, f.Content.Buffered())
	}
	head, _ := f.Content.Peek(n) // an error comes again with the next read
	return head
}

// decompressOnce takes off one layer of compression, and reports whether there was one.
func (f *File) decompressOnce() (bool, error) {
	c := findCodec(f.Content)
	if c == nil || f.walker.options.Binary && !f.startDecompresses(c) {
		return false, nil
	}
	l, err := f.newLayer(c)
	if err != nil {
		return false, err
	}
	f.setContent(l)
	return true, nil
}

func findCodec(r *bufio.Reader) *codec {
	for _, c := range codecs {
		if slices.ContainsFunc(c.magics, func(magic string) bool { return HasMagic(r, magic) }) {
			return c
		}
	}
	return nil
}

// startDecompresses tells a compressed file from binary data whose first value equals a magic number.
func (f *File) startDecompresses(c *codec) bool {
	head, _ := f.Content.Peek(bufferBytes) // an error comes again with the next read
	// What follows these starts is too free for a trial to fail.
	if bytes.HasPrefix(head, []byte(lz4LegacyMagic)) || c == &zstdCodec && !bytes.Contains(head[:min(len(head), 16)], []byte(zstdMagic)) {
		return false
	}
	alone := NewWalker(f.walker.ctx, nil, Options{MemoryBytes: f.spareBytes})
	trial := alone.newFile(nil, f.Name, "")
	trial.setContent(bytes.NewReader(head))
	l, err := trial.newLayer(c)
	if err == nil {
		_, err = io.CopyN(io.Discard, l, 1<<20)
	}
	return !errors.Is(err, errDamaged)
}

// skipZeros passes over padding, and returns its length. It returns io.EOF if nothing follows.
func skipZeros(r *bufio.Reader) (int64, error) {
	var skipped int64
	for {
		if _, err := r.Peek(1); err != nil {
			return skipped, err
		}
		buffered, _ := r.Peek(r.Buffered())
		rest := bytes.TrimLeft(buffered, "\x00")
		n, _ := r.Discard(len(buffered) - len(rest)) // they are in the buffer
		skipped += int64(n)
		if len(rest) > 0 {
			return skipped, nil
		}
	}
}
