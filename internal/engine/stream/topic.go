package stream

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/stored"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/store"
)

// A partition's offset is its receipt: a [stored.TopicOffset] in a TagPosition frame.
// The consumer group is no part of its name, so even two groups count a record once.

const maxTopicBytes = 249 // Kafka's own limit

// topicSteps is the offsets that a request moves.
type topicSteps struct {
	topic string
	steps []api.TopicStep
}

func topicPrefix(topic string) string { return string([]byte{byte(len(topic))}) + topic }

func (t topicSteps) name(i int) string {
	to := t.steps[i].To
	return string(binary.BigEndian.AppendUint32([]byte(topicPrefix(t.topic)), uint32(to.Partition))) + to.TopicID
}

func (t topicSteps) check() error {
	if len(t.topic) > maxTopicBytes {
		return api.Invalid("a topic's name has at most %d bytes, not %d", maxTopicBytes, len(t.topic))
	}
	names := map[string]bool{}
	for i, step := range t.steps {
		if step.From < -1 || min(int64(step.To.Partition), step.To.Offset, step.To.Rejected) < 0 || len(step.To.TopicID) > maxMarkBytes || names[t.name(i)] {
			return api.Invalid("step %d: want a partition of its own, numbers from 0, and a topic_id of up to %d bytes", i+1, maxMarkBytes)
		}
		names[t.name(i)] = true
	}
	return nil
}

func decodeOffset(key store.Key, value []byte) (api.TopicOffset, error) {
	if value == nil {
		return api.TopicOffset{Offset: -1}, nil
	}
	offset, err := catalog.Decode[stored.TopicOffset](key, value, store.TagPosition)
	return api.TopicOffset(offset), err
}

// TopicOffsets returns how far the topics that have had a name have been counted, by partition.
func (v *Service) TopicOffsets(ctx context.Context, name, topic string) ([]api.TopicOffset, error) {
	s, err := v.load(ctx, name)
	if err = cmp.Or(err, topicSteps{topic: topic}.check()); err != nil {
		return nil, err
	}
	offsets, r := []api.TopicOffset{}, store.Prefixed(s.Group(topicKeys), topicPrefix(topic))
	err = store.Walk(ctx, v.store, s.home, r, func(name, value []byte) error {
		offset, err := decodeOffset(store.Key{Group: r.Group, Name: string(name)}, value)
		offsets = append(offsets, offset)
		return err
	})
	if err == nil {
		// The caller will skip what the offsets cover, so they must be stored for good.
		err = v.store.Write(ctx, s.home, &store.Write{})
	}
	return offsets, err
}

// Consume counts a topic's messages and moves its offsets, in one write. If any message cannot be counted
// whole, it does neither and names those. So the caller can put them somewhere before an offset passes them.
func (v *Service) Consume(ctx context.Context, name, topic string, steps []api.TopicStep, messages []api.Message) (reply api.MessagesReply, err error) {
	moves := topicSteps{topic, steps}
	if len(steps) == 0 {
		return reply, api.Invalid("messages need a step, or they could count twice")
	} else if err := moves.check(); err != nil {
		return reply, err
	}
	// A refusal comes before any guard, so it must not rest on old settings.
	if _, err := v.load(ctx, name); err != nil {
		return reply, err
	}
	errHeld := errors.New("some messages cannot be counted")
	r, err := v.submit(ctx, name, func(s *stream) (*request, error) {
		r := &request{stream: s, topic: moves}
		reply.Errors = []api.EventError{}
		err := v.read(ctx, r, func(reader *input.EventReader, now int64) error {
			reader.Begin(s.timeCheck(now), min(len(messages), 4096))
			for i, m := range messages {
				if err := readMessage(reader, m.JSON, cmp.Or(m.Time, now)); errors.Is(err, input.ErrTooManyEvents) {
					return err
				} else if err != nil {
					reply.Errors = append(reply.Errors, api.EventError{Line: i + 1, Reason: err.Error()})
				}
			}
			return nil
		})
		if err == nil && len(reply.Errors) > 0 {
			err = errHeld
		}
		return r, err
	})
	if errors.Is(err, errHeld) {
		v.writer(name).noteRejected(len(reply.Errors))
		return reply, nil
	} else if err != nil {
		return reply, err
	}
	reply.Accepted, reply.NoID = int64(r.events.Len), r.noID
	return reply, nil
}

// readMessage returns what is wrong with the first of a message's events that cannot be counted.
func readMessage(reader *input.EventReader, message []byte, now int64) (first error) {
	err := reader.Add(message, now, func(line int, err error) {
		if first == nil && line > 1 {
			first = fmt.Errorf("event %d: %w", line, err)
		} else if first == nil {
			first = err
		}
	})
	return cmp.Or(err, first)
}

func (c *commit) moveOffsets(t topicSteps) error {
	keys := make([]store.Key, len(t.steps))
	for i := range keys {
		keys[i] = store.Key{Group: c.s.Group(topicKeys), Name: t.name(i)}
	}
	values, err := store.ReadAll(c.ctx, c.store, c.s.home, keys...)
	if err != nil {
		return err
	}
	for i, step := range t.steps {
		if at, err := decodeOffset(keys[i], values[i]); err != nil {
			return err
		} else if at.Offset != step.From {
			return api.Errorf(api.ErrConflict, "partition %d is at offset %d, not %d; read the offsets again", step.To.Partition, at.Offset, step.From)
		}
	}
	for i, step := range t.steps {
		c.counts.Expect(keys[i], values[i])
		c.counts.Add(store.Put, keys[i], catalog.Encode(store.TagPosition, stored.TopicOffset(step.To)))
	}
	return nil
}
