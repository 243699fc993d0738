package unpack

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"sync/atomic"
)

const (
	// bufferBytes is how far a caller can peek into a file's content.
	bufferBytes = 64 << 10

	// A copy for random access may take this much, and this many times the input's
	// size more. Real data packs at most some tens to one; a bomb would fill the disk.
	maxCopyBytes = 1 << 30
	maxCopyRatio = 200
)

// File is the plain content of an input, or of an entry of an archive.
type File struct {
	// Name is for messages. An entry's is the archive's name, a slash, and its own made safe to show.
	Name string
	// Content gives the bytes in order. Damage to any layer around them is an error, never an early end.
	Content *bufio.Reader

	walker  *Walker
	source  *stickyReader     // under Content
	section *io.SectionReader // the same bytes at any offset, or nil

	archive    *File         // that it is an entry of, or nil
	path       string        // from the outermost archive
	depth      int           // how many archives are around it
	inputBytes *atomic.Int64 // read so far of the input that it comes from

	layers     int   // of compression, taken off so far
	spareBytes int64 // of memory, after the windows of the layers around Content
	aheadBytes int64 // how much is worth decompressing before its turn

	background *backgroundReader // set if it is being read ahead
	isAhead    atomic.Bool       // its turn has not come

	users   atomic.Int32 // whoever must close it, and its open entries
	release []func()
}

func (w *Walker) newFile(archive *File, name, entryName string) *File {
	f := &File{Name: name, walker: w, archive: archive, spareBytes: w.options.MemoryBytes, inputBytes: new(atomic.Int64)}
	f.users.Store(1)
	if archive != nil {
		archive.users.Add(1)
		f.path, f.depth = archive.pathOf(entryName), archive.depth+1
		f.spareBytes, f.inputBytes = archive.spareBytes, archive.inputBytes
	}
	return f
}

// pathOf returns the path of an entry of this archive.
func (f *File) pathOf(entryName string) string {
	if f.path == "" {
		return cleanPath(entryName)
	}
	return f.path + "/" + cleanPath(entryName)
}

// IsEntry reports whether the file comes from an archive.
func (f *File) IsEntry() bool { return f.archive != nil }

// Size returns the length of the content, if that is known without reading it.
func (f *File) Size() (size int64, ok bool) {
	if f.section == nil {
		return 0, false
	}
	return f.section.Size(), true
}

// RandomAccess returns the content for reading at any offset, from any goroutine,
// until the file is closed. Content must only have been peeked at. What comes from
// a pipe or a decompressor is first copied to temporary space.
func (f *File) RandomAccess() (*io.SectionReader, error) {
	if f.section != nil {
		return f.section, nil
	}
	kept := f.walker.options.Temp.NewBuffer()
	f.release = append(f.release, kept.Release)
	block := make([]byte, blockBytes)
	for {
		n, err := io.CopyBuffer(kept, io.LimitReader(f.Content, maxCopyBytes/16), block)
		if err != nil {
			return nil, err
		}
		if n == 0 {
			break
		}
		if kept.Size() > maxCopyBytes+maxCopyRatio*f.inputBytes.Load() {
			return nil, fmt.Errorf("it unpacks past the limit of 1 GiB and %d times the input's size; unpack it first", maxCopyRatio)
		}
	}
	f.setSection(io.NewSectionReader(kept, 0, kept.Size()))
	return f.section, nil
}

// Close releases the file. It must be called once, from any goroutine.
func (f *File) Close() {
	if f.users.Add(-1) > 0 {
		return
	}
	if f.background != nil {
		f.background.stop()
	}
	for _, release := range f.release {
		release()
	}
	if f.archive != nil {
		f.archive.Close()
	}
}

func (f *File) setContent(r io.Reader) {
	f.source = &stickyReader{ctx: f.walker.ctx, r: r}
	f.Content, f.section = bufio.NewReaderSize(f.source, bufferBytes), nil
}

func (f *File) setSection(section *io.SectionReader) {
	f.setContent(io.NewSectionReader(section, 0, section.Size()))
	f.section = section
}

// unpack takes off every layer of compression. If an archive is under them, it returns the list of its entries.
func (f *File) unpack() (list func() (entry, error), err error) {
	for more := true; more; {
		if more, err = f.decompressOnce(); err != nil {
			return nil, err
		}
	}
	switch {
	case f.isTar():
		list = listTar(f)
	case f.isZip():
		list, err = listZip(f)
	}
	if list != nil && f.depth == maxDepth {
		return nil, fmt.Errorf("archives are nested more than %d deep; unpack the outer ones first", maxDepth)
	}
	return list, err
}

// stickyReader repeats a reader's first error, which bufio's Peek would report only once.
type stickyReader struct {
	ctx context.Context
	r   io.Reader
	err error
}

// Sticky returns a reader that repeats the first error of r, and fails once ctx has ended.
func Sticky(ctx context.Context, r io.Reader) io.Reader { return &stickyReader{ctx: ctx, r: r} }

func (s *stickyReader) Read(p []byte) (n int, _ error) {
	if s.err == nil {
		s.err = context.Cause(s.ctx)
	}
	if s.err == nil {
		n, s.err = s.r.Read(p)
	}
	return n, s.err
}
