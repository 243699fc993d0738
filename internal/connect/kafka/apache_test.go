//go:build !race

package kafka

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/connect/kafka/kafkatest"
	"github.com/uniques-dev/uniques/internal/store/storetest"
	"github.com/uniques-dev/uniques/internal/testkit"
)

// TestApacheKafka shares one broker. The tests that leave it running come first.
func TestApacheKafka(t *testing.T) {
	broker := kafkatest.StartBroker(t)
	newApacheWorld := func(t *testing.T, partitions int32) *world {
		return newWorld(t, kafkatest.NewTopicOn(t, []string{broker.Address}, partitions), storetest.NewMemory(2))
	}
	t.Run("running", func(t *testing.T) {
		for name, check := range map[string]func(*world){
			"transactions": (*world).checkTransactions,
			"compaction":   (*world).checkCompaction,
			"made anew":    (*world).checkTopicMadeAnew,
			"dead letters": (*world).checkDeadLetters,
		} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				check(newApacheWorld(t, 1))
			})
		}
	})
	t.Run("rebalances and a restart", func(t *testing.T) {
		run, stopped, live := newApacheWorld(t, 4), newApacheWorld(t, 1), newApacheWorld(t, 1)
		cutStopped, cutLive := stopped.countRecordsToLose(broker), live.countRecordsToLose(broker)
		live.start(live.consumer())
		testkit.Eventually(t, "it reads", func() bool { return strings.Count(live.logged(), "msg=reading") == 2 })
		run.checkSeededRun(func() {
			broker.Kill()
			cutStopped()
			cutLive()
			broker.Start()
		})
		stopped.checkTruncation(func() { stopped.drain(stopped.consumer()) })
		live.checkTruncation(func() { live.await("18/18") })
	})
}

// checkCompaction writes each key three times, and deletes one.
func (w *world) checkCompaction() {
	for _, setting := range [][2]string{{"cleanup.policy", "compact"}, {"min.cleanable.dirty.ratio", "0"}, {"segment.ms", "100"}} {
		w.configure(w.Topic, setting[0], setting[1])
	}
	for round := range 3 {
		for key := range 10 {
			w.Produce(kgo.KeyStringRecord(fmt.Sprint(key), fmt.Sprintf(`{"id":%d,"page":"round%d"}`, key, round)))
		}
	}
	w.Produce(&kgo.Record{Key: []byte("0")})
	// The cleaner leaves the newest segment alone, and only a later record starts another.
	var fillers int64
	testkit.Eventually(w, "the cleaner has run", func() bool {
		time.Sleep(200 * time.Millisecond)
		w.Produce(&kgo.Record{Key: fmt.Append(nil, "filler", fillers)})
		fillers++
		reader := w.Client(kgo.ConsumeTopics(w.Topic.Name))
		defer reader.Close()
		records := reader.PollRecords(w.Context(), 1).Records()
		return len(records) == 1 && records[0].Offset == 21
	})
	if got := w.drain(w.consumer()); got != (Summary{Accepted: 9, Empty: 1 + fillers}) || w.count(api.CountQuery{By: "page"}) != "9/9 round2=9/9" {
		w.Errorf("%+v, %s", got, w.count(api.CountQuery{By: "page"}))
	}
}

// checkSeededRun gives each event an id of its own, so the uniques are the events stored, and any more events are doubles.
func (w *world) checkSeededRun(restart func()) {
	const rounds, partitions = 12, 4
	random, producer := rand.New(rand.NewPCG(17, 13)), w.Client()
	var sent int64
	var sending sync.WaitGroup
	produce := func() {
		for range 1000 + random.IntN(2000) {
			sent++
			sending.Add(1)
			producer.Produce(w.Context(), &kgo.Record{Partition: random.Int32N(partitions), Value: fmt.Appendf(nil, `{"id":%d}`, sent)}, func(_ *kgo.Record, err error) {
				defer sending.Done()
				if err != nil {
					w.Error(err)
				}
			})
		}
	}
	members := []*member{w.startMember("")}
	for round := range rounds {
		before := w.count(api.CountQuery{})
		produce()
		testkit.Eventually(w, "some are counted", func() bool { return w.count(api.CountQuery{}) != before })
		produce()
		switch {
		case round == rounds/2:
			restart() // with records on their way in and out
		case round%3 == 2:
			members[0].stop()
			members = members[1:]
		case len(members) < 3:
			joins := strings.Count(w.logged(), "msg=reading")
			members = append(members, w.startMember(""))
			testkit.Eventually(w, "the new member has a partition", func() bool { return strings.Count(w.logged(), "msg=reading") > joins })
		}
	}
	sending.Wait()
	w.drain(w.consumer())
	reply, err := w.client.Count(w.Context(), "s", api.CountQuery{})
	w.must(err)
	stored := reply.Total.Uniques
	lost, doubled := sent-stored, *reply.Total.Events-stored
	w.Logf("sent %d, stored %d, lost %d, doubled %d; partitions were handed out %d times", sent, stored, lost, doubled, strings.Count(w.logged(), "msg=reading"))
	if lost != 0 || doubled != 0 {
		w.Error(w.logged())
	}
	for _, m := range members {
		m.stop()
	}
}

// countRecordsToLose counts ten records. Its result takes the last five from a broker that is down, as a power cut would.
func (w *world) countRecordsToLose(broker *kafkatest.Broker) (cutTail func()) {
	segment := filepath.Join(broker.Data, w.Topic.Name+"-0", "00000000000000000000.log")
	w.produceIDs(1, 5)
	info, err := os.Stat(segment)
	w.must(err)
	w.produceIDs(6, 10)
	w.drain(w.consumer())
	return func() { w.must(os.Truncate(segment, info.Size())) }
}

// checkTruncation writes past the stored offset, so that only the leader epoch shows the loss.
func (w *world) checkTruncation(consume func()) {
	producer := w.Client()
	for id := 11; id <= 18; id++ {
		w.must(producer.ProduceSync(w.Context(), kgo.StringRecord(fmt.Sprintf(`{"id":%d}`, id))).FirstErr())
	}
	consume()
	if got := w.count(api.CountQuery{}); got != "18/18" || !strings.Contains(w.logged(), "first=5 last=9") {
		w.Errorf("%s\n%s", got, w.logged())
	}
}
