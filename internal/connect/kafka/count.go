package kafka

import (
	"context"
	"errors"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/uniques-dev/uniques/api"
)

// maxBatchBytes is the values of one request, unless one alone has more.
const maxBatchBytes = 4 << 20

var errWentBack = errors.New("the stream's offsets have gone back, as after a restore; reading again from there")

// count sends records to the stream. Those of a partition are in order, and follow its offset with none left out.
func (s *session) count(ctx context.Context, records []*kgo.Record) error {
	owned := s.partitions()
	for len(records) > 0 {
		n, size := 1, len(records[0].Value)
		for ; n < len(records) && size+len(records[n].Value) <= maxBatchBytes; n++ {
			size += len(records[n].Value)
		}
		if err := s.countBatch(ctx, owned, records[:n], map[*kgo.Record]bool{}); err != nil {
			return err
		}
		records = records[n:]
	}
	return nil
}

// batch is the request for some records.
type batch struct {
	steps    []api.TopicStep
	messages []api.Message
	records  []*kgo.Record // of the messages

	rejected, empty int64
}

// newBatch leaves out what has been counted, and steps over what has been rejected.
func newBatch(owned map[int32]*partition, records []*kgo.Record, rejected map[*kgo.Record]bool) *batch {
	b := &batch{messages: make([]api.Message, 0, len(records)), records: make([]*kgo.Record, 0, len(records))}
	var p *partition
	at := -1
	for _, r := range records {
		if p == nil || p.Partition != r.Partition {
			p, at = owned[r.Partition], slices.IndexFunc(b.steps, func(step api.TopicStep) bool { return step.To.Partition == r.Partition })
		}
		if p == nil || r.Offset < p.Offset {
			continue
		}
		if at < 0 {
			at, b.steps = len(b.steps), append(b.steps, api.TopicStep{From: p.Offset, To: p.TopicOffset})
		}
		to := &b.steps[at].To
		to.Offset = r.Offset + 1
		if r.LeaderEpoch >= 0 && (to.LeaderEpoch == nil || *to.LeaderEpoch != r.LeaderEpoch) {
			to.LeaderEpoch = new(r.LeaderEpoch)
		}
		switch {
		case r.Attrs.IsControl():
		case len(r.Value) == 0:
			b.empty++
		case rejected[r]:
			to.Rejected++
			b.rejected++
		default:
			// A record with no timestamp has -1 ms.
			message := api.Message{JSON: withoutSchemaID(r.Value), Time: min(max(r.Timestamp.Unix(), 0), 1<<40)}
			b.messages, b.records = append(b.messages, message), append(b.records, r)
		}
	}
	return b
}

// schemaIDBytes is the zero and four-byte id that Confluent's serializers put before a value. No JSON starts with a zero.
const schemaIDBytes = 5

func hasSchemaID(value []byte) bool { return len(value) > schemaIDBytes && value[0] == 0 }

func withoutSchemaID(value []byte) []byte {
	if hasSchemaID(value) {
		return value[schemaIDBytes:]
	}
	return value
}

func (s *session) countBatch(ctx context.Context, owned map[int32]*partition, records []*kgo.Record, rejected map[*kgo.Record]bool) error {
	for {
		b := newBatch(owned, records, rejected)
		if len(b.steps) == 0 {
			return nil
		}
		reply, err := s.send(ctx, b.steps, b.messages)
		switch {
		case errors.Is(err, api.ErrConflict):
			err = s.catchUp(ctx, owned)
		case errors.Is(err, api.ErrTooLarge) && len(b.messages) > 1:
			err = s.countBatch(ctx, owned, records[:len(records)/2], rejected)
			records = records[len(records)/2:]
		case errors.Is(err, api.ErrTooLarge) && len(b.messages) == 1:
			err = s.reject(ctx, b, []api.EventError{{Line: 1, Reason: err.Error()}}, rejected)
		case err == nil && len(reply.Errors) > 0:
			err = s.reject(ctx, b, reply.Errors, rejected)
		case err == nil:
			s.finish(owned, b, reply)
			return nil
		}
		if err != nil {
			return err
		}
	}
}

// send is safe to repeat: if only the reply was lost, the next is a conflict.
func (s *session) send(ctx context.Context, steps []api.TopicStep, messages []api.Message) (reply api.MessagesReply, err error) {
	err = s.persist(ctx, func() (err error) {
		reply, err = s.API.SendMessages(ctx, s.Stream, s.Topic, steps, messages)
		return err
	})
	return reply, err
}

func (s *session) finish(owned map[int32]*partition, b *batch, reply api.MessagesReply) {
	for _, step := range b.steps {
		owned[step.To.Partition].TopicOffset = step.To
		s.goal.reach(step.To.Partition, step.To.Offset)
	}
	s.accepted.Add(reply.Accepted)
	s.rejected.Add(b.rejected)
	s.empty.Add(b.empty)
	if reply.NoID > 0 && reply.NoID == reply.Accepted && !s.warnedOfIDs {
		s.warnedOfIDs = true
		s.Log.Warn("no event of a batch has any of the stream's ids; check their fields' names", "stream", s.Stream, "events", reply.NoID)
	}
}

// catchUp takes the offsets that somebody else has stored. The records before them are then left out.
func (s *session) catchUp(ctx context.Context, owned map[int32]*partition) error {
	offsets, err := s.storedOffsets(ctx)
	if err != nil {
		return err
	}
	found := 0
	for _, offset := range offsets {
		if p := owned[offset.Partition]; p != nil && offset.TopicID == s.topicID && offset.Offset >= p.Offset {
			p.TopicOffset, found = offset, found+1
		}
	}
	if found < len(owned) {
		return errWentBack
	}
	return nil
}
