package kafka

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// goal is where UntilEnd stops. It outlasts a session, so that joining again does not move it.
type goal struct {
	topicID string
	ends    map[int32]int64 // of the partitions that are not there yet

	seen    map[int32]int64 // their offsets at the last check
	empties map[int32]int   // the checks in a row at which the leader had nothing from that offset on
	movedAt time.Time
}

// unknownEnd stands for the end of a partition until it has a leader to ask.
const unknownEnd = math.MaxInt64

// emptiesToBelieve is how often a leader must send nothing. Once is not enough, since it does that too while remote storage is slow.
const emptiesToBelieve = 5

func (g *goal) reach(number int32, offset int64) {
	if offset >= g.ends[number] {
		delete(g.ends, number)
	}
}

func (s *session) setGoal(ctx context.Context, t topic) {
	if s.goal.ends != nil && s.goal.topicID == s.topicID {
		return
	}
	s.goal = goal{topicID: s.topicID, ends: map[int32]int64{}, seen: map[int32]int64{}, empties: map[int32]int{}, movedAt: time.Now()}
	for _, number := range t.partitions {
		s.goal.ends[number] = unknownEnd
	}
	s.lowerEnds(ctx, t)
}

// lowerEnds learns the ends that were unknown, and follows a partition that has shrunk. It returns the ends as they are now.
func (s *session) lowerEnds(ctx context.Context, t topic) map[int32]int64 {
	listed := s.listOffsets(ctx, t, newest, true)
	for number, end := range s.goal.ends {
		now, isListed := listed[number]
		if isListed {
			s.goal.ends[number] = min(end, now)
			s.goal.reach(number, 0) // an empty partition is at its end
		}
	}
	return listed
}

// checkGoal notes the partitions that have reached their ends, whichever member has them. It fails if the others are stuck.
func (s *session) checkGoal(ctx context.Context, t topic) error {
	stored, err := s.storedOffsets(ctx)
	if err != nil {
		return err
	}
	g := &s.goal
	listed, truncations := s.lowerEnds(ctx, t), s.findTruncations(ctx, t, stored)
	for _, offset := range stored {
		number := offset.Partition
		_, isAwaited := g.ends[number]
		_, isTruncated := truncations[number]
		now, isListed := listed[number]
		// Whoever has a partition that has lost records is yet to move its offset back.
		if offset.TopicID != s.topicID || !isAwaited || !isListed || isTruncated || offset.Offset > now {
			continue
		}
		before, wasSeen := g.seen[number]
		if !wasSeen || before != offset.Offset {
			g.seen[number], g.empties[number], g.movedAt = offset.Offset, 0, time.Now()
		} else if s.hasNothingLeft(ctx, t, number, offset.Offset) {
			delete(g.ends, number)
		}
		g.reach(number, offset.Offset)
	}
	// A killed member keeps its partitions for sessionTimeout, which must not count as being stuck.
	if len(g.ends) > 0 && s.RetryFor > 0 && time.Since(g.movedAt) > 2*s.RetryFor {
		return gaveUp{fmt.Errorf("the partitions %v of %q have not moved for %s, so the end was not reached; they have no leader, or a member that is stuck holds them",
			slices.Sorted(maps.Keys(g.ends)), s.Topic, 2*s.RetryFor)}
	}
	return nil
}

// hasNothingLeft reports whether no record will ever come between an offset and the partition's end. The client passes
// over aborted records and the gaps of compaction in silence, so it takes a fetch of our own to see that.
func (s *session) hasNothingLeft(ctx context.Context, t topic, number int32, offset int64) bool {
	ctx, cancel := context.WithTimeout(ctx, leaderTimeout)
	defer cancel()
	end := s.goal.ends[number]
	for offset < end {
		fetched := s.fetch(ctx, t, number, offset)
		if fetched == nil {
			return false
		}
		options := kgo.ProcessFetchPartitionOpts{KeepControlRecords: true, Offset: offset, IsolationLevel: kgo.ReadCommitted(), Topic: s.Topic, Partition: number}
		found, next := kgo.ProcessFetchPartition(options, fetched, kgo.DefaultDecompressor(), nil)
		switch {
		case found.Err != nil:
			return false
		case len(found.Records) > 0:
			return found.Records[0].Offset >= end
		case next == offset:
			s.goal.empties[number]++
			return s.goal.empties[number] >= emptiesToBelieve
		}
		offset = next
	}
	return true
}

// fetch asks a partition's leader for the committed records from an offset on. It returns nil on any failure.
func (s *session) fetch(ctx context.Context, t topic, number int32, offset int64) *kmsg.FetchResponseTopicPartition {
	asked := kmsg.NewFetchRequestTopicPartition()
	asked.Partition, asked.FetchOffset, asked.PartitionMaxBytes = number, offset, 1<<20
	request := kmsg.NewPtrFetchRequest()
	request.IsolationLevel, request.MinBytes, request.MaxWaitMillis = 1, 1, 500
	request.Topics = []kmsg.FetchRequestTopic{{Topic: s.Topic, TopicID: t.id, Partitions: []kmsg.FetchRequestTopicPartition{asked}}}
	reply, err := request.RequestWith(ctx, s.kafka.Broker(int(t.leaders[number])))
	if err != nil || len(reply.Topics) != 1 || len(reply.Topics[0].Partitions) != 1 {
		return nil
	}
	return &reply.Topics[0].Partitions[0]
}
