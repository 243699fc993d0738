package input

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/memory"
)

// defaultChunkBytes is about the size of a core's own cache.
const defaultChunkBytes = 384 << 10

// chunker cuts a file into chunks.
type chunker struct {
	layout record.Layout
	r      io.Reader
	live   bool
	limit  *recordLimit

	unread   []byte // taken from r, but in no chunk yet
	spare    []byte
	atEOF    bool // r has nothing more
	offset   int64
	line     int64
	maxBytes int
	want     int // follows the length of the records
}

// next returns a chunk that is held in buffer if it fits. After the last, it returns io.EOF.
func (c *chunker) next(buffer []byte) (record.Chunk, error) {
	if decoder, ok := c.layout.(record.Decoder); ok {
		return decoder.NextChunk()
	}
	next := record.Chunk{Data: buffer[:0], Offset: c.offset, Line: c.line}
	held, size := c.unread, c.want
	for {
		var err error
		if next.Data, err = c.fill(next.Data, size); err != nil {
			return next, err
		}
		atEOF := c.atEOF && len(c.unread) == 0
		if len(next.Data) == 0 {
			if state, ok := record.Unwrap(c.layout).(record.Stateful); ok {
				return next, cmp.Or(state.End(), io.EOF)
			}
			return next, io.EOF
		}
		want := min(c.want, len(next.Data))
		breaks := record.CountLines(next.Data[:want])
		for breaks > record.MaxChunkRecords {
			want /= 2
			breaks = record.CountLines(next.Data[:want])
		}
		var n int
		if n, next.Section, err = c.layout.Cut(next, want, atEOF); err != nil {
			return next, err
		}
		if n > 0 {
			breaks += record.CountLines(next.Data[min(n, want):n]) - record.CountLines(next.Data[min(n, want):want])
			c.advance(held, next.Data, n, breaks)
			next.Data = next.Data[:n]
			return next, nil
		}
		limit := c.limit.bytes + len("\r\n")
		if len(next.Data) >= limit {
			return next, c.limit.refusal()
		}
		if len(next.Data) == size {
			// Small steps leave little over after the record.
			size = min(size+max(size/4, min(size, memory.OwnRecordBytes)), limit)
		}
		if size > memory.OwnRecordBytes && next.Scratch == nil {
			if err := c.limit.moveToRoom(&next); err != nil {
				return next, err
			}
		}
	}
}

// advance keeps what follows the first n bytes of data. held is what was unread before data was filled.
func (c *chunker) advance(held, data []byte, n, breaks int) {
	if len(data) <= len(held) {
		c.unread = held[n:]
	} else {
		c.spare = append(c.spare[:0], data[n:]...)
		c.unread = c.spare
	}
	c.offset += int64(n)
	c.line += int64(breaks)
	c.want = c.maxBytes
	if _, binary := c.layout.(int64s); !binary {
		// Aim a little under the most records, so that few chunks must be halved.
		c.want = min(max(n*(record.MaxChunkRecords*7/8)/(breaks+1), 4096), c.maxBytes)
	}
}

// fill extends data to size bytes. A live input is read only once, and only if nothing was left over.
func (c *chunker) fill(data []byte, size int) ([]byte, error) {
	before := len(data)
	data = slices.Grow(data, size-before)
	n := min(size-before, len(c.unread))
	data, c.unread = append(data, c.unread[:n]...), c.unread[n:]
	for len(data) < size && !c.atEOF && (!c.live || len(data) == before) {
		n, err := c.r.Read(data[len(data):size])
		data = data[:len(data)+n]
		if c.atEOF = errors.Is(err, io.EOF); err != nil && !c.atEOF {
			return data, err
		}
	}
	return data, nil
}
