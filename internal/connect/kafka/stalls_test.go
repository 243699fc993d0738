package kafka

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/connect/kafka/kafkatest"
	"github.com/uniques-dev/uniques/internal/store/storetest"
	"github.com/uniques-dev/uniques/internal/testkit"
)

func (w *world) configure(topic *kafkatest.Topic, name, value string) {
	replies, err := w.Admin.AlterTopicConfigs(w.Context(), []kadm.AlterConfig{{Name: name, Value: &value}}, topic.Name)
	w.must(err)
	w.must(replies[0].Err)
}

// checkDeadLetters sends many bad messages that do not compress, and one that no batch of the dead letters can hold.
func (w *world) checkDeadLetters() {
	dead, random := kafkatest.NewTopicOn(w.T, w.Brokers, 1), rand.NewChaCha8([32]byte{})
	w.configure(dead, "max.message.bytes", "100000")
	var records []*kgo.Record
	missing := 0
	for i := range 1000 {
		value := make([]byte, 1500)
		if i == 500 {
			value = make([]byte, 450_000)
		}
		_, _ = random.Read(value[1:]) // it never fails
		value[0] = 'x'
		records, missing = append(records, &kgo.Record{Value: value}), missing+len(value)
	}
	w.Produce(records...)
	c := w.consumer()
	c.DeadLetter = dead.Name
	if got := w.drain(c); got != (Summary{Rejected: 1000}) {
		w.Errorf("%+v", got)
	}
	ctx, cancel := context.WithTimeout(w.Context(), 10*time.Second)
	defer cancel()
	for reader := dead.Client(kgo.ConsumeTopics(dead.Name)); missing > 0 && ctx.Err() == nil; {
		reader.PollFetches(ctx).EachRecord(func(r *kgo.Record) {
			offset, _ := strconv.Atoi(string(r.Headers[2].Value))
			from := 0
			if len(r.Headers) > 5 {
				from, _ = strconv.Atoi(strings.Split(string(r.Headers[5].Value), "-")[0])
			}
			original := records[offset].Value[from:][:len(r.Value)]
			if bytes.Equal(original, r.Value) {
				missing -= len(original)
				clear(original) // so that a repeat does not count
			}
		})
	}
	if missing > 0 {
		w.Errorf("%d bytes never reached the dead letters", missing)
	}
}

func TestEveryRejectReachesTheDeadLetters(t *testing.T) { smallWorld(t).checkDeadLetters() }

func TestNoOffsetPassesARejectThatIsNotSafe(t *testing.T) {
	w := smallWorld(t)
	w.Produce(kgo.StringRecord("bad"), kgo.StringRecord(`{"id":1}`))
	c := w.consumer()
	c.DeadLetter, c.Options = w.Topic.Name+"-absent", append(c.Options, kgo.UnknownTopicRetries(0))
	if err := c.Check(t.Context()); err == nil || !strings.Contains(err.Error(), "no Kafka topic") {
		t.Errorf("the check: %v", err)
	}
	c.UntilEnd, c.RetryFor = true, time.Second
	c.Options = append(c.Options, kgo.RecordDeliveryTimeout(time.Second))
	if err := c.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "dead letters") {
		t.Errorf("%v\n%s", err, w.logged())
	}
	c = w.consumer()
	c.DeadLetter = kafkatest.NewTopicOn(t, w.Brokers, 1).Name
	if got := w.drain(c); got != (Summary{Accepted: 1, Rejected: 1}) {
		t.Errorf("%+v\n%s", got, w.logged())
	}
}

func TestAPartitionWithNoLeaderStallsNoOther(t *testing.T) {
	t.Parallel()
	cluster := kafkatest.Fake(t)
	w := newWorld(t, kafkatest.NewTopicOn(t, cluster.ListenAddrs(), 3), storetest.NewMemory(1))
	for id := range 9 {
		w.Produce(&kgo.Record{Partition: int32(id % 3), Value: fmt.Appendf(nil, `{"id":%d}`, id)})
	}
	keys := []kmsg.Key{kmsg.Metadata, kmsg.ListOffsets, kmsg.Fetch, kmsg.OffsetForLeaderEpoch}
	fault := cluster.Fault(kfake.Fault{Keys: keys, Topic: w.Topic.Name, Partitions: []int32{1}, Err: kerr.LeaderNotAvailable, Count: -1})
	stop := w.start(w.consumer())
	w.await("6/6")
	w.awaitLog("no leader")

	c := w.consumer()
	c.UntilEnd, c.RetryFor = true, time.Second
	if err := c.Run(t.Context()); err == nil || !strings.Contains(err.Error(), "1] of") {
		t.Errorf("until the end: %v", err)
	}
	fault.Remove()
	w.await("9/9")
	stop()
}

// checkTransactions ends what can be read with aborted records, whose marker comes after a transaction that stays open.
func (w *world) checkTransactions() {
	begin := func(name string, first, last int) *kgo.Client {
		producer := w.Client(kgo.TransactionalID(w.Topic.Name+name), kgo.TransactionTimeout(5*time.Minute))
		w.must(producer.BeginTransaction())
		for id := first; id <= last; id++ {
			w.must(producer.ProduceSync(w.Context(), kgo.StringRecord(fmt.Sprintf(`{"id":%d}`, id))).FirstErr())
		}
		return producer
	}
	awaitEnd := func(want int64) {
		testkit.Eventually(w, "the markers are written", func() bool {
			ends, err := w.Admin.ListCommittedOffsets(w.Context(), w.Topic.Name)
			return err == nil && ends[w.Topic.Name][0].Offset == want
		})
	}
	w.must(begin("committed", 1, 3).EndTransaction(w.Context(), kgo.TryCommit))
	awaitEnd(4)
	aborted, open := begin("aborted", 4, 5), begin("open", 6, 9)
	w.must(aborted.EndTransaction(w.Context(), kgo.TryAbort))
	awaitEnd(6)
	if got := w.drain(w.consumer()); got != (Summary{Accepted: 3}) {
		w.Errorf("%+v", got)
	}
	w.must(open.EndTransaction(w.Context(), kgo.TryCommit))
	awaitEnd(12)
	w.drain(w.consumer())
	if got := w.count(api.CountQuery{}); got != "7/7" {
		w.Error(got)
	}
}

func TestUntilEndPassesAbortedRecords(t *testing.T) { smallWorld(t).checkTransactions() }
