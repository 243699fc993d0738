package kafka

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/uniques-dev/uniques/api"
)

const (
	// maxLetterBytes leaves it to the brokers to say what is too large.
	maxLetterBytes = 64 << 20
	// letterGroupBytes is about how much is sent at once. A topic's default limit on a batch is 1 MB.
	letterGroupBytes = 256 << 10
	// minPartBytes is the smallest value that is worth cutting in two.
	minPartBytes = 128
	// letterTimeout is one try at sending.
	letterTimeout = 10 * time.Second
)

// letter is a rejected message on its way to the dead letters, or a part of its value.
type letter struct {
	record   *kgo.Record
	reason   string
	from, to int
}

// reject logs messages and copies them to the dead letters. No offset may pass them unless it returns nil.
func (s *session) reject(ctx context.Context, b *batch, reasons []api.EventError, rejected map[*kgo.Record]bool) error {
	var letters []letter
	for _, reason := range reasons {
		if reason.Line < 1 || reason.Line > len(b.records) {
			return gaveUp{fmt.Errorf("the server rejected message %d of %d", reason.Line, len(b.records))}
		}
		r := b.records[reason.Line-1]
		if hasSchemaID(r.Value) && isBinary(withoutSchemaID(r.Value)) {
			reason.Reason = "a schema's id is followed by something other than JSON, such as Avro or Protobuf"
		}
		s.Log.Warn("rejected a message", "topic", r.Topic, "partition", r.Partition, "offset", r.Offset, "reason", reason.Reason)
		letters = append(letters, letter{record: r, reason: reason.Reason, to: len(r.Value)})
	}
	for rest := letters; s.DeadLetter != "" && len(rest) > 0; {
		n, size := 0, 0
		for ; n < len(rest) && size < letterGroupBytes; n++ {
			size += rest[n].bytes()
		}
		if err := s.deliver(ctx, rest[:n]); err != nil {
			return fmt.Errorf("copy rejected messages to the dead letters %q: %w", s.DeadLetter, err)
		}
		rest = rest[n:]
	}
	for _, l := range letters {
		rejected[l.record] = true
	}
	return nil
}

func isBinary(value []byte) bool {
	return !utf8.Valid(value) || slices.ContainsFunc(value, func(b byte) bool { return b < '\t' })
}

// deliver returns nil once Kafka has all the letters. What Kafka finds too large it sends again in
// halves: first the group, and then the value of a single letter.
func (s *session) deliver(ctx context.Context, letters []letter) error {
	var tooLarge []letter
	sent := len(letters)
	err := s.persist(ctx, func() (failure error) {
		byRecord := map[*kgo.Record]letter{}
		records := make([]*kgo.Record, len(letters))
		for i, l := range letters {
			records[i] = l.recordFor(s.DeadLetter)
			byRecord[records[i]] = l
		}
		letters = nil
		for _, result := range s.kafka.ProduceSync(ctx, records...) {
			if errors.Is(result.Err, kerr.MessageTooLarge) || errors.Is(result.Err, kerr.RecordListTooLarge) {
				tooLarge = append(tooLarge, byRecord[result.Record])
			} else if result.Err != nil {
				letters, failure = append(letters, byRecord[result.Record]), result.Err
			}
		}
		return failure
	})
	if err != nil || len(tooLarge) == 0 {
		return err
	}
	if len(tooLarge) == 1 {
		l := tooLarge[0]
		if len(tooLarge) < sent {
			return s.deliver(ctx, tooLarge) // it may fit by itself
		}
		if l.to-l.from < minPartBytes {
			return gaveUp{fmt.Errorf("the key and headers of partition %d, offset %d are too large for it; raise its max.message.bytes", l.record.Partition, l.record.Offset)}
		}
		middle := (l.from + l.to) / 2
		tooLarge = []letter{{l.record, l.reason, l.from, middle}, {l.record, l.reason, middle, l.to}}
	}
	if err := s.deliver(ctx, tooLarge[:len(tooLarge)/2]); err != nil {
		return err
	}
	return s.deliver(ctx, tooLarge[len(tooLarge)/2:])
}

func (l letter) bytes() int {
	const ownHeaderBytes = 200
	size := len(l.record.Key) + l.to - l.from + len(l.reason) + ownHeaderBytes
	for _, header := range l.record.Headers {
		size += len(header.Key) + len(header.Value)
	}
	return size
}

func (l letter) recordFor(topic string) *kgo.Record {
	r := l.record
	headers := [][2]string{
		{"topic", r.Topic}, {"partition", strconv.Itoa(int(r.Partition))}, {"offset", strconv.FormatInt(r.Offset, 10)},
		{"timestamp", strconv.FormatInt(r.Timestamp.UnixMilli(), 10)}, {"reason", l.reason},
	}
	if l.to-l.from < len(r.Value) {
		headers = append(headers, [2]string{"part", fmt.Sprintf("%d-%d/%d", l.from, l.to-1, len(r.Value))})
	}
	copied := &kgo.Record{Topic: topic, Key: r.Key, Value: r.Value[l.from:l.to], Headers: slices.Clip(r.Headers)}
	for _, header := range headers {
		copied.Headers = append(copied.Headers, kgo.RecordHeader{Key: "uniques-" + header[0], Value: []byte(header[1])})
	}
	return copied
}
