package spill

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

// QueueBytes is the memory that a Queue holds while it is written or read.
const QueueBytes = 32 << 10

// Queue is a buffered stream of entries, each a tag byte and some data:
//
//	tag (1) | length (uvarint) | data
//
// Push everything, call Finish, then Pop. The first error is kept, and ends the
// queue. It serves one goroutine at a time.
type Queue struct {
	stream *Stream
	buffer []byte
	popped int // bytes of buffer already handed out
	err    error
}

// NewQueue returns an empty queue.
func (f *File) NewQueue() *Queue { return &Queue{stream: f.NewStream()} }

// Err returns the first failure to write or read.
func (q *Queue) Err() error { return q.err }

// Push appends an entry.
func (q *Queue) Push(tag byte, data []byte) {
	const maxHeaderBytes = 1 + binary.MaxVarintLen32
	if len(q.buffer)+maxHeaderBytes+len(data) > cap(q.buffer) {
		q.write(q.buffer)
		q.buffer = slices.Grow(q.buffer[:0], QueueBytes)
	}
	q.buffer = binary.AppendUvarint(append(q.buffer, tag), uint64(len(data)))
	if len(q.buffer)+len(data) <= cap(q.buffer) {
		q.buffer = append(q.buffer, data...)
		return
	}
	q.write(q.buffer)
	q.write(data)
	q.buffer = q.buffer[:0]
}

func (q *Queue) write(p []byte) {
	if q.err == nil {
		_, q.err = q.stream.Write(p)
	}
}

// Finish ends the writing. The queue then holds no memory until the first Pop.
func (q *Queue) Finish() error {
	q.write(q.buffer)
	q.buffer = nil
	return q.err
}

// Pop returns the next entry, whose data is valid until the next Pop.
// After the last one, or an error, ok is false.
func (q *Queue) Pop() (tag byte, data []byte, ok bool) {
	for q.err == nil {
		rest := q.buffer[q.popped:]
		need := QueueBytes
		if len(rest) >= 2 {
			if length, n := binary.Uvarint(rest[1:]); n > 0 {
				end := 1 + n + int(length)
				if end <= len(rest) {
					q.popped += end
					return rest[0], rest[1+n : end], true
				}
				need = max(need, end)
			}
		}
		if !q.refill(rest, need) {
			break
		}
	}
	return 0, nil, false
}

// refill moves rest to the front of a buffer of size bytes, and reads on.
func (q *Queue) refill(rest []byte, size int) bool {
	if cap(q.buffer) != size {
		q.buffer = make([]byte, 0, size)
	}
	q.buffer, q.popped = append(q.buffer[:0], rest...), 0
	n, err := q.stream.Read(q.buffer[len(rest):size])
	q.buffer = q.buffer[:len(rest)+n]
	switch {
	case err == nil:
		return true
	case !errors.Is(err, io.EOF):
		q.err = err
	case len(rest) > 0:
		q.err = q.stream.file.explain(io.ErrUnexpectedEOF)
	}
	q.buffer = nil
	return false
}
