package kafka

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/uniques-dev/uniques/api"
)

// askTimeout bounds a question to the brokers, and leaderTimeout one that can do without some leaders' answers.
const askTimeout, leaderTimeout = 10 * time.Second, 3 * time.Second

// topic is what the brokers say of one.
type topic struct {
	id         [16]byte
	partitions []int32
	leaders    map[int32]int32 // the broker of each partition that has a leader
}

// idText spells a topic's id as Kafka's tools do. Brokers before 2.8 have none.
func idText(id [16]byte) string {
	if id == [16]byte{} {
		return ""
	}
	return base64.RawURLEncoding.EncodeToString(id[:])
}

// describe asks the brokers, and not the client's cache.
func describe(ctx context.Context, kafka *kgo.Client, name string) (t topic, err error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: &name}}
	reply, err := request.RequestWith(ctx, kafka)
	_, hungUp := errors.AsType[*kgo.ErrFirstReadEOF](err)
	switch {
	case errors.Is(err, kerr.SaslAuthenticationFailed), errors.Is(err, kerr.UnsupportedSaslMechanism):
		return t, fmt.Errorf("the Kafka brokers refused the user, the password or the mechanism: %w", err)
	case hungUp, errors.Is(err, io.EOF):
		return t, fmt.Errorf("the Kafka brokers hung up; check TLS, and the SASL user and password: %w", err)
	case err != nil:
		return t, fmt.Errorf("cannot reach Kafka: %w", err)
	case len(reply.Topics) != 1 || reply.Topics[0].ErrorCode == kerr.UnknownTopicOrPartition.Code:
		return t, fmt.Errorf("there is no Kafka topic %q", name)
	case reply.Topics[0].ErrorCode != 0:
		return t, fmt.Errorf("the Kafka topic %q: %w", name, kerr.ErrorForCode(reply.Topics[0].ErrorCode))
	}
	t = topic{id: reply.Topics[0].TopicID, leaders: map[int32]int32{}}
	for _, p := range reply.Topics[0].Partitions {
		t.partitions = append(t.partitions, p.Partition)
		if p.Leader >= 0 && p.ErrorCode != kerr.LeaderNotAvailable.Code {
			t.leaders[p.Partition] = p.Leader
		}
	}
	return t, nil
}

// describeOwn is describe for the session's topic. It fails if that is no longer the one that the session began with.
func (s *session) describeOwn(ctx context.Context) (topic, error) {
	t, err := describe(ctx, s.kafka, s.Topic)
	if err == nil && idText(t.id) != s.topicID {
		err = errMadeAnew
	}
	return t, err
}

// The moments that listOffsets can ask for, as the protocol spells them.
const oldest, newest = -2, -1

// listOffsets returns an offset for each partition that has a leader, and whose leader answers. So one that is away holds
// up no other. The newest offset is the end of what can be read: with committed, it stops at the first open transaction.
func (s *session) listOffsets(ctx context.Context, t topic, moment int64, committed bool) map[int32]int64 {
	ctx, cancel := context.WithTimeout(ctx, leaderTimeout)
	defer cancel()
	request := kmsg.NewPtrListOffsetsRequest()
	if committed {
		request.IsolationLevel = 1
	}
	request.Topics = []kmsg.ListOffsetsRequestTopic{{Topic: s.Topic}}
	for number := range t.leaders {
		asked := kmsg.NewListOffsetsRequestTopicPartition()
		asked.Partition, asked.Timestamp = number, moment
		request.Topics[0].Partitions = append(request.Topics[0].Partitions, asked)
	}
	offsets := map[int32]int64{}
	for _, shard := range s.kafka.RequestSharded(ctx, request) {
		reply, _ := shard.Resp.(*kmsg.ListOffsetsResponse)
		if reply == nil || len(reply.Topics) == 0 {
			continue
		}
		for _, answer := range reply.Topics[0].Partitions {
			if answer.ErrorCode == 0 && answer.Offset >= 0 {
				offsets[answer.Partition] = answer.Offset
			}
		}
	}
	return offsets
}

// findTruncations returns, for each partition that has lost records which were counted, the offset from which it has other ones.
// Each new leader starts an epoch, so that is where the epoch of the last counted record now ends.
// A partition whose leader does not answer is left out. The client asks again before it reads, and ends the session on a loss.
func (s *session) findTruncations(ctx context.Context, t topic, stored []api.TopicOffset) map[int32]int64 {
	ctx, cancel := context.WithTimeout(ctx, leaderTimeout)
	defer cancel()
	var request kadm.OffsetForLeaderEpochRequest
	for _, offset := range stored {
		_, hasLeader := t.leaders[offset.Partition]
		if hasLeader && offset.TopicID == s.topicID && offset.LeaderEpoch != nil {
			request.Add(s.Topic, offset.Partition, *offset.LeaderEpoch)
		}
	}
	truncations := map[int32]int64{}
	if len(request) == 0 {
		return truncations
	}
	answers, _ := kadm.NewClient(s.kafka).OffsetForLeaderEpoch(ctx, request) // it has those that did answer
	for _, offset := range stored {
		answer, isAnswered := answers[s.Topic][offset.Partition]
		if isAnswered && offset.TopicID == s.topicID && answer.Err == nil && answer.EndOffset >= 0 && answer.EndOffset < offset.Offset {
			truncations[offset.Partition] = answer.EndOffset
		}
	}
	return truncations
}
