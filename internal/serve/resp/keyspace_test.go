package resp

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/keyspace"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/testkit"
)

func (r *running) storedBytes() (total int) {
	testkit.Must(r.t, r.Engine.Store.Scan(r.t.Context(), 0, func(key store.Key, value []byte) error {
		total += len(key.Name) + len(value)
		return nil
	}))
	return total
}

func numbered(command string, from, to int) string {
	words := []string{command}
	for n := from; n < to; n++ {
		words = append(words, fmt.Sprint("m", n))
	}
	return strings.Join(words, " ")
}

func TestExpirySurvivesARestartAndFreesTheStore(t *testing.T) {
	server := start(t)
	c := server.dial()
	c.says("SETBIT bits 4294967295 1", ":0", "BITPOS bits 1", ":4294967295", "BITPOS bits 0 -1 -1 BIT", ":-1", "BITOP OR copy bits", ":536870912")
	if size := server.storedBytes(); size > 500 {
		t.Errorf("two bits take %d bytes", size)
	}
	c.says(numbered("SADD set", 0, 5000), ":5000", numbered("PFADD sketch", 0, 5000), ":1", "SET renewed 1 EX 5", "+OK", "SETEX kept 5 1", "+OK", "PERSIST kept", ":1")
	for _, key := range []string{"bits", "copy", "set", "sketch"} {
		c.says("EXPIRE "+key+" 10", ":1")
	}
	c.says("EXPIRE renewed 100", ":1")
	server = server.restart()
	c = server.dial()
	c.says("TTL set", ":10", "INFO keyspace", "$# Keyspace\r\ndb0:keys=6,expires=5,avg_ttl=0\r\n")
	server.clock.Add(10_001)
	testkit.Must(t, server.keys.Sweep(t.Context()))
	c.says("DBSIZE", ":2", "TTL renewed", ":90")
	server.clock.Add(90_000)
	testkit.Must(t, server.keys.Sweep(t.Context()))
	c.says("DBSIZE", ":1", "KEYS *", "*[$kept]")
	c.says("SET past 1 EXAT 1", "+OK", "EXISTS past", ":0", "DBSIZE", ":1")
	if size := server.storedBytes(); size > 80 {
		t.Errorf("%d bytes are left", size)
	}
	c.says(numbered("SADD set", 0, 500), ":500", "FLUSHALL", "+OK")
	testkit.Must(t, server.keys.Sweep(t.Context()))
	if size := server.storedBytes(); size > 30 {
		t.Errorf("%d bytes are left after FLUSHALL", size)
	}
}

// scanAll calls meanwhile after each page.
func (c *client) scanAll(command string, meanwhile func(page int)) map[string]int {
	found := map[string]int{}
	for page, cursor := 0, "0"; page == 0 || cursor != "0"; page++ {
		got := c.do(strings.Fields(fmt.Sprintf(command, cursor))...)
		cursor = got.items[0].text
		for _, item := range got.items[1].items {
			found[item.text]++
		}
		meanwhile(page)
	}
	return found
}

func TestScansMissNothingThatStays(t *testing.T) {
	c := startOn(t, openStore(t, vfs.NewMem()), Config{Keyspace: keyspace.Options{SyncEverySecond: true, CacheBytes: 50_000}}).dial()
	c.says(numbered("SADD set", 0, 1000), ":1000")
	members := c.scanAll("SSCAN set %s", func(page int) { // the buckets split and join under it
		c.says(numbered([]string{"SADD set", "SREM set"}[page%2], 1000, 6000), ":5000")
	})
	c.says(numbered("MSET", 0, 1200), "+OK", "UQ.COUNT none", "-ERR there is no stream…") // which stores them
	keys := c.scanAll("SCAN %s COUNT 7", func(page int) { c.says(fmt.Sprint("INCR new", page), ":1") })
	for n := range 1000 {
		if name := fmt.Sprint("m", n); members[name] == 0 || n%2 == 0 && keys[name] != 1 {
			t.Fatalf("%s came %d times as a member, and %d times as a key", name, members[name], keys[name])
		}
	}
}

func TestRandomMembers(t *testing.T) {
	c := start(t).dial()
	c.says(numbered("SADD set", 0, 300), ":300")
	drawn := map[string]bool{}
	for _, item := range c.do("SRANDMEMBER", "set", "-20000").items {
		drawn[item.text] = true
	}
	if len(drawn) != 300 {
		t.Fatalf("20,000 draws gave %d of 300 members", len(drawn))
	}
	for _, count := range []int{5, 50, 200, 44} {
		for _, item := range c.do("SPOP", "set", strconv.Itoa(count)).items {
			delete(drawn, item.text)
		}
		c.says("SCARD set", fmt.Sprint(":", len(drawn)))
	}
	if last := c.do("SPOP", "set").text; len(drawn) != 1 || !drawn[last] {
		t.Errorf("the last is %q, and %v are left", last, drawn)
	}
	c.says("EXISTS set", ":0")
}

// Another client moves bits between far chunks, so a result that mixed two moments would have too few or too many.
func TestLongBitopIsOfOneMoment(t *testing.T) {
	const chunks, chunkBits = 200, 1 << 16
	server := start(t)
	c, mover := server.dial(), server.dial()
	for chunk := range chunks {
		c.says(fmt.Sprintf("SETBIT a %d 1", chunk*chunkBits), ":0")
	}
	c.says("SETBIT b 1 1", ":0", fmt.Sprint("SETBIT b ", chunks*chunkBits, " 0"), ":0")
	var isDone atomic.Bool
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		for n, at := 1, 1; !isDone.Load(); n++ {
			next := n*77%chunks*chunkBits + 1
			commands := encode("MULTI") + encode("SETBIT", "b", strconv.Itoa(at), "0") + encode("SETBIT", "b", strconv.Itoa(next), "1")
			mover.write(commands + encode("EXEC"))
			for range 4 {
				mover.read()
			}
			at = next
		}
	}()
	for range 15 {
		c.says("BITOP OR both a b", ":1638401", "BITCOUNT both", ":201", "BITCOUNT both 0 -2", ":201")
	}
	isDone.Store(true)
	<-ended
	server.restart().dial().says("BITCOUNT both 0 -2", ":201")
}

func TestDamageIsAnErrorAndNotASmallerNumber(t *testing.T) {
	server := start(t)
	server.dial().says("SETBIT bits 99999 1", ":0", "SADD set a", ":1", "PFADD sketch a", ":1")
	server.stop()
	var w store.Write
	testkit.Must(t, server.Engine.Store.Scan(t.Context(), 0, func(key store.Key, value []byte) error {
		if strings.HasSuffix(key.Group, "kp") {
			w.Add(store.Put, key, bytes.Clone(value[:len(value)-1]))
		}
		return nil
	}))
	testkit.Must(t, server.Engine.Store.Write(t.Context(), 0, &w))
	const damaged = "-ERR the stored value of…"
	server.restart().dial().says("GETBIT bits 99999", damaged, "SADD set b", damaged, "PFCOUNT sketch", damaged, "DEL bits set sketch", ":3", "SADD set b", ":1")
}

// fillable is a store whose disk can be made nearly full.
type fillable struct {
	store.Store
	isFull atomic.Bool
}

func (s *fillable) Write(ctx context.Context, shard int, w *store.Write) error {
	if s.isFull.Load() && !w.Frees {
		return api.Errorf(api.ErrFull, "the disk is full")
	}
	return s.Store.Write(ctx, shard, w)
}

func TestFullDiskTakesOnlyDeletions(t *testing.T) {
	s := &fillable{Store: openStore(t, vfs.NewMem())}
	server := startOn(t, s, Config{})
	c := server.dial()
	c.says("SET old 1", "+OK")
	s.isFull.Store(true)
	c.says("INCR n", ":1", "INCR n", "-OOM the disk is full", "GET n", "$1", "DEL old", ":1")
	s.isFull.Store(false)
	testkit.Eventually(t, "writes are taken again", func() bool { return c.do("INCR", "n").kind == ':' })
	server.restart().dial().says("MGET n old", "*[$2 $(nil)]")
}
