// Package kafka counts the JSON events of a Kafka topic in a stream, each exactly once.
//
// The stream has an offset for each partition, which moves in the write that counts
// the records before it, and only from where the writer thought it was. A member that
// is given a partition starts at that offset. So the group only shares out the work,
// and what is committed to Kafka is only for those who watch the lag.
package kafka

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/ops"
)

// Consumer is one member of a consumer group.
type Consumer struct {
	API    ops.Operations
	Stream string

	Options      []kgo.Opt // how to reach the brokers
	Topic, Group string
	DeadLetter   string // a topic for the messages that cannot be counted, or empty

	// UntilEnd stops once the group has counted what the topic had at the start.
	UntilEnd bool
	// RetryFor is how long Kafka or the store may be away; 0 is for ever. UntilEnd waits twice that for a partition.
	RetryFor time.Duration
	Log      *slog.Logger

	accepted, rejected, empty, lost atomic.Int64
	goal                            goal
	warnedOfIDs                     bool
}

// Summary is what a consumer has done. It may leave out a write whose reply was lost.
type Summary struct {
	Accepted int64 `json:"accepted"` // events
	Rejected int64 `json:"rejected"` // messages
	Empty    int64 `json:"empty"`    // messages with no value
	Lost     int64 `json:"lost"`     // offsets that retention removed before they were read
}

// Summary returns the totals so far. It may be called at any time.
func (c *Consumer) Summary() Summary {
	return Summary{c.accepted.Load(), c.rejected.Load(), c.empty.Load(), c.lost.Load()}
}

// Check fails unless the brokers can be reached, and have the topics.
func (c *Consumer) Check(ctx context.Context) error {
	kafka, err := kgo.NewClient(slices.Concat([]kgo.Opt{kgo.RetryTimeout(2 * time.Second)}, c.Options)...)
	if err != nil {
		return err
	}
	defer kafka.Close()
	if _, err = describe(ctx, kafka, c.Topic); err == nil && c.DeadLetter != "" {
		_, err = describe(ctx, kafka, c.DeadLetter)
	}
	return err
}

// Run consumes until ctx ends, or to the end if that was asked for. It fails only on what waiting cannot mend.
func (c *Consumer) Run(ctx context.Context) error {
	c.goal = goal{}
	for trouble := (outage{Consumer: c}); ; {
		s := &session{Consumer: c, owned: map[int32]*partition{}, putOff: map[int32]bool{}}
		err := s.run(ctx)
		if ctx.Err() != nil || err == nil {
			return nil //nolint:nilerr // a stop is no failure
		}
		if s.hasWorked {
			trouble = outage{Consumer: c}
		}
		if err := trouble.wait(ctx, err); err != nil && ctx.Err() == nil {
			return err
		}
	}
}

func (c *Consumer) storedOffsets(ctx context.Context) (offsets []api.TopicOffset, err error) {
	err = c.persist(ctx, func() (err error) {
		offsets, err = c.API.TopicOffsets(ctx, c.Stream, c.Topic)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read the stream's offsets: %w", err)
	}
	return offsets, nil
}
