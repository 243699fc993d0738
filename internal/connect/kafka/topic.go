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
)

// askTimeout bounds a question to the brokers.
const askTimeout = 10 * time.Second

// idText spells a topic's id as Kafka's tools do. Brokers before 2.8 have none.
func idText(id [16]byte) string {
	if id == [16]byte{} {
		return ""
	}
	return base64.RawURLEncoding.EncodeToString(id[:])
}

// describe returns a topic's id. It asks the brokers, and not the client's cache.
func describe(ctx context.Context, kafka *kgo.Client, topic string) (id string, err error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: &topic}}
	reply, err := request.RequestWith(ctx, kafka)
	_, hungUp := errors.AsType[*kgo.ErrFirstReadEOF](err)
	switch {
	case errors.Is(err, kerr.SaslAuthenticationFailed), errors.Is(err, kerr.UnsupportedSaslMechanism):
		return "", fmt.Errorf("the Kafka brokers refused the user, the password or the mechanism: %w", err)
	case hungUp, errors.Is(err, io.EOF):
		return "", fmt.Errorf("the Kafka brokers hung up; check TLS, and the SASL user and password: %w", err)
	case err != nil:
		return "", fmt.Errorf("cannot reach Kafka: %w", err)
	case len(reply.Topics) != 1 || reply.Topics[0].ErrorCode == kerr.UnknownTopicOrPartition.Code:
		return "", fmt.Errorf("there is no Kafka topic %q", topic)
	case reply.Topics[0].ErrorCode != 0:
		return "", fmt.Errorf("the Kafka topic %q: %w", topic, kerr.ErrorForCode(reply.Topics[0].ErrorCode))
	}
	return idText(reply.Topics[0].TopicID), nil
}

// listOffsets returns an offset for each partition, by one of kadm's List methods.
func (s *session) listOffsets(ctx context.Context, list func(*kadm.Client, context.Context, ...string) (kadm.ListedOffsets, error)) (map[int32]int64, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	listed, err := list(kadm.NewClient(s.kafka), ctx, s.Topic)
	if err == nil {
		err = listed.Error()
	}
	if err != nil {
		return nil, fmt.Errorf("list the offsets of %q: %w", s.Topic, err)
	}
	offsets := map[int32]int64{}
	for number, found := range listed[s.Topic] {
		offsets[number] = found.Offset
	}
	return offsets, nil
}
