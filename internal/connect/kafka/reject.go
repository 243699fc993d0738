package kafka

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/uniques-dev/uniques/api"
)

// reject logs messages and copies them to the dead letters, before any offset passes them.
func (s *session) reject(ctx context.Context, b *batch, reasons []api.EventError, rejected map[*kgo.Record]bool) error {
	var sending sync.WaitGroup
	for _, reason := range reasons {
		if reason.Line < 1 || reason.Line > len(b.records) {
			return gaveUp{fmt.Errorf("the server rejected message %d of %d", reason.Line, len(b.records))}
		}
		r := b.records[reason.Line-1]
		rejected[r] = true
		log := s.Log.With("topic", r.Topic, "partition", r.Partition, "offset", r.Offset)
		log.Warn("rejected a message", "reason", reason.Reason)
		if s.DeadLetter == "" {
			continue
		}
		sending.Add(1)
		s.kafka.Produce(ctx, s.letter(r, reason.Reason), func(_ *kgo.Record, err error) {
			defer sending.Done()
			if err != nil && ctx.Err() == nil {
				log.Error("the message could not be copied to the dead letters", "error", err.Error())
			}
		})
	}
	sending.Wait()
	return ctx.Err()
}

func (s *session) letter(r *kgo.Record, reason string) *kgo.Record {
	letter := &kgo.Record{Topic: s.DeadLetter, Key: r.Key, Value: r.Value, Headers: slices.Clip(r.Headers)}
	for _, header := range [][2]string{
		{"topic", r.Topic}, {"partition", strconv.Itoa(int(r.Partition))}, {"offset", strconv.FormatInt(r.Offset, 10)},
		{"timestamp", strconv.FormatInt(r.Timestamp.UnixMilli(), 10)}, {"reason", reason},
	} {
		letter.Headers = append(letter.Headers, kgo.RecordHeader{Key: "uniques-" + header[0], Value: []byte(header[1])})
	}
	return letter
}
