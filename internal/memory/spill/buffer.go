package spill

import "io"

// bufferBytes is how much of a Buffer stays in memory.
const bufferBytes = 1 << 20

// Buffer is an append-only array of bytes that can be read at any offset. Past
// its first mebibyte it lives on disk. It serves one goroutine at a time.
type Buffer struct {
	file    *File
	extents []extent // each holds bufferBytes
	tail    []byte
}

// NewBuffer returns an empty buffer.
func (f *File) NewBuffer() *Buffer { return &Buffer{file: f} }

// Size returns the number of bytes written.
func (b *Buffer) Size() int64 { return int64(len(b.extents))*bufferBytes + int64(len(b.tail)) }

// Write appends p.
func (b *Buffer) Write(p []byte) (int, error) {
	for done := 0; done < len(p); {
		if len(b.tail) == bufferBytes {
			e, err := b.file.allocate(bufferBytes)
			if err != nil {
				return done, err
			}
			if _, err := b.file.file.WriteAt(b.tail, e.offset); err != nil {
				return done, b.file.explain(err)
			}
			b.extents, b.tail = append(b.extents, e), b.tail[:0]
		}
		n := min(len(p)-done, bufferBytes-len(b.tail))
		b.tail = append(b.tail, p[done:done+n]...)
		done += n
	}
	return len(p), nil
}

// ReadAt implements io.ReaderAt.
func (b *Buffer) ReadAt(p []byte, offset int64) (int, error) {
	for done := 0; done < len(p); {
		at := offset + int64(done)
		if at < 0 || at >= b.Size() {
			return done, io.EOF
		}
		index, within := int(at/bufferBytes), int(at%bufferBytes)
		if index == len(b.extents) {
			done += copy(p[done:], b.tail[within:])
			continue
		}
		n := min(len(p)-done, bufferBytes-within)
		if _, err := b.file.file.ReadAt(p[done:done+n], b.extents[index].offset+int64(within)); err != nil {
			return done, b.file.explain(err)
		}
		done += n
	}
	return len(p), nil
}

// Release empties the buffer, and gives its disk and its memory back.
func (b *Buffer) Release() {
	b.Reset()
	b.tail = nil
}

// Reset empties the buffer, and gives its disk back.
func (b *Buffer) Reset() {
	for _, e := range b.extents {
		b.file.release(e)
	}
	b.extents, b.tail = nil, b.tail[:0]
}
