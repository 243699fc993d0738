package input

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/uniques-dev/uniques/internal/input/record"
	"github.com/uniques-dev/uniques/internal/memory"
)

var errTooLong = errors.New("the record is longer than the limit")

// recordLimit keeps long records within the memory that is set aside for them.
// It bounds their length, and how many the workers may hold at once.
type recordLimit struct {
	bytes int
	ctx   context.Context
	rooms chan *longRoom // those that are free
}

// longRoom is the memory for one long record. It is made at its full size and used again, since growing
// would leave several times as much garbage. The system gives memory only to the part that is used.
type longRoom struct{ text, scratch []byte }

func newRecordLimit(ctx context.Context, options *Options) *recordLimit {
	total := cmp.Or(options.RecordBytes, memory.MaxRecordBytes*max(options.Threads, 1))
	l := &recordLimit{min(total, memory.MaxRecordBytes), ctx, make(chan *longRoom, max(total/memory.MaxRecordBytes, 1))}
	for range cap(l.rooms) {
		l.rooms <- new(longRoom)
	}
	return l
}

// moveToRoom waits until a room is free, and moves the chunk there.
func (l *recordLimit) moveToRoom(c *record.Chunk) error {
	select {
	case room := <-l.rooms:
		if room.text == nil {
			room.text, room.scratch = make([]byte, 0, l.bytes+len("\r\n")), make([]byte, 0, 3*l.bytes)
		}
		c.Data, c.Scratch = append(room.text, c.Data...), room.scratch
		c.Release = func() { l.rooms <- room }
		return nil
	case <-l.ctx.Done():
		return context.Cause(l.ctx)
	}
}

func (l *recordLimit) refusal() error {
	const causes = "check for an unclosed quote, the wrong --format, or JSON that needs --records"
	if l.bytes == memory.MaxRecordBytes {
		return fmt.Errorf("%w of %d MiB; %s", errTooLong, memory.MaxRecordBytes>>20, causes)
	}
	return fmt.Errorf("%w of %.1f MB under this cap; records of up to %d MiB need --memory %dMB (or %s)",
		errTooLong, float64(l.bytes)/1e6, memory.MaxRecordBytes>>20, memory.CapForRecords(memory.MaxRecordBytes)/1e6+1, causes)
}
