package spill

import "io"

// Stream is an unbuffered queue of bytes on disk. What has been read is given
// back for other streams to use. It serves one goroutine at a time.
type Stream struct {
	file    *File
	extents []extent
	read    int64 // offset in the first extent
	written int64 // offset in the last extent
}

// NewStream returns an empty stream.
func (f *File) NewStream() *Stream { return &Stream{file: f} }

// Write appends p.
func (s *Stream) Write(p []byte) (int, error) {
	for done := 0; done < len(p); {
		var last extent
		if len(s.extents) > 0 {
			last = s.extents[len(s.extents)-1]
		}
		if last.size == 0 || s.written == last.size {
			var err error
			if last, err = s.file.allocate(min(max(2*last.size, minExtentBytes), maxExtentBytes)); err != nil {
				return done, err
			}
			s.extents, s.written = append(s.extents, last), 0
		}
		n := int(min(int64(len(p)-done), last.size-s.written))
		if _, err := s.file.file.WriteAt(p[done:done+n], last.offset+s.written); err != nil {
			return done, s.file.explain(err)
		}
		s.written += int64(n)
		done += n
	}
	return len(p), nil
}

// Read takes bytes from the front.
func (s *Stream) Read(p []byte) (int, error) {
	if len(s.extents) == 0 {
		return 0, io.EOF
	}
	first := s.extents[0]
	end := first.size
	if len(s.extents) == 1 {
		end = s.written
	}
	n := min(int64(len(p)), end-s.read)
	if _, err := s.file.file.ReadAt(p[:n], first.offset+s.read); err != nil {
		return 0, s.file.explain(err)
	}
	if s.read += n; s.read == end {
		s.file.release(first)
		s.extents, s.read = s.extents[1:], 0
	}
	return int(n), nil
}
