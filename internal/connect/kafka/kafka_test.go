package kafka

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kversion"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/connect/kafka/kafkatest"
	"github.com/uniques-dev/uniques/internal/store/storetest"
	"github.com/uniques-dev/uniques/internal/testkit"
)

func TestMessages(t *testing.T) {
	w := smallWorld(t)
	dead, stamp := kafkatest.NewTopicOn(t, w.Brokers, 1), time.Now().UTC().Add(-48*time.Hour)
	messages := []struct{ value, reason string }{
		{`{"id":1,"page":"stamped"}`, ""},
		{`not JSON`, "JSON"},
		{"{\n \"id\": 2,\n \"time\": \"2020-02-03T04:05:06Z\"\n}\n", ""},
		{`{"id":3`, "JSON"},
		{`[{"id":4},{"id":5}]`, ""},
		{`[{"id":6},{"id":7}`, "not closed"},
		{"{\"id\":8}\r\n{\"id\":9}", ""},
		{"{\"id\":10}\n{\"id\":11,\"time\":\"soon\"}", "event 2"},
		{"\x00\x00\x00\x00\x07" + `{"id":12}`, ""},
		{"\x00\x00\x00\x00\x07" + `[{"id":14},{"id":15}]`, ""},
		{"\x00\x00\x00\x00\x07" + "\n {\"id\":16}", ""},
		{"\x00\x00\x00\x00\x07\x02\xff", "Avro"},
		{`42`, "bare value"},
		{strings.Repeat("{}\n", 1000), "413"},
		{"", ""},
		{`{"id":13}`, ""},
	}
	rejected := 0
	for _, m := range messages {
		r := &kgo.Record{Key: []byte("k"), Timestamp: stamp, Headers: []kgo.RecordHeader{{Key: "own"}}}
		if m.value != "" {
			r.Value = []byte(m.value)
		}
		if m.reason != "" {
			rejected++
		}
		w.Produce(r)
	}
	c := w.consumer()
	c.DeadLetter = dead.Name
	// A proxy takes only small bodies.
	server := c.API.(*client.Client).HTTP.Transport
	c.API.(*client.Client).HTTP.Transport = transport(func(r *http.Request) (*http.Response, error) {
		if r.ContentLength > 2000 {
			return &http.Response{StatusCode: http.StatusRequestEntityTooLarge, Status: "413", Body: http.NoBody}, nil
		}
		return server.RoundTrip(r)
	})
	if got, want := w.drain(c), (Summary{Accepted: 11, Rejected: int64(rejected), Empty: 1}); got != want {
		t.Errorf("%+v, want %+v", got, want)
	}
	day := stamp.Format(time.DateOnly)
	for query, want := range map[string]string{"": "11/11", day: "10/10", "2020-02-03": "1/1"} {
		if got := w.count(api.CountQuery{Selection: api.Selection{From: query, To: query}}); got != want {
			t.Errorf("%q: %s, want %s", query, got, want)
		}
	}
	letters := map[string]*kgo.Record{}
	for reader := dead.Client(kgo.ConsumeTopics(dead.Name)); len(letters) < rejected; {
		reader.PollFetches(t.Context()).EachRecord(func(r *kgo.Record) { letters[string(r.Headers[3].Value)] = r })
	}
	for offset, m := range messages {
		letter, isLogged := letters[fmt.Sprint(offset)], strings.Contains(w.logged(), fmt.Sprintf("partition=0 offset=%d reason", offset))
		if isLogged != (m.reason != "") || isLogged != (letter != nil) {
			t.Errorf("%.40q: logged %t, in the dead letters %t", m.value, isLogged, letter != nil)
		} else if isLogged && (string(letter.Value) != m.value || string(letter.Key) != "k" || !strings.Contains(string(letter.Headers[5].Value), m.reason)) {
			t.Errorf("%.40q: the letter is %.40q, with %s", m.value, letter.Value, letter.Headers)
		}
	}
	offsets, err := w.client.TopicOffsets(t.Context(), "s", w.Topic.Name)
	if err != nil || len(offsets) != 1 || offsets[0].Offset != int64(len(messages)) || offsets[0].Rejected != int64(rejected) {
		t.Errorf("%+v, %v", offsets, err)
	}
	// Neither another group nor what the group has committed says where to start.
	again := w.consumer()
	if again.Group += "-other"; w.drain(again) != (Summary{}) {
		t.Errorf("read again: %+v", again.Summary())
	}
}

func (w *world) deleteBefore(offset int64) {
	var offsets kadm.Offsets
	offsets.AddOffset(w.Topic.Name, 0, offset, -1)
	deleted, err := w.Admin.DeleteRecords(w.Context(), offsets)
	w.must(errors.Join(err, deleted.Error()))
}

func TestRetention(t *testing.T) {
	w := smallWorld(t)
	w.produceIDs(0, 9)
	w.deleteBefore(3) // before the first start, which is no loss
	if got := w.drain(w.consumer()); got != (Summary{Accepted: 7}) {
		t.Errorf("%+v", got)
	}
	w.produceIDs(10, 19)
	w.deleteBefore(15)
	refused := w.consumer()
	refuseFirstWrite(refused) // so the gap is found twice
	if got := w.drain(refused); got != (Summary{Accepted: 5, Lost: 5}) || !strings.Contains(w.logged(), "first=10 last=14") {
		t.Errorf("%+v\n%s", got, w.logged())
	}

	// And while it runs: the store is away, so it cannot keep up.
	c, away := w.consumer(), new(atomic.Bool)
	c.Options = append(c.Options, kgo.FetchMaxPartitionBytes(1))
	takeAway(c, away)
	w.start(c)
	w.produceIDs(20, 20)
	w.await("13/13")
	away.Store(true)
	for id := 21; id <= 30; id++ {
		w.produceIDs(id, id)
	}
	w.awaitLog("trying again")
	w.deleteBefore(30)
	away.Store(false)
	w.awaitLog("last=29")
	testkit.Eventually(t, "all is counted or lost", func() bool { return c.Summary().Accepted+c.Summary().Lost == 11 })
}

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func takeAway(c *Consumer, away *atomic.Bool) {
	server := c.API.(*client.Client).HTTP.Transport
	c.API.(*client.Client).HTTP.Transport = transport(func(r *http.Request) (*http.Response, error) {
		if away.Load() {
			return nil, errors.New("the server is away")
		}
		return server.RoundTrip(r)
	})
}

func refuseFirstWrite(c *Consumer) {
	server, refused := c.API.(*client.Client).HTTP.Transport, new(atomic.Bool)
	c.API.(*client.Client).HTTP.Transport = transport(func(r *http.Request) (*http.Response, error) {
		if r.Method == http.MethodPost && !refused.Swap(true) {
			return &http.Response{StatusCode: http.StatusConflict, Body: http.NoBody}, nil
		}
		return server.RoundTrip(r)
	})
}

func TestTopicMadeAnew(t *testing.T) { smallWorld(t).checkTopicMadeAnew() }

func (w *world) checkTopicMadeAnew() {
	w.produceIDs(1, 5)
	stop := w.start(w.consumer())
	w.await("5/5")
	w.MakeAnew()
	w.produceIDs(6, 15) // past the old offset, so only the id tells
	w.await("15/15")
	stop()
	w.MakeAnew()
	w.produceIDs(16, 17)
	w.drain(w.consumer())
	if got, said := w.count(api.CountQuery{}), strings.Count(w.logged(), `level=ERROR msg="the topic was made anew`); got != "17/17" || said != 2 {
		w.Errorf("%s\n%s", got, w.logged())
	}
}

func TestBrokersWithoutTopicIDs(t *testing.T) {
	w := smallWorld(t)
	old := func() *Consumer {
		c := w.consumer()
		c.Options = append(c.Options, kgo.MaxVersions(kversion.V2_7_0()))
		return c
	}
	w.produceIDs(1, 5)
	w.drain(old())
	w.MakeAnew()
	w.produceIDs(6, 8)
	w.drain(old())
	w.awaitLog("so the topic was made anew")
	w.produceIDs(9, 9)
	w.drain(w.consumer()) // after an upgrade
	if got := w.count(api.CountQuery{}); got != "9/9" {
		t.Error(got)
	}
}

func TestStreamMadeAnewOrDeleted(t *testing.T) {
	w := smallWorld(t)
	w.produceIDs(1, 5)
	c, ended := w.consumer(), make(chan error)
	go func() { ended <- c.Run(t.Context()) }()
	w.await("5/5")
	w.must(w.client.DeleteStream(t.Context(), "s"))
	w.makeStream()
	w.produceIDs(6, 6)
	w.await("6/6")
	w.must(w.client.DeleteStream(t.Context(), "s"))
	w.produceIDs(7, 7)
	if err := <-ended; client.StatusOf(err) != http.StatusNotFound {
		t.Error(err)
	}
}

func TestBrokersAwayAndBack(t *testing.T) {
	t.Parallel()
	options := []kfake.Opt{kfake.Ports(testkit.FreePort(t)), kfake.DataDir(t.TempDir())}
	cluster := kafkatest.Fake(t, options...)
	w := newWorld(t, kafkatest.NewTopicOn(t, cluster.ListenAddrs(), 1), storetest.NewMemory(1))
	w.produceIDs(1, 5)
	c := w.consumer()
	c.Options = append(c.Options, kgo.RetryTimeout(100*time.Millisecond), kgo.SessionTimeout(time.Second))
	stop := w.start(c)
	w.await("5/5")
	cluster.Close()
	w.awaitLog("trying again")
	kafkatest.Fake(t, options...)
	w.produceIDs(6, 9)
	w.await("9/9")
	stop()
}

func TestGivesUp(t *testing.T) {
	w := smallWorld(t)
	w.produceIDs(1, 1)
	c, away := w.consumer(), new(atomic.Bool)
	away.Store(true)
	takeAway(c, away)
	if c.RetryFor = 100 * time.Millisecond; !strings.Contains(fmt.Sprint(c.Run(t.Context())), "the server is away") {
		t.Error(w.logged())
	}
}
