package simulate

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/connect/retry"
	"github.com/uniques-dev/uniques/internal/engine/ops"
)

// Sink takes a batch of events whole, or fails. It may not keep the slice, and serves one goroutine.
type Sink func(ctx context.Context, events []Event) error

const (
	// patience is how long a batch is tried.
	patience       = 15 * time.Second
	usualLineBytes = 160
)

// persist lets a batch finish after an interrupt, so that it is known whether it counted.
func persist(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), patience)
}

// ToWriter writes JSON Lines.
func ToWriter(w io.Writer) Sink {
	var lines []byte
	return func(_ context.Context, events []Event) error {
		lines = AppendLines(lines[:0], events)
		_, err := w.Write(lines)
		return err
	}
}

// ToStream posts to a stream. A rejected event is a failure, since the true counts would no longer hold.
func ToStream(c ops.Operations, stream string) Sink {
	return func(ctx context.Context, events []Event) error {
		ctx, cancel := persist(ctx)
		defer cancel()
		body := AppendLines(make([]byte, 0, usualLineBytes*len(events)), events)
		reply, err := retry.Send(ctx, c, stream, api.Batch{JSON: body})
		if err == nil && len(reply.Errors) > 0 {
			return fmt.Errorf("the stream %q rejected %d events: %s", stream, reply.Rejected, reply.Errors[0].Reason)
		}
		return err
	}
}

// ToTopic produces a record for each event. Its key is the device, so a device's events stay in order.
func ToTopic(c *kgo.Client, topic string) Sink {
	return func(ctx context.Context, events []Event) error {
		ctx, cancel := persist(ctx)
		defer cancel()
		records := make([]*kgo.Record, len(events))
		for i := range events {
			line := events[i].AppendJSON(make([]byte, 0, usualLineBytes))
			records[i] = &kgo.Record{Topic: topic, Key: events[i].AppendDevice(nil), Value: line[:len(line)-1]}
		}
		// A record that is in flight ignores its context, so only closing the client ends the wait for a dead broker.
		defer context.AfterFunc(ctx, c.Close)()
		if err := c.ProduceSync(ctx, records...).FirstErr(); err != nil && ctx.Err() != nil {
			return fmt.Errorf("produce to the topic %q: the brokers did not take a batch within %v", topic, patience)
		} else if err != nil {
			return fmt.Errorf("produce to the topic %q: %w", topic, err)
		}
		return nil
	}
}
