//go:build unix

package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/testkit"
)

// redisBacked is a process of uniques serve --redis.
type redisBacked struct {
	*client.Client
	t    *testing.T
	args []string
	log  string
	cmd  *exec.Cmd
}

func serveOnRedis(t *testing.T, url string, args ...string) *redisBacked {
	address := freeAddress(t)
	s := &redisBacked{Client: client.New("http://"+address, ""), t: t, log: filepath.Join(t.TempDir(), "log")}
	s.args = append([]string{"serve", "--listen", address, "--redis", url}, args...)
	t.Cleanup(func() { kill(s.cmd) })
	s.start()
	return s
}

func (s *redisBacked) start() {
	log, err := os.Create(s.log)
	testkit.Must(s.t, err)
	s.cmd = exec.Command("uniques", s.args...)
	s.cmd.Stderr = log
	testkit.Must(s.t, s.cmd.Start())
	testkit.Must(s.t, log.Close())
	testkit.Eventually(s.t, "the server has started or failed", func() bool { return strings.HasSuffix(s.logged(), "\n") })
	if !strings.Contains(s.logged(), `"listening"`) {
		s.t.Fatal(s.logged())
	}
}

func (s *redisBacked) logged() string {
	text, _ := os.ReadFile(s.log)
	return string(text)
}

func (s *redisBacked) isReady() bool {
	response, err := s.HTTP.Get(s.Server + "/readyz")
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}

// load is callers that repeat each call, with its key and on either server, until it succeeds.
type load struct {
	t       *testing.T
	servers []*redisBacked
	stop    atomic.Bool
	running sync.WaitGroup
	done    []*atomic.Int64 // the calls that have succeeded, for each kind
}

// add starts two callers of a kind. Their calls are numbered from 0, with no gaps.
func (l *load) add(call func(ctx context.Context, c *client.Client, n int64) error) *atomic.Int64 {
	started, done := new(atomic.Int64), new(atomic.Int64)
	l.done = append(l.done, done)
	for caller := range 2 {
		l.running.Go(func() {
			for ctx := l.t.Context(); !l.stop.Load() && ctx.Err() == nil; done.Add(1) {
				for n, try := started.Add(1)-1, caller; ctx.Err() == nil; try++ {
					err := call(ctx, l.servers[try%len(l.servers)].Client, n)
					if status := client.StatusOf(err); status != 0 && status != http.StatusServiceUnavailable {
						l.t.Errorf("status %d: %v", status, err)
						return
					} else if time.Sleep(5 * time.Millisecond); err == nil {
						break
					}
				}
			}
		})
	}
	return done
}

// getsOn waits until each kind of call has succeeded a few more times.
func (l *load) getsOn(when string) {
	for _, done := range l.done {
		before := done.Load()
		testkit.Eventually(l.t, "calls succeed "+when, func() bool { return done.Load() >= before+3 })
	}
}

// handouts is the ids that callers were given.
type handouts struct {
	sync.Mutex
	ids []string
}

func (h *handouts) take(ids []string, err error) error {
	h.Lock()
	defer h.Unlock()
	if err == nil {
		h.ids = append(h.ids, ids...)
	}
	return err
}

// check wants no id twice, and as many as the store has marked: so none was marked and then lost.
func (h *handouts) check(t *testing.T, what string, marked int64, err error) {
	slices.Sort(h.ids)
	given := len(h.ids)
	if different := len(slices.Compact(h.ids)); err != nil || given == 0 || different != given || int64(given) != marked {
		t.Errorf("%s: %d were given out, %d of them different, and %d are marked; %v", what, given, different, marked, err)
	}
}

func TestClusterFaultsUnderLoad(t *testing.T) {
	t.Parallel()
	const batchEvents, pages = 40, 20
	ctx, cluster := t.Context(), testkit.StartCluster(t, 1)
	proxies := putBehindProxies(t, cluster)
	l := &load{t: t}
	t.Cleanup(l.running.Wait)
	for range 2 {
		l.servers = append(l.servers, serveOnRedis(t, cluster.URL, "--redis-replicas", "1", "--redis-shards", "6"))
	}
	c := l.servers[0]
	setUpForFaults(t, c.Client)

	batches := map[string]*atomic.Int64{}
	for _, mode := range []string{"approx", "exact"} {
		batches[mode] = l.add(func(ctx context.Context, c *client.Client, n int64) error {
			var body []byte
			for i := range int64(batchEvents) { // each id is in two batches, so a second ordinal for one would show
				body = fmt.Appendf(body, "{\"id\":\"u%d-%d\",\"page\":%d}\n", n+i/pages, i%pages, i%pages)
			}
			_, err := c.SendBatch(ctx, mode, api.Batch{JSON: body, IdempotencyKey: fmt.Sprint(n)})
			return err
		})
	}
	var shown, dealt, claimed handouts
	l.add(func(ctx context.Context, c *client.Client, n int64) error {
		q := api.UnseenQuery{Subject: "ann", Limit: new(3)}
		for i := range int64(30) {
			q.Items = append(q.Items, fmt.Sprint("item-", 2*n+i))
		}
		return shown.take(c.Unseen(ctx, "feed", fmt.Sprint(n), q))
	})
	l.add(func(ctx context.Context, c *client.Client, n int64) error {
		cards, err := c.Next(ctx, "near", fmt.Sprint(n), api.NextQuery{Subject: "p0", Limit: new(1)})
		for _, card := range cards {
			err = dealt.take([]string{card.ID}, err)
		}
		return err
	})
	l.add(func(ctx context.Context, c *client.Client, n int64) error {
		claim, err := c.Claim(ctx, "spring", fmt.Sprint(n), api.ClaimQuery{Limit: new(3)})
		return claimed.take(claim.IDs, err)
	})

	for _, proxy := range proxies {
		proxy.DropEvery.Store(17) // from here to the end
	}
	testkit.Eventually(t, "each primary's replies are dropped", func() bool {
		return min(proxies[0].Dropped.Load(), proxies[1].Dropped.Load(), proxies[2].Dropped.Load()) >= 3
	})
	for _, s := range l.servers {
		l.getsOn("before a server is killed")
		kill(s.cmd)
		s.start()
	}
	for _, node := range cluster.Nodes {
		node.Do("script", "flush")
	}
	l.getsOn("after the scripts were flushed")
	moveAllShards(t, cluster)
	l.getsOn("after the slots have moved")
	killPrimary(t, cluster, proxies, 0)
	l.getsOn("after a failover")
	l.stop.Store(true)
	l.running.Wait()

	for mode, done := range batches {
		reply, err := c.Count(ctx, mode, api.CountQuery{By: "page"})
		testkit.Must(t, err)
		n := done.Load()
		if *reply.Total.Events != n*batchEvents || reply.Total.Uniques != (n+1)*pages || len(reply.Rows) != pages {
			t.Errorf("%s: %d events and %d uniques after %d batches", mode, *reply.Total.Events, reply.Total.Uniques, n)
		}
		for _, row := range reply.Rows {
			if *row.Events != n*batchEvents/pages || row.Uniques != n+1 {
				t.Errorf("%s: a page has %d events and %d uniques after %d batches", mode, *row.Events, row.Uniques, n)
			}
		}
	}
	marked, err := c.CountSeen(ctx, "feed", "ann")
	shown.check(t, "items", marked, err)
	marked, err = c.CountSeen(ctx, "cards", "p0")
	dealt.check(t, "cards", marked, err)
	reach, err := c.Reach(ctx, "spring")
	claimed.check(t, "claims", reach.Claimed, err)
}

func setUpForFaults(t *testing.T, c *client.Client) {
	ctx, check := t.Context(), func(_ any, err error) { testkit.Must(t, err) }
	for _, mode := range []string{"approx", "exact"} {
		check(c.PutStream(ctx, mode, api.StreamSettings{Mode: mode, By: []string{"page"}, ExactBelow: new(100_000)}))
	}
	var audience strings.Builder
	var profiles []api.Profile
	for i := range 3000 {
		fmt.Fprintf(&audience, "%d\nmail-%d\n", i*5000, i)
		profiles = append(profiles, api.Profile{ID: fmt.Sprint("p", i), Lat: float64(i) / 1e4})
	}
	check(c.PutSeenFilter(ctx, "feed", api.SeenSettings{}))
	check(c.PutSeenFilter(ctx, "cards", api.SeenSettings{}))
	check(c.PutDeck(ctx, "near", api.DeckSettings{Seen: "cards"}))
	check(c.SendProfiles(ctx, "near", "", profiles...))
	check(c.PutList(ctx, "audience", strings.NewReader(audience.String()), api.Upload{}))
	check(c.PutChannel(ctx, "sms", api.ChannelSettings{}))
	check(c.PutCampaign(ctx, "spring", api.CampaignSettings{Channel: "sms", Audience: api.Set{List: "audience"}}))
}

// putBehindProxies has each node give out its proxy's port, to clients and to its replica.
func putBehindProxies(t *testing.T, cluster *testkit.Cluster) (proxies []*testkit.RedisProxy) {
	for _, node := range cluster.Nodes {
		proxy := testkit.StartRedisProxy(t, node)
		node.Do("config", "set", "cluster-announce-port", proxy.Port)
		proxies = append(proxies, proxy)
	}
	for _, node := range cluster.Nodes {
		for _, proxy := range proxies {
			testkit.Eventually(t, "a node knows a proxy", func() bool { return node.Says(":"+proxy.Port+"@", "cluster", "nodes") })
		}
	}
	testkit.Eventually(t, "the Cluster is whole", cluster.IsWhole)
	return proxies
}

// moveAllShards gives each primary's shards to the next.
func moveAllShards(t *testing.T, cluster *testkit.Cluster) {
	var slots [3][]int
	for i := range slots {
		marks, _ := cluster.Nodes[i].Do("keys", "uniques:{*}mark").StringSlice()
		for _, mark := range marks {
			slot, _ := cluster.Nodes[i].Do("cluster", "keyslot", mark).Int()
			slots[i] = append(slots[i], slot)
		}
	}
	for i := range slots {
		if len(slots[i]) != 2 {
			t.Errorf("a primary has %d of the 6 shards", len(slots[i]))
		}
		for _, slot := range slots[i] {
			testkit.MoveSlot(slot, cluster.Nodes[i], cluster.Nodes[(i+1)%3])
		}
	}
}

// killPrimary first lets it take writes that its replica never gets. It comes back as the replica's replica.
func killPrimary(t *testing.T, cluster *testkit.Cluster, proxies []*testkit.RedisProxy, i int) {
	primary, replica := cluster.Nodes[i], cluster.Nodes[i+3]
	proxies[i].Starve.Store(true)
	time.Sleep(300 * time.Millisecond)
	primary.Kill()
	proxies[i].Starve.Store(false)
	setTimeout := func(milliseconds int) {
		for _, node := range cluster.Nodes {
			if node != primary {
				node.Do("config", "set", "cluster-node-timeout", milliseconds)
			}
		}
	}
	setTimeout(1000)
	testkit.Eventually(t, "the replica has taken over", func() bool { return replica.Says("role:master", "info", "replication") })
	setTimeout(15000)
	primary.Restart()
}

func TestServerOutlivesTroubleWithRedis(t *testing.T) {
	t.Parallel()
	ctx, redis := t.Context(), testkit.StartRedis(t, "--appendonly", "yes", "--appendfsync", "always", "--user", "app", "on", ">s3cret", "~*", "+@all")
	s := serveOnRedis(t, "redis://app:s3cret@"+redis.Address, "--redis-shards", "1")
	for _, name := range []string{"s", "probe"} {
		_, err := s.PutStream(ctx, name, api.StreamSettings{})
		testkit.Must(t, err)
	}
	const mark = "uniques:{0}mark"
	record, _ := redis.Do("get", mark).Text()
	do := func(commands ...string) func() {
		return func() {
			for _, command := range commands {
				var args []any
				for arg := range strings.SplitSeq(command, "|") {
					args = append(args, arg)
				}
				redis.Do(args...)
			}
		}
	}
	troubles := []struct {
		message    string
		start, end func()
	}{
		{"connection refused", redis.Kill, redis.Restart},
		{"password is wrong", do("acl|setuser|app|resetpass|>other", "client|kill|user|app"), do("acl|setuser|app|>s3cret")},
		{"set that to noeviction", do("config|set|maxmemory-policy|allkeys-lru"), do("config|set|maxmemory-policy|noeviction")},
		{"it is full", do("config|set|maxmemory|1"), do("config|set|maxmemory|0")},
		{"upgrade uniques", do("set|" + mark + "|uniques store, format 99, 16 shards, x"), do("set|" + mark + "|" + record)},
		{"has lost the store", do("del|" + mark), do("set|" + mark + "|" + record)},
	}
	for _, trouble := range troubles {
		send := func() error {
			_, err := s.Send(ctx, "s", trouble.message, api.Event{"id": trouble.message})
			return err
		}
		trouble.start()
		testkit.Eventually(t, "a write is refused: "+trouble.message, func() bool {
			_, err := s.Send(ctx, "probe", "", api.Event{"id": "x"})
			return err != nil
		})
		if err := send(); client.StatusOf(err) != http.StatusServiceUnavailable || !strings.Contains(err.Error(), trouble.message) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: status %d, %v", trouble.message, client.StatusOf(err), err)
		}
		if s.isReady() {
			t.Errorf("%s: the server says that it is ready", trouble.message)
		}
		trouble.end()
		testkit.Eventually(t, "the server has recovered: "+trouble.message, func() bool { return send() == nil && s.isReady() })
	}
	if reply, err := s.Count(ctx, "s", api.CountQuery{}); err != nil || *reply.Total.Events != int64(len(troubles)) {
		t.Errorf("%+v, %v", reply.Total, err)
	}
	if strings.Contains(s.logged(), "s3cret") {
		t.Errorf("the log has the password:\n%s", s.logged())
	}
}

func TestRedisFlags(t *testing.T) {
	url := "redis://:s3cret@" + testkit.StartRedis(t, "--requirepass", "s3cret").Address
	expect := func(code int, text string, args ...string) {
		t.Helper()
		var output strings.Builder
		got := run(t.Context(), append([]string{"stream"}, args...), nil, &output, &output)
		if got != code || !strings.Contains(output.String(), text) || strings.Contains(output.String(), "s3cret") {
			t.Errorf("%q: exit %d: %s", args, got, &output)
		}
	}
	expect(1, "has none", "list", "--redis", url)
	expect(1, "password is wrong", "list", "--redis", strings.Replace(url, "@", "2@", 1))
	expect(1, "connection refused", "list", "--redis", "redis://:s3cret@"+freeAddress(t))
	expect(2, "--redis: want a URL", "list", "--redis", "s3cret@localhost")
	expect(2, "not both", "list", "--redis", url, "--data", t.TempDir())
	expect(2, "not both", "list", "--redis", url, "--server", "http://"+freeAddress(t))
	expect(2, "need --redis", "list", "--redis-replicas", "1")
	expect(2, "--redis-shards: want a number from 1 to 1024", "list", "--redis", url, "--redis-shards", "0")
	expect(2, "--redis-replicas: want a number", "list", "--redis", url, "--redis-replicas", "-1")
	expect(2, "--redis-prefix", "list", "--redis", url, "--redis-prefix", "{a}")
	expect(0, "", "create", "visits", "--redis", url, "--redis-prefix", "a:", "--redis-shards", "2")
	t.Setenv("UNIQUES_REDIS", url)
	t.Setenv("UNIQUES_REDIS_PREFIX", "a:")
	expect(0, "visits", "list")
	expect(1, "has none", "list", "--redis-prefix", "b:")
	t.Setenv("UNIQUES_REDIS_SHARDS", "3")
	expect(1, "has 2 shards, not 3", "list")
	expect(0, "", "create", "visits", "--data", t.TempDir())
	t.Setenv("UNIQUES_DATA", t.TempDir())
	expect(2, "not both", "list")
}
