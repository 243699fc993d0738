package unpack

import (
	"archive/zip"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"strings"

	"github.com/uniques-dev/uniques/internal/input/unpack/inflate"
)

// A zip ends with a directory of its files, which the library reads. Each file is
// compressed by itself. It is decompressed here, by the same codecs as any other.
const (
	zipMagic      = "PK\x03\x04"
	emptyZipMagic = "PK\x05\x06\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00"

	// directoryGrowth is about how much larger a directory is in memory than in the file.
	directoryGrowth = 4
)

var deflateCodec = codec{name: "zip", aheadBytes: fastAheadBytes, newReader: func(l *layer) io.Reader {
	inflater := new(inflate.Reader)
	inflater.Reset(l.packed)
	return inflater
}}

func (f *File) isZip() bool {
	if !HasMagic(f.Content, zipMagic) {
		return !f.walker.options.Binary && HasMagic(f.Content, emptyZipMagic)
	}
	// In binary data, a number that equals the magic is followed by zeros. A zip has its version there.
	head, _ := f.Content.Peek(8) // an error comes again with the next read
	return !f.walker.options.Binary || len(head) == 8 && binary.LittleEndian.Uint32(head[4:]) != 0
}

// listZip returns nil for a workbook, which is a zip but is read as one file.
func listZip(archive *File) (func() (entry, error), error) {
	section, err := archive.RandomAccess()
	if err != nil {
		return nil, err
	}
	files, err := readDirectory(section, archive.walker.options.MemoryBytes/directoryGrowth)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		if strings.EqualFold(file.Name, "xl/workbook.xml") {
			return nil, nil
		}
	}
	if err := checkArchive(files, section.Size()); err != nil {
		return nil, err
	}
	return func() (entry, error) {
		for len(files) > 0 {
			file := files[0]
			files = files[1:]
			if file.Mode().IsRegular() && !strings.HasSuffix(file.Name, `\`) {
				open := func(f *File) error { return openZipped(f, file, section) }
				return entry{name: file.Name, open: open, isIndependent: true}, nil
			}
		}
		return entry{}, io.EOF
	}, nil
}

func readDirectory(section *io.SectionReader, maxBytes int64) ([]*zip.File, error) {
	limited := &directoryReader{section: section, leftBytes: maxBytes}
	directory, err := zip.NewReader(limited, section.Size())
	limited.isDone = true
	switch {
	case limited.leftBytes < 0:
		return nil, refuse("the zip archive lists more files than the memory cap allows; raise --memory, or unpack it first")
	case err != nil && !errors.Is(err, zip.ErrInsecurePath):
		return nil, refuse("the zip archive or workbook is damaged or cut off; copy or download it again")
	}
	return directory.File, nil
}

// directoryReader bounds what the library reads, and so keeps, of a directory.
type directoryReader struct {
	section   *io.SectionReader
	leftBytes int64
	isDone    bool
}

func (d *directoryReader) ReadAt(p []byte, offset int64) (int, error) {
	if !d.isDone {
		d.leftBytes -= int64(len(p))
	}
	if d.leftBytes < 0 {
		return 0, io.ErrShortBuffer
	}
	return d.section.ReadAt(p, offset)
}

// checkArchive refuses a zip that is really a document, whose parts would be counted as lines, and one that is a bomb.
func checkArchive(files []*zip.File, size int64) error {
	left := uint64(size)
	for _, file := range files {
		switch file.Name {
		case "[Content_Types].xml":
			return refuse("this is an Office document, but not an .xlsx workbook; save the data as .xlsx or .csv")
		case "META-INF/manifest.xml":
			return refuse("this is an OpenDocument file; save the data as .xlsx or .csv")
		case "Index/Document.iwa":
			return refuse("this is a Numbers or Pages document; export the data as .xlsx or .csv")
		}
		if file.CompressedSize64 > left {
			return damaged("zip", errors.New("its files overlap, or it is one part of a split archive"))
		}
		left -= file.CompressedSize64
	}
	return nil
}

func openZipped(f *File, file *zip.File, archive *io.SectionReader) error {
	const encrypted = 1 << 0
	if file.Flags&encrypted != 0 {
		return refuse("it is encrypted; unpack the zip archive with its password first")
	}
	offset, err := file.DataOffset()
	if err != nil {
		return damaged("zip", errHeader)
	}
	f.setContent(io.NewSectionReader(archive, offset, int64(file.CompressedSize64)))
	var plain io.Reader = f.source
	if file.Method != zip.Store {
		c := zipCodec(file.Method)
		if c == nil {
			return refuse("it is packed by the zip method %d, which is not read here; unpack the archive first", file.Method)
		}
		if plain, err = f.newLayer(c); err != nil {
			return err
		}
	}
	f.setContent(&checkedReader{r: plain, leftBytes: file.UncompressedSize64, wantSum: file.CRC32})
	return nil
}

// zipCodec returns the codec with this number in the zip format, or nil.
func zipCodec(method uint16) *codec {
	return map[uint16]*codec{zip.Deflate: &deflateCodec, 12: &bzip2Codec, 93: &zstdCodec, 95: &xzCodec}[method]
}

// checkedReader holds a zipped file to the size and checksum that the directory gives.
type checkedReader struct {
	r            io.Reader
	leftBytes    uint64
	sum, wantSum uint32
}

func (c *checkedReader) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	if uint64(n) > c.leftBytes {
		return 0, damaged("zip", errors.New("a file is longer than it claims"))
	}
	c.leftBytes -= uint64(n)
	c.sum = crc32.Update(c.sum, crc32.IEEETable, p[:n])
	if errors.Is(err, io.EOF) && (c.leftBytes > 0 || c.sum != c.wantSum) {
		err = damaged("zip", errChecksum)
	}
	return n, err
}
