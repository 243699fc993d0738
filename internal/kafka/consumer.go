// Package kafka counts the JSON events of a Kafka topic in a stream, each exactly once.
//
// The stream has an offset for each partition, which moves in the write that counts
// the records before it, and only from where the writer thought it was. A member that
// is given a partition starts at that offset. So the group only shares out the work,
// and what is committed to Kafka is only for those who watch the lag.
package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/uniques-dev/uniques/client"
)

// Consumer is one member of a consumer group.
type Consumer struct {
	Client *client.Client
	Stream string

	Options      []kgo.Opt // how to reach the brokers
	Topic, Group string
	DeadLetter   string // a topic for the messages that cannot be counted, or empty

	// UntilEnd stops once the group has counted what the topic had at the start.
	UntilEnd bool
	// RetryFor is how long Kafka or the store may be away; 0 is for ever.
	RetryFor time.Duration
	Log      *slog.Logger

	accepted, rejected, empty, lost atomic.Int64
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
	for trouble := (outage{Consumer: c}); ; {
		s := &session{Consumer: c, owned: map[int32]*partition{}}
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

// persist calls the store until it gives a final answer.
func (c *Consumer) persist(ctx context.Context, try func() error) error {
	for trouble := (outage{Consumer: c}); ; {
		err := try()
		if err == nil {
			trouble.end()
			return nil
		}
		if err := trouble.wait(ctx, err); err != nil {
			return err
		}
	}
}

// outage is a run of failures.
type outage struct {
	*Consumer
	since, logged time.Time
	pause         time.Duration
}

// gaveUp is a failure that has outlasted RetryFor.
type gaveUp struct{ error }

func (g gaveUp) Unwrap() error { return g.error }

// note logs a failure now and then. It returns it if trying again is of no use.
func (o *outage) note(ctx context.Context, err error) error {
	o.since = cmp.Or(o.since, time.Now())
	switch {
	case ctx.Err() != nil, isFinal(err):
		return err
	case o.RetryFor > 0 && time.Since(o.since) > o.RetryFor:
		return gaveUp{err}
	case time.Since(o.logged) > 30*time.Second:
		o.logged = time.Now()
		o.Log.Warn("trying again", "error", err.Error())
	}
	return nil
}

// wait is note, and then a pause that grows.
func (o *outage) wait(ctx context.Context, err error) error {
	if err := o.note(ctx, err); err != nil {
		return err
	}
	o.pause = min(max(2*o.pause, 50*time.Millisecond), 2*time.Second)
	select {
	case <-ctx.Done():
		return err
	case <-time.After(o.pause):
		return nil
	}
}

func (o *outage) end() {
	if !o.since.IsZero() {
		o.Log.Info("working again", "after", time.Since(o.since).Round(time.Millisecond).String())
	}
	*o = outage{Consumer: o.Consumer}
}

var finalErrors = []error{
	kerr.SaslAuthenticationFailed, kerr.UnsupportedSaslMechanism, kerr.TopicAuthorizationFailed, kerr.GroupAuthorizationFailed,
	kerr.InvalidGroupID, kerr.InconsistentGroupProtocol, kerr.InvalidSessionTimeout,
}

func isFinal(err error) bool {
	_, hasGivenUp := errors.AsType[gaveUp](err)
	status := client.StatusOf(err)
	return hasGivenUp || status/100 == 4 && status != http.StatusRequestTimeout && status != http.StatusTooManyRequests ||
		slices.ContainsFunc(finalErrors, func(final error) bool { return errors.Is(err, final) })
}

func (c *Consumer) storedOffsets(ctx context.Context) (offsets []client.TopicOffset, err error) {
	err = c.persist(ctx, func() (err error) {
		offsets, err = c.Client.TopicOffsets(ctx, c.Stream, c.Topic)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read the stream's offsets: %w", err)
	}
	return offsets, nil
}
