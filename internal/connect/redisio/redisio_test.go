package redisio

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/hll"
	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/engine/ops"
	"github.com/uniques-dev/uniques/internal/input/rediskey"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/eachstore"
	"github.com/uniques-dev/uniques/internal/store/redisurl"
	"github.com/uniques-dev/uniques/internal/store/storetest"
	"github.com/uniques-dev/uniques/internal/testkit"
)

// world is a Redis and a server.
type world struct {
	*testing.T
	redis    redis.UniversalClient
	reader   redis.UniversalClient // may not write
	client   ops.Operations
	warnings string
}

// Even PFCOUNT is out, since it writes to a sketch's cache.
var readerUser = strings.Fields("--user reader on >secret ~* +@read -@hyperloglog +@connection +cluster|slots")

func newWorld(t *testing.T, s store.Store, address string) *world {
	w := &world{T: t, client: engine.New(s, time.Now)}
	w.redis, w.reader = w.connect("redis://"+address), w.connect("redis://reader:secret@"+address)
	return w
}

func (w *world) connect(url string) redis.UniversalClient {
	where, err := redisurl.Parse(url)
	w.must(err)
	c, err := where.Connect(w.Context())
	w.must(err)
	w.Cleanup(func() { _ = c.Close() })
	return c
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) do(args ...any) int64 {
	w.Helper()
	result := w.redis.Do(w.Context(), args...)
	w.must(result.Err())
	n, _ := result.Int64()
	return n
}

func (w *world) warn(warning string) { w.warnings += warning + "\n" }

func (w *world) imports(name string, settings api.StreamSettings, pattern string, offset int64) Summary {
	w.Helper()
	p, err := rediskey.ParsePattern(pattern)
	w.must(err)
	settings.By = p.Fields
	settings, err = w.client.PutStream(w.Context(), name, settings)
	w.must(err)
	im := Importer{Redis: w.reader, Pattern: p, Offset: offset, API: w.client, Stream: name, Warn: w.warn}
	_, err = im.Scan(w.Context())
	w.must(err)
	summary, err := im.Run(w.Context(), settings)
	w.must(err)
	return summary
}

func (w *world) exports(name, pattern string) Summary {
	w.Helper()
	p, err := rediskey.ParsePattern(pattern)
	w.must(err)
	summary, err := (&Exporter{Redis: w.redis, Pattern: p, API: w.client, Stream: name, Warn: w.warn}).Run(w.Context())
	w.must(err)
	return summary
}

func (w *world) expect(name, from, to, page string, want int64) {
	w.Helper()
	selection := api.Selection{From: from, To: to}
	if page != "" {
		selection.Where = []string{"page=" + page}
	}
	reply, err := w.client.Count(w.Context(), name, api.CountQuery{Selection: selection})
	if err != nil || reply.Total.Uniques != want || reply.Total.Events != nil || len(reply.Warnings) > 0 {
		w.Errorf("%s %+v: %+v, %v; want %d, with unknown events", name, selection, reply, err, want)
	}
}

var (
	someDays = []string{"2020-01-30", "2020-01-31", "2020-02-01"}
	exact    = api.StreamSettings{Mode: api.ModeExact}
)

// checkSketches has keys whose tag is their page, so a Cluster can count a page's range.
func (w *world) checkSketches(isCluster bool) {
	random, all := rand.New(rand.NewPCG(1, 2)), []any{"pfcount"}
	sizes := map[string]int{"/": 6000, "/a:b": 900, "b": 1, "d": 30, "e": 300}
	for page, size := range sizes {
		for _, day := range someDays {
			args := []any{"pfadd", "uv:{" + page + "}:" + day}
			for range size {
				args = append(args, fmt.Sprint("u", random.IntN(3*size)))
			}
			w.do(args...)
			all = append(all, args[1])
		}
	}
	for range 2 {
		if got := w.imports("hll", api.StreamSettings{}, "uv:{{page}}:{date}", 0); got.Keys != 15 || got.Skipped != 0 {
			w.Fatalf("%+v\n%s", got, w.warnings)
		}
	}
	if got := w.exports("hll", "out:{date}:{page}"); got.Keys != 15 || got.First != someDays[0] || got.Last != someDays[2] {
		w.Errorf("%+v", got)
	}
	for page := range sizes {
		keys := []any{"pfcount"}
		for _, day := range someDays {
			keys = append(keys, "uv:{"+page+"}:"+day)
			w.expect("hll", day, day, page, w.do("pfcount", keys[len(keys)-1]))
			w.expect("hll", day, day, page, w.do("pfcount", "out:"+day+":"+page))
			w.expect("hll", someDays[0], day, page, w.do(keys...))
		}
		w.expect("hll", "2020-01", "2020-01", page, w.do(keys[:3]...))
	}
	if !isCluster {
		w.expect("hll", "", "", "", w.do(all...))
	}
	// Visitors who are in both count once.
	var events []api.Event
	for i := range 200 {
		events = append(events, api.Event{"id": fmt.Sprint("u", i), "page": "d", "time": someDays[0]})
		w.do("pfadd", "uv:{d}:"+someDays[0], events[i]["id"])
	}
	_, err := w.client.Send(w.Context(), "hll", "", events...)
	w.must(err)
	w.expect("hll", someDays[0], someDays[0], "d", w.do("pfcount", "uv:{d}:"+someDays[0]))
}

func (w *world) checkBitmapsAndSets() {
	random := rand.New(rand.NewPCG(3, 4))
	for _, day := range someDays {
		compact, dense := strings.ReplaceAll(day, "-", ""), make([]byte, pieceBytes/64)
		for i := range dense {
			dense[i] = byte(random.Uint32())
		}
		w.do("setrange", "bits:"+compact, pieceBytes-100, dense)
		w.do("setbit", "bits:"+compact, 0, 1)
		w.do("setbit", "bits:"+compact, 3*8*pieceBytes-1, 1)
		members := []any{"sadd", "set:" + day, "\xff\x00", "007", 7}
		for range 3 * pieceMembers / 2 {
			members = append(members, fmt.Sprint("m", random.IntN(9000)))
		}
		w.do(members...)
		w.do(append([]any{"sadd", "union"}, members[2:]...)...)
		w.do(append([]any{"pfadd", "sketch:" + day}, members[2:]...)...)
	}
	for range 2 {
		w.imports("bits", exact, "bits:{date}", 1)
		w.imports("set", exact, "set:{date}", 0)
	}
	w.imports("approx", api.StreamSettings{}, "set:{date}", 0)
	w.exports("set", "out:{date}")
	for _, day := range someDays {
		w.expect("bits", day, day, "", w.do("bitcount", "bits:"+strings.ReplaceAll(day, "-", "")))
		w.expect("set", day, day, "", w.do("scard", "set:"+day))
		w.expect("approx", day, day, "", w.do("pfcount", "sketch:"+day))
		w.expect("approx", day, day, "", w.do("pfcount", "out:"+day))
	}
	w.expect("set", "", "", "", w.do("scard", "union"))
	for id, want := range map[int]bool{0: false, 1: true, 2: false, 3 * 8 * pieceBytes: true} {
		if got, err := w.client.Member(w.Context(), "bits", api.Selection{}, fmt.Sprint(id)); err != nil || got != want {
			w.Errorf("is %d a member: %t, %v", id, got, err)
		}
	}
}

func TestCountsEqualRedis(t *testing.T) {
	t.Parallel()
	eachstore.Run(t, func(t *testing.T, s store.Store) {
		w := newWorld(t, s, testkit.StartRedis(t, readerUser...).Address)
		w.checkSketches(false)
		w.checkBitmapsAndSets()
	})
}

func TestCluster(t *testing.T) {
	t.Parallel()
	cluster := testkit.StartCluster(t, 0, readerUser...)
	w := newWorld(t, storetest.NewMemory(3), cluster.Nodes[0].Address)
	w.checkSketches(true)
	w.checkBitmapsAndSets()
	for _, node := range cluster.Nodes {
		if keys, _ := node.Do("keys", "uv:*").Slice(); len(keys) == 0 {
			t.Error("a primary had nothing to import")
		}
	}
}

func TestBitmapsAreIDsLikeAnyOther(t *testing.T) {
	t.Parallel()
	w := newWorld(t, storetest.NewMemory(1), testkit.StartRedis(t, readerUser...).Address)
	w.do("setbit", "b:2020-01-01", 1, 1)
	w.do("setbit", "b:2020-01-01", 2, 1)
	for name, settings := range map[string]api.StreamSettings{"approx": {}, "exact": exact, "rules": {Normalize: map[string][]string{"id": {"strip-prefix:42"}}}} {
		w.imports(name, settings, "b:{date}", 1<<32-2) // the second needs the dictionary
		_, err := w.client.Send(t.Context(), name, "", api.Event{"id": "4294967295"}, api.Event{"id": "4294967296"})
		w.must(err)
		w.expect(name, "", "", "", 2)
	}
}

func TestBadKeysAreNamedAndSkipped(t *testing.T) {
	t.Parallel()
	w := newWorld(t, storetest.NewMemory(1), testkit.StartRedis(t, readerUser...).Address)
	w.do("pfadd", "uv:2020-01-01", "a", "b")
	w.do("pfadd", "uv:total", "not a match")
	good, _ := w.redis.Get(t.Context(), "uv:2020-01-01").Result()
	bad := map[string][]any{
		`"uv:2020-01-02": skipped: it is a hash`:    {"hset", "uv:2020-01-02", "a", 1},
		`"uv:2020-01-03": skipped: damaged sketch`:  {"set", "uv:2020-01-03", good[:len(good)-1]},
		`"uv:2020-01-04": skipped: it is a string`:  {"set", "uv:2020-01-04", "X" + good[1:]},
		`"uv:2020-01-05": skipped: it is a counter`: {"incrby", "uv:2020-01-05", 12},
		`"uv:2020-01-06": skipped: damaged sketch`:  {"set", "uv:2020-01-06", good + strings.Repeat("\x00", 1<<20)},
		`"uv:2020-01-32": skipped: there is no`:     {"pfadd", "uv:2020-01-32", "c"},
		`"uv:9999-01-01": skipped: 9999-01-01 is`:   {"pfadd", "uv:9999-01-01", "d"},
	}
	for _, command := range bad {
		w.do(command...)
	}
	if got := w.imports("s", api.StreamSettings{}, "uv:{date}", 0); got.Keys != 1 || got.Skipped != int64(len(bad)) {
		t.Errorf("%+v", got)
	}
	for warning := range bad {
		if !strings.Contains(w.warnings, warning) {
			t.Errorf("no %s in\n%s", warning, w.warnings)
		}
	}
	w.expect("s", "", "", "", 2)
}

func TestExportDestroysNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, storetest.NewMemory(1), testkit.StartRedis(t, readerUser...).Address)
	_, err := w.client.PutStream(t.Context(), "s", api.StreamSettings{By: []string{"page"}, TZ: "Asia/Shanghai", Keep: api.Keep{Hour: "forever"}})
	w.must(err)
	const pages = 100 // with dense sketches, more than a page of the export holds
	var sketch hll.Sketch
	for id := range 5000 {
		sketch.AddString(fmt.Sprint(id))
	}
	cells := api.Import{By: "page"}
	for page := range pages {
		cells.Cells = append(cells.Cells, api.Cell{Period: "2020-01-02T07", Values: [][]byte{fmt.Append(nil, page)}, Sketch: sketch.AppendDense(nil)})
	}
	_, err = w.client.Import(t.Context(), "s", cells)
	w.must(err)
	_, err = w.client.Send(t.Context(), "s", "", api.Event{"page": "no id", "time": "2020-01-01T23:30:00Z"})
	w.must(err)
	key := func(page int) string { return fmt.Sprint("2020-01-02:07:", page) }
	w.do("pfadd", key(0), "a", "b", "c", "d", "e")
	w.do("expire", key(0), 1000)
	w.do("set", key(1), "")
	w.do("lpush", key(2), "item")
	for range 2 {
		if got := w.exports("s", "{date}:{hour}:{page}"); got.Keys != pages-2 || got.Skipped != 2 || !strings.Contains(w.warnings, "1 of the keys already had ids") {
			t.Errorf("%+v\n%s", got, w.warnings)
		}
	}
	if w.do("pfcount", key(0)) <= w.do("pfcount", key(pages-1)) || w.do("ttl", key(0)) < 1 || w.do("strlen", key(1)) != 0 || w.do("llen", key(2)) != 1 || w.do("dbsize") != pages {
		t.Error("a key was replaced, or is missing")
	}
}

func TestKeysThatGoAfterTheScanAreNamed(t *testing.T) {
	w := newWorld(t, storetest.NewMemory(1), testkit.StartRedis(t, readerUser...).Address)
	p, err := rediskey.ParsePattern("uv:{date}")
	w.must(err)
	settings, err := w.client.PutStream(t.Context(), "s", api.StreamSettings{})
	w.must(err)
	for _, add := range [][]any{{"pfadd", "uv:2020-01-30", "a"}, {"setbit", "uv:2020-01-30", 7, 1}, {"sadd", "uv:2020-01-30", "a"}} {
		w.do(add...)
		im := Importer{Redis: w.reader, Pattern: p, API: w.client, Stream: "s", Warn: w.warn}
		_, err = im.Scan(t.Context())
		w.must(err)
		w.do("del", "uv:2020-01-30")
		if summary, err := im.Run(t.Context(), settings); err != nil || summary.Keys != 0 || summary.Skipped != 1 {
			t.Errorf("%s: %+v, %v", add[0], summary, err)
		}
	}
}
