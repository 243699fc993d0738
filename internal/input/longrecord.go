package input

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/semaphore"

	"github.com/uniques-dev/uniques/internal/memory"
)

// longRecordBytes is the most that a worker's own memory has room for.
const longRecordBytes = 512 << 10

var errTooLong = errors.New("the record is longer than the limit")

// recordLimit keeps long records within the memory that is set aside for them.
// It bounds their length, and how many the workers may hold at once.
type recordLimit struct {
	bytes int
	ctx   context.Context
	held  *semaphore.Weighted
}

func newRecordLimit(ctx context.Context, options *Options) *recordLimit {
	room := cmp.Or(options.RecordBytes, MaxRecordBytes*max(options.Threads, 1))
	return &recordLimit{min(room, MaxRecordBytes), ctx, semaphore.NewWeighted(int64(max(room/MaxRecordBytes, 1)))}
}

// reserve waits until there is room for one more long record.
func (l *recordLimit) reserve() (release func(), err error) {
	if err := l.held.Acquire(l.ctx, 1); err != nil {
		return nil, err
	}
	return func() { l.held.Release(1) }, nil
}

func (l *recordLimit) refusal() error {
	const causes = "check for an unclosed quote, the wrong --format, or JSON that needs --records"
	if l.bytes == MaxRecordBytes {
		return fmt.Errorf("%w of %d MiB; %s", errTooLong, MaxRecordBytes>>20, causes)
	}
	return fmt.Errorf("%w of %.1f MB under this cap; records of up to %d MiB need --memory %dMB (or %s)",
		errTooLong, float64(l.bytes)/1e6, MaxRecordBytes>>20, memory.CapForRecords(MaxRecordBytes)/1e6+1, causes)
}
