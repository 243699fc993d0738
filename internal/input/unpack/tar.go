package unpack

import (
	"archive/tar"
	"bufio"
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"
)

// A tar is a series of blocks: for each file a header and its bytes, and at the end two of zeros.
const tarBlockBytes = 512

// isTar reports whether the content starts with a tar's header.
func (f *File) isTar() bool {
	// A live pipe is not awaited past the end of a line, which a header has only in a strange name.
	for f.walker.options.Live && f.Content.Buffered() < tarBlockBytes {
		head, err := f.Content.Peek(f.Content.Buffered())
		if err != nil || bytes.ContainsAny(head, "\r\n") {
			return false
		}
		if _, err := f.Content.Peek(len(head) + 1); err != nil {
			break
		}
	}
	head, _ := f.Content.Peek(tarBlockBytes) // an error comes again with the next read
	return isTarHeader(head)
}

// isTarHeader knows a header by its magic or, since the oldest kind has none, by its checksum.
func isTarHeader(head []byte) bool {
	const sumAt, sumBytes, magicAt = 148, 8, 257
	magic := string(head[min(len(head), magicAt):min(len(head), magicAt+8)])
	if magic == "ustar\x0000" || magic == "ustar  \x00" {
		return true
	}
	if len(head) < tarBlockBytes || bytes.IndexByte(head, 0) < 0 {
		return false
	}
	stored, err := strconv.ParseUint(string(bytes.Trim(head[sumAt:sumAt+sumBytes], " \x00")), 8, 32)
	sum := uint64(sumBytes * ' ') // the checksum's own place counts as spaces
	for i, c := range head[:tarBlockBytes] {
		if i < sumAt || i >= sumAt+sumBytes {
			sum += uint64(c)
		}
	}
	return err == nil && sum == stored
}

// tarList lists the files of a tar, and of any others that have been joined to its end.
type tarList struct {
	archive *File
	section *io.SectionReader // nil if the tar can only be read in order
	reader  *tar.Reader
}

func listTar(archive *File) func() (entry, error) {
	t := &tarList{archive: archive}
	if archive.section != nil {
		t.section = io.NewSectionReader(archive.section, 0, archive.section.Size())
	}
	t.start()
	return t.next
}

func (t *tarList) start() {
	if t.section == nil {
		t.reader = tar.NewReader(endlessReader{t.archive.Content})
		return
	}
	// Given a seeker, the library jumps over the bytes of each file.
	t.reader = tar.NewReader(struct {
		io.Reader
		io.Seeker
	}{endlessReader{t.section}, t.section})
}

func (t *tarList) next() (entry, error) {
	for {
		header, err := t.reader.Next()
		if errors.Is(err, io.EOF) {
			if err := t.skipPadding(); err != nil {
				return entry{}, t.explain(err)
			}
			t.start()
			continue
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return entry{}, t.explain(err)
		}
		switch header.Typeflag {
		case tar.TypeReg, tar.TypeCont, tar.TypeGNUSparse:
			return t.newEntry(header)
		case tar.TypeLink:
			return entry{name: header.Name, warning: "passed over, since it is only another name for " + printable(header.Linkname)}, nil
		}
	}
}

func (t *tarList) newEntry(header *tar.Header) (entry, error) {
	if t.section == nil || isSparse(header) {
		return entry{name: header.Name, open: func(f *File) error {
			f.setContent(t)
			return nil
		}}, nil
	}
	offset := t.offset()
	if header.Size > t.section.Size()-offset {
		return entry{}, cutOff("tar")
	}
	return entry{name: header.Name, isIndependent: true, open: func(f *File) error {
		f.setSection(io.NewSectionReader(t.section, offset, header.Size))
		return nil
	}}, nil
}

// isSparse reports whether a file is stored without its runs of zeros.
func isSparse(header *tar.Header) bool {
	for key := range header.PAXRecords {
		if strings.HasPrefix(key, "GNU.sparse.") {
			return true
		}
	}
	return header.Typeflag == tar.TypeGNUSparse
}

// Read reads the file that was listed last.
func (t *tarList) Read(p []byte) (int, error) {
	n, err := t.reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = t.explain(err)
	}
	return n, err
}

// skipPadding returns io.EOF if no other tar follows. Reading to the very end also tests the checksum of a compressed tar.
func (t *tarList) skipPadding() error {
	if t.section == nil {
		_, err := skipZeros(t.archive.Content)
		return err
	}
	offset := t.offset()
	zeros, err := skipZeros(bufio.NewReader(t.section))
	if err == nil {
		_, err = t.section.Seek(offset+zeros, io.SeekStart)
	}
	return err
}

func (t *tarList) offset() int64 {
	offset, _ := t.section.Seek(0, io.SeekCurrent) // a section always knows
	return offset
}

func (t *tarList) explain(err error) error {
	if errors.Is(err, tar.ErrHeader) {
		err = errHeader
	}
	return explain("tar", err, t.archive.source)
}

// endlessReader takes any end for a cut. The library would accept a tar that stops between two files.
type endlessReader struct{ r io.Reader }

func (e endlessReader) Read(p []byte) (int, error) {
	n, err := e.r.Read(p)
	if n > 0 && errors.Is(err, io.EOF) {
		return n, nil
	}
	return n, notAtEnd(err)
}
