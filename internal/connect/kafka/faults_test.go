package kafka

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/connect/kafka/kafkatest"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/eachstore"
	"github.com/uniques-dev/uniques/internal/testkit"
)

// member is a consumer with a server of its own, which loses some requests and some replies.
type member struct {
	stop func()

	mu    sync.Mutex
	dead  bool
	conns []net.Conn
}

var errCut = errors.New("cut off")

func (w *world) startMember(group string) *member {
	m, c := &member{}, w.consumer()
	c.Group += group
	c.Options = append(c.Options, kgo.FetchMaxPartitionBytes(1), kgo.RetryTimeout(300*time.Millisecond), kgo.Dialer(func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		m.mu.Lock()
		defer m.mu.Unlock()
		if err == nil && m.dead {
			return nil, errors.Join(errCut, conn.Close())
		} else if err == nil {
			m.conns = append(m.conns, conn)
		}
		return conn, err
	}))
	if w.IsFake {
		c.Options = append(c.Options, kgo.SessionTimeout(500*time.Millisecond), kgo.RebalanceTimeout(time.Second))
	}
	var calls atomic.Int64
	server := c.API.(*client.Client).HTTP.Transport
	c.API.(*client.Client).HTTP.Transport = transport(func(r *http.Request) (*http.Response, error) {
		n := calls.Add(1)
		if n%11 == 0 {
			return nil, errCut
		}
		response, err := server.RoundTrip(r)
		if n%7 == 0 {
			return nil, errCut
		}
		return response, err
	})
	m.stop = w.start(c)
	return m
}

// cut takes a member from Kafka with no goodbye. It is worse than a kill, since it still writes what it holds.
func (m *member) cut() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.dead = true
	for _, conn := range m.conns {
		_ = conn.Close()
	}
}

func TestMembersComeAndGo(t *testing.T) {
	t.Parallel()
	eachstore.Run(t, func(t *testing.T, s store.Store) {
		const partitions, rounds, pages = 6, 8, 3
		w, random := newWorld(t, kafkatest.NewTopic(t, partitions), s), rand.New(rand.NewPCG(7, 7))
		producer := w.Client(kgo.TransactionalID(w.Topic.Name))
		var events [pages]int64
		var users [pages]map[int]bool
		for page := range users {
			users[page] = map[int]bool{}
		}
		var rejected int64
		transact := func(commit bool) {
			w.must(producer.BeginTransaction())
			var records []*kgo.Record
			for range 60 {
				user, page := random.IntN(3000), random.IntN(pages)
				value := fmt.Sprintf(`{"id":"u%d","page":%d}`, user, page)
				if isBad := user%50 == 0; isBad && commit {
					value, rejected = value[:9], rejected+1
				} else if commit {
					events[page], users[page][user] = events[page]+1, true
				}
				records = append(records, &kgo.Record{Value: []byte(value), Partition: random.Int32N(partitions)})
			}
			w.must(producer.ProduceSync(t.Context(), records...).FirstErr())
			w.must(producer.EndTransaction(t.Context(), kgo.TransactionEndTry(commit)))
		}

		// A member of a second group reads everything too, and so races the others for each write.
		members, rival := []*member{w.startMember(""), w.startMember("")}, w.startMember("-rival")
		var stopping sync.WaitGroup
		for round := range rounds {
			before := w.count(api.CountQuery{})
			for _, commit := range []bool{true, false, true, true, false} {
				transact(commit)
			}
			testkit.Eventually(t, "some are counted", func() bool { return w.count(api.CountQuery{}) != before })
			switch round % 4 {
			case 1:
				members[0].cut()
				fallthrough
			case 3:
				stopping.Go(members[0].stop)
				members = members[1:]
			default:
				members = append(members, w.startMember(""))
			}
			if round == rounds/2 {
				rival.stop()
			}
		}

		ends, err := w.Admin.ListEndOffsets(t.Context(), w.Topic.Name)
		w.must(err)
		testkit.Eventually(t, "Kafka shows no lag", func() bool {
			committed, err := w.Admin.FetchOffsets(t.Context(), w.Topic.Name)
			for number, end := range ends[w.Topic.Name] {
				if err != nil || committed[w.Topic.Name][number].At < end.Offset {
					return false
				}
			}
			return true
		})
		for page := range pages {
			got := w.count(api.CountQuery{Selection: api.Selection{Where: []string{fmt.Sprint("page=", page)}}})
			if want := fmt.Sprintf("%d/%d", events[page], len(users[page])); got != want {
				t.Errorf("page %d: %s, want %s", page, got, want)
			}
		}
		offsets, err := w.client.TopicOffsets(t.Context(), "s", w.Topic.Name)
		w.must(err)
		for _, offset := range offsets {
			rejected -= offset.Rejected
		}
		if rejected != 0 {
			t.Errorf("the count of rejected messages is out by %d", rejected)
		}
		for _, m := range members {
			stopping.Go(m.stop)
		}
		stopping.Wait()
	})
}
