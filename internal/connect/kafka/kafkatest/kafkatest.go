// Package kafkatest gives tests a Kafka topic: on the broker that
// UNIQUES_TEST_KAFKA names as HOST:PORT, or else on kfake, which speaks the protocol on loopback.
// It also starts Apache Kafka itself, for the tests that need a broker to kill.
package kafkatest

import (
	"context"
	"crypto/rand"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/uniques-dev/uniques/internal/testkit"
)

// Topic has a name of its own, and is deleted after the test.
type Topic struct {
	t          *testing.T
	Name       string
	Brokers    []string
	Partitions int32
	IsFake     bool // set by NewTopic
	Admin      *kadm.Client
	producer   *kgo.Client
}

// Fake starts kfake for the length of the test.
func Fake(t *testing.T, options ...kfake.Opt) *kfake.Cluster {
	cluster, err := kfake.NewCluster(append(options, kfake.GroupMinSessionTimeout(100*time.Millisecond))...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Close)
	return cluster
}

// NewTopic makes a topic.
func NewTopic(t *testing.T, partitions int32) *Topic {
	if address := os.Getenv("UNIQUES_TEST_KAFKA"); address != "" {
		return NewTopicOn(t, []string{address}, partitions)
	}
	topic := NewTopicOn(t, Fake(t).ListenAddrs(), partitions)
	topic.IsFake = true
	return topic
}

// NewTopicOn makes a topic on the given brokers.
func NewTopicOn(t *testing.T, brokers []string, partitions int32) *Topic {
	topic := &Topic{t: t, Name: "uniques-test-" + rand.Text(), Brokers: brokers, Partitions: partitions}
	topic.Admin = kadm.NewClient(topic.Client())
	topic.create()
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_, _ = topic.Admin.DeleteTopic(ctx, topic.Name) // the brokers may be gone
	})
	return topic
}

func (topic *Topic) create() {
	testkit.Eventually(topic.t, "the topic is made", func() bool {
		_, err := topic.Admin.CreateTopic(topic.t.Context(), topic.Partitions, -1, nil, topic.Name)
		return err == nil
	})
	testkit.Eventually(topic.t, "its partitions have leaders", func() bool {
		ends, err := kadm.NewClient(topic.Client()).ListEndOffsets(topic.t.Context(), topic.Name)
		return err == nil && ends.Error() == nil && len(ends[topic.Name]) == int(topic.Partitions)
	})
	topic.producer = topic.Client()
}

// MakeAnew deletes the topic, and makes an empty one of the same name.
func (topic *Topic) MakeAnew() {
	if _, err := topic.Admin.DeleteTopic(topic.t.Context(), topic.Name); err != nil {
		topic.t.Fatal(err)
	}
	topic.create()
}

// Client returns a client that writes each record to the partition that it names.
func (topic *Topic) Client(options ...kgo.Opt) *kgo.Client {
	c, err := kgo.NewClient(slices.Concat([]kgo.Opt{
		kgo.SeedBrokers(topic.Brokers...), kgo.DefaultProduceTopic(topic.Name), kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerLinger(0),
	}, options)...)
	if err != nil {
		topic.t.Fatal(err)
	}
	topic.t.Cleanup(c.Close)
	return c
}

// Produce writes records, and waits for them.
func (topic *Topic) Produce(records ...*kgo.Record) {
	topic.t.Helper()
	if err := topic.producer.ProduceSync(topic.t.Context(), records...).FirstErr(); err != nil {
		topic.t.Fatal(err)
	}
}
