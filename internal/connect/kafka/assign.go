package kafka

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/uniques-dev/uniques/api"
)

// partition is one that this member has been given.
type partition struct {
	api.TopicOffset       // as the stream has it
	committed       int64 // as Kafka has it, or -1
}

func (s *session) partitions() map[int32]*partition {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.owned)
}

// assign starts new partitions where the stream has them, whatever the group has committed.
func (s *session) assign(ctx context.Context, given map[string]map[int32]kgo.Offset) (map[string]map[int32]kgo.Offset, error) {
	numbers := slices.Sorted(maps.Keys(given[s.Topic]))
	if len(numbers) == 0 {
		return given, nil
	}
	offsets, err := s.startingOffsets(ctx, numbers)
	for errors.Is(err, api.ErrConflict) {
		offsets, err = s.startingOffsets(ctx, numbers)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err() // the group is balancing again
	} else if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, number := range numbers {
		s.putOff[number], given[s.Topic][number] = true, kgo.NewOffset().AtEnd()
	}
	for _, offset := range offsets {
		delete(s.putOff, offset.Partition)
		s.owned[offset.Partition] = &partition{TopicOffset: offset, committed: -1}
		given[s.Topic][offset.Partition] = kgo.NewOffset().At(offset.Offset).WithEpoch(*cmp.Or(offset.LeaderEpoch, new(int32(-1))))
	}
	s.Log.Info("reading", "topic", s.Topic, "group", s.Group, "partitions", slices.Sorted(maps.Keys(s.owned)))
	return given, nil
}

// startingOffsets returns an offset that both the stream and Kafka have, for each partition whose leader answers.
func (s *session) startingOffsets(ctx context.Context, numbers []int32) ([]api.TopicOffset, error) {
	// The stream comes first: whatever it has counted by then is before the ends.
	stored, err := s.storedOffsets(ctx)
	if err != nil {
		return nil, err
	}
	t, err := s.describeOwn(ctx)
	if err != nil {
		return nil, err
	}
	starts, ends := s.listOffsets(ctx, t, oldest, false), s.listOffsets(ctx, t, newest, false)
	truncations := s.findTruncations(ctx, t, stored)
	if _, err := s.describeOwn(ctx); err != nil {
		return nil, err
	}
	var offsets []api.TopicOffset
	var steps []api.TopicStep
	var lost int64
	for _, number := range numbers {
		start, hasStart := starts[number]
		end, hasEnd := ends[number]
		if !hasStart || !hasEnd {
			continue
		}
		step, gap := s.findOffset(stored, number, start, end, truncations)
		lost += gap
		offsets = append(offsets, step.To)
		if step.From != step.To.Offset {
			steps = append(steps, step)
		}
	}
	if len(steps) > 0 {
		_, err = s.send(ctx, steps, nil)
	}
	if err == nil { // or the next try finds the same gaps
		s.lost.Add(lost)
	}
	return offsets, err
}

// findOffset returns the step to where a partition goes on, given the offsets that Kafka has of it, and how many were lost.
func (s *session) findOffset(stored []api.TopicOffset, number int32, start, end int64, truncations map[int32]int64) (step api.TopicStep, lost int64) {
	step = api.TopicStep{From: -1, To: api.TopicOffset{TopicID: s.topicID, Partition: number, Offset: start}}
	stored = slices.DeleteFunc(slices.Clone(stored), func(o api.TopicOffset) bool { return o.Partition != number })
	log := s.Log.With("topic", s.Topic, "partition", number)
	switch own := slices.IndexFunc(stored, func(o api.TopicOffset) bool { return o.TopicID == s.topicID }); {
	case own >= 0:
		step.From, step.To = stored[own].Offset, stored[own]
	case len(stored) == 1 && stored[0].TopicID == "":
		// The brokers have been upgraded to a version that gives topics ids.
		step.To.Offset, step.To.Rejected = stored[0].Offset, stored[0].Rejected
	case len(stored) > 0:
		log.Error("the topic was made anew, or is another cluster's; reading it from its start, and what was unread of the old one is lost", "topic_id", s.topicID)
	}
	counted := step.To.Offset
	truncatedAt, isTruncated := truncations[number]
	switch {
	case counted > end && s.topicID == "":
		log.Error("the partition ends before what has been counted, so the topic was made anew; reading it from its start", "counted", counted, "end", end)
		step.To.Offset = start
	case isTruncated:
		log.Error("the brokers have lost records that had been counted; reading those that have taken their place", "first", truncatedAt, "last", counted-1)
		step.To.Offset = truncatedAt
	case counted > end:
		log.Error("the brokers have lost records that had been counted; going on from the partition's end", "counted", counted, "end", end)
		step.To.Offset = end
	}
	if step.To.Offset < start {
		log.Error("records are lost: retention removed them before they were read", "first", step.To.Offset, "last", start-1)
		step.To.Offset, lost = start, start-step.To.Offset
	}
	if step.To.Offset != counted {
		step.To.LeaderEpoch = nil
	}
	return step, lost
}
