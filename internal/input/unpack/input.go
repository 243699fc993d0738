package unpack

import (
	"errors"
	"io"
	"io/fs"
	"os"
)

// Input is a file or a stream to unpack.
type Input struct {
	Name   string
	Reader io.Reader // if nil, Name is a path to open
}

func listInputs(inputs []Input) func() (entry, error) {
	return func() (entry, error) {
		if len(inputs) == 0 {
			return entry{}, io.EOF
		}
		input := inputs[0]
		inputs = inputs[1:]
		// Even to open a named pipe is to wait for its writer.
		return entry{name: input.Name, open: input.open, isIndependent: input.Reader == nil && isRegular(input.Name)}, nil
	}
}

func isRegular(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func (input Input) open(f *File) error {
	source := input.Reader
	if source == nil {
		file, err := os.Open(input.Name)
		if err != nil {
			return WithoutPath(err)
		}
		source = file
		f.release = append(f.release, func() { _ = file.Close() }) // only read
	}
	section := sectionOf(source)
	if section == nil && f.walker.options.Pipe != nil {
		source = f.walker.options.Pipe(source)
	}
	counted := &countedInput{source: source, section: section, file: f}
	f.setContent(counted)
	if section != nil {
		f.section = io.NewSectionReader(counted, 0, section.Size())
	}
	return nil
}

// sectionOf returns all of r for reading at any offset, if r allows that and is still at its start.
func sectionOf(r io.Reader) *io.SectionReader {
	switch r := r.(type) {
	case *io.SectionReader:
		if isAtStart(r) {
			return r
		}
	case *os.File:
		info, err := r.Stat()
		if err == nil && info.Mode().IsRegular() && isAtStart(r) {
			return io.NewSectionReader(r, 0, info.Size())
		}
	}
	return nil
}

func isAtStart(s io.Seeker) bool {
	at, err := s.Seek(0, io.SeekCurrent)
	return err == nil && at == 0
}

// countedInput counts the bytes that are read of an input, in order or at any offset.
type countedInput struct {
	source  io.Reader
	section *io.SectionReader
	file    *File
}

func (c *countedInput) Read(p []byte) (int, error) {
	n, err := c.source.Read(p)
	c.count(n)
	return n, WithoutPath(err)
}

func (c *countedInput) ReadAt(p []byte, offset int64) (int, error) {
	n, err := c.section.ReadAt(p, offset)
	c.count(n)
	return n, WithoutPath(err)
}

func (c *countedInput) count(n int) {
	c.file.inputBytes.Add(int64(n))
	if progress := c.file.walker.options.Progress; progress != nil {
		progress(n)
	}
}

// WithoutPath returns the cause of a failure on a file, for a message that names the file itself.
func WithoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
