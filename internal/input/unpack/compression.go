// Package unpack takes the compression off an input. Package input calls it
// before it looks at the format of what is inside.
package unpack

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// bufferBytes is how far a caller can peek into what has been decompressed.
const bufferBytes = 64 << 10

type readFunc func(p []byte) (int, error)

func (f readFunc) Read(p []byte) (int, error) { return f(p) }

// HasMagic reports whether the input starts with magic, in which ? is any byte.
// It waits for another byte only while all so far agree, so a short first line
// on a pipe is not held up.
func HasMagic(r *bufio.Reader, magic string) bool {
	for n := 1; n <= len(magic); n++ {
		head, _ := r.Peek(n) // an error comes again with the next read
		if len(head) < n || magic[n-1] != '?' && head[n-1] != magic[n-1] {
			return false
		}
	}
	return true
}

// Decompress removes each layer of compression.
func Decompress(r *bufio.Reader, windowBytes int64) (_ *bufio.Reader, compressed bool, err error) {
	const maxLayers = 3
	for layer := range maxLayers + 1 {
		var inner io.Reader
		var codec string
		switch {
		case HasMagic(r, "\x1f\x8b"):
			codec = "gzip"
			inner, err = gzip.NewReader(r)
		case HasMagic(r, "\x28\xb5\x2f\xfd") || HasMagic(r, "?\x2a\x4d\x18"):
			codec = "zstd"
			inner, err = zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true),
				zstd.WithDecoderMaxWindow(uint64(windowBytes)))
		case HasMagic(r, "BZh?1AY&SY") || HasMagic(r, "BZh?\x17\x72\x45\x38"):
			codec, inner = "bzip2", bzip2.NewReader(r)
		default:
			return r, layer > 0, nil
		}
		if err != nil {
			return nil, true, explainArchive(codec, err)
		}
		r = bufio.NewReaderSize(Sticky(readFunc(func(p []byte) (int, error) {
			n, err := inner.Read(p)
			if err != nil && !errors.Is(err, io.EOF) {
				err = explainArchive(codec, err)
			}
			return n, err
		})), bufferBytes)
	}
	return nil, true, fmt.Errorf("compressed more than %d times over", maxLayers)
}

// Sticky repeats a reader's first error, which bufio's Peek would report only once.
func Sticky(r io.Reader) io.Reader {
	var failed error
	return readFunc(func(p []byte) (n int, err error) {
		if failed == nil {
			n, failed = r.Read(p)
		}
		return n, failed
	})
}

var errDamaged = errors.New("damaged")

func explainArchive(codec string, err error) error {
	switch {
	case errors.Is(err, context.Canceled):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the %s archive is cut off; copy or download it again", codec)
	case errors.Is(err, zstd.ErrWindowSizeExceeded) || errors.Is(err, zstd.ErrDecoderSizeExceeded):
		return errors.New("the zstd archive needs a larger window than the memory cap allows; raise --memory, or pipe it through zstd -dc")
	}
	return fmt.Errorf("the %s archive is %w: %w", codec, errDamaged, err)
}

// ForeignFormat names a format that we know but do not read, with the way out.
func ForeignFormat(head []byte) string {
	for magic, advice := range map[string]string{
		"\xfd7zXZ\x00":     "an xz archive; pipe it through xz -dc",
		"\x04\x22\x4d\x18": "an lz4 archive; pipe it through lz4 -dc",
		"7z\xbc\xaf\x27":   "a 7z archive; unpack it first",
		"PAR1\x15":         "a Parquet file; export it as CSV or JSON Lines",
		"SQLite format 3":  "a SQLite database; export it as CSV",
		"%PDF-":            "a PDF document; export the data as CSV",
		"\xd0\xcf\x11\xe0": "an old or password-protected workbook; save it as a plain .xlsx or .csv",
	} {
		if bytes.HasPrefix(head, []byte(magic)) {
			return advice
		}
	}
	if len(head) > 262 && string(head[257:262]) == "ustar" && head[99] == 0 {
		return "a tar archive; pipe it through tar -xO"
	}
	return ""
}

// SurelyCompressed is for binary files, whose first value may equal a magic
// number by chance. It tries whether the start really decompresses.
func SurelyCompressed(r *bufio.Reader, windowBytes int64) bool {
	if !HasMagic(r, "\x1f\x8b\x08") && !HasMagic(r, "\x28\xb5\x2f\xfd") && !HasMagic(r, "BZh?1AY&SY") {
		return false
	}
	head, _ := r.Peek(r.Size()) // an error comes again with the next read
	trial, _, err := Decompress(bufio.NewReader(bytes.NewReader(head)), windowBytes)
	if err == nil {
		_, err = io.CopyN(io.Discard, trial, 1<<20)
	}
	return !errors.Is(err, errDamaged)
}
