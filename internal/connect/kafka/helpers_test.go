package kafka

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/connect/kafka/kafkatest"
	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/engine/enginetest"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/storetest"
	"github.com/uniques-dev/uniques/internal/testkit"
)

// world is a topic, and the exact stream "s" with the dimension "page".
type world struct {
	*testing.T
	*kafkatest.Topic
	store  store.Store
	client *client.Client

	mu  sync.Mutex
	log bytes.Buffer
}

func newWorld(t *testing.T, topic *kafkatest.Topic, s store.Store) *world {
	w := &world{T: t, Topic: topic, store: s}
	w.client = w.newServer()
	w.makeStream()
	return w
}

func smallWorld(t *testing.T) *world {
	t.Parallel()
	return newWorld(t, kafkatest.NewTopic(t, 1), storetest.NewMemory(2))
}

func (w *world) newServer() *client.Client {
	return enginetest.Serve(w, engine.New(w.store, time.Now))
}

func (w *world) makeStream() {
	_, err := w.client.PutStream(w.Context(), "s", api.StreamSettings{Mode: api.ModeExact, By: []string{"page"}})
	w.must(err)
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.Write(line)
}

func (w *world) logged() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.String()
}

func (w *world) awaitLog(text string) {
	w.Helper()
	testkit.Eventually(w, "the log has "+text, func() bool { return strings.Contains(w.logged(), text) })
}

func (w *world) Name() string { return w.T.Name() }

func (w *world) consumer() *Consumer {
	options := []kgo.Opt{kgo.SeedBrokers(w.Brokers...), kgo.HeartbeatInterval(50 * time.Millisecond), kgo.FetchMaxWait(50 * time.Millisecond)}
	return &Consumer{API: w.newServer(), Stream: "s", Options: options, Topic: w.Topic.Name, Group: w.Topic.Name, Log: slog.New(slog.NewTextHandler(w, nil))}
}

func (w *world) start(c *Consumer) (stop func()) {
	ctx, cancel := context.WithCancel(w.Context())
	var running sync.WaitGroup
	running.Go(func() {
		if err := c.Run(ctx); err != nil {
			w.Error(err)
		}
	})
	stop = func() { cancel(); running.Wait() }
	w.Cleanup(stop)
	return stop
}

// drain runs a consumer to the topic's end.
func (w *world) drain(c *Consumer) Summary {
	w.Helper()
	ctx, cancel := context.WithTimeout(w.Context(), time.Minute)
	defer cancel()
	c.UntilEnd = true
	if err := c.Run(ctx); err != nil || ctx.Err() != nil {
		w.Fatalf("%v, %v\n%s", err, ctx.Err(), w.logged())
	}
	return c.Summary()
}

// produceIDs writes an event for each number.
func (w *world) produceIDs(first, last int) {
	var records []*kgo.Record
	for id := first; id <= last; id++ {
		records = append(records, kgo.StringRecord(fmt.Sprintf(`{"id":%d}`, id)))
	}
	w.Produce(records...)
}

// count returns events/uniques of the total, and then of each row.
func (w *world) count(query api.CountQuery) string {
	w.Helper()
	reply, err := w.client.Count(w.Context(), "s", query)
	w.must(err)
	text := fmt.Sprintf("%d/%d", *reply.Total.Events, reply.Total.Uniques)
	for _, row := range reply.Rows {
		text += fmt.Sprintf(" %s%s=%d/%d", row.Period, row.By["page"], *row.Events, row.Uniques)
	}
	return text
}

func (w *world) await(total string) {
	w.Helper()
	testkit.Eventually(w, "the stream has "+total, func() bool { return w.count(api.CountQuery{}) == total })
}
