package resp

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/uniques-dev/uniques/hll"
	"github.com/uniques-dev/uniques/internal/engine/keyspace"
	"github.com/uniques-dev/uniques/internal/testkit"
)

var seeds = flag.Int("seeds", 2, "the number of random runs to compare with Redis")

// shapes are the commands to draw. A word in lower case is drawn too: see word.
var shapes = strings.Split(`PFADD h members|PFADD h many|PFCOUNT h|PFCOUNT h h h|PFMERGE h h h|PFMERGE h|PFADD h
SETBIT s offset bit|SETBIT s offset 1|SETBIT s offset 1|GETBIT s offset|BITCOUNT s|BITCOUNT s place place|BITCOUNT s place place unit
BITPOS s bit|BITPOS s bit place|BITPOS s bit place place|BITPOS s bit place place unit|BITOP operation s s s|BITOP operation s s|BITOP OR s s s s
BITFIELD s step step step|BITFIELD s OVERFLOW overflow step step|BITFIELD_RO s step|BITFIELD_RO s GET type field|BITFIELD s
GET s|GET s|SET s text|SET s text option|SET s text option option|SETNX s text|SETEX s seconds text|PSETEX s millis text|GETDEL s|GETSET s text
MGET s s s|MSET s text s text|APPEND s text|STRLEN s|GETRANGE s place place|SETRANGE s position text
SET n number|INCR n|INCRBY n number|DECR n|DECRBY n number|GET n
SADD z members|SADD z many|SREM z members|SREM z many|SISMEMBER z member|SMISMEMBER z members|SCARD z|SMEMBERS z|SMOVE z z member
SINTER z z|SUNION z z|SDIFF z z z|SINTERSTORE z z z|SUNIONSTORE z z z|SDIFFSTORE z z z|SINTERCARD 2 z z|SINTERCARD small z z LIMIT small
SPOP z 0|SPOP z -1|SPOP none|SPOP none 2|SRANDMEMBER z 100000|SRANDMEMBER none|SRANDMEMBER none -3|SSCAN z 0 COUNT 10000 MATCH pattern
DEL k|UNLINK k k|EXISTS k k k|TYPE k|RENAME s s|RENAME z z|RENAME h h|KEYS pattern|SCAN 0 COUNT 1000 MATCH pattern|SCAN 0 COUNT 1000 TYPE SET|DBSIZE
EXPIRE k seconds|EXPIRE k seconds condition|PEXPIRE k millis|EXPIREAT k at condition|PEXPIREAT k 5|TTL k|PTTL k|PERSIST k
PING|PING text|ECHO text|WATCH k|UNWATCH|SELECT database|CLIENT SETNAME member|CLIENT GETNAME|MEMORY USAGE none|NOSUCH k|AUTH text`, "\n")

type drawer struct {
	*rand.Rand
	shapes []string
	step   int
}

func (d *drawer) one(choices string) string {
	all := strings.Split(choices, "|")
	return all[d.IntN(len(all))]
}

func (d *drawer) word(name string) []string {
	var word string
	switch name {
	case "h": // a sketch's bytes depend on the order of its adds, so string commands keep off these
		word = d.one("h0|h1|h2|h0|h1|h2|z0|plain")
	case "s":
		word = d.one("s0|s1|s2|s3|s0|s1|s2|s3|s0|s1|n0|z1")
	case "n":
		word = d.one("n0|n1|n0|n1|s0|z1")
	case "z":
		word = d.one("z0|z1|z2|z3|z2|z3|z4|z4|s3")
	case "k":
		word = d.one("h0|s0|s1|n0|z0|z2|none")
	case "member":
		word = d.one(fmt.Sprintf("%d|m%d|%d||a b", d.IntN(9), d.IntN(2000), d.IntN(9)))
	case "members":
		return d.words("member member member")[:1+d.IntN(3)]
	case "many":
		many := make([]string, 1+d.IntN(700))
		first := d.IntN(1500)
		for i := range many {
			many[i] = fmt.Sprint("m", first+i)
		}
		return many
	case "offset", "position":
		n := []int{d.IntN(40), d.IntN(3000), 65530 + d.IntN(12), d.IntN(300_000), d.IntN(2_600_000)}[d.IntN(5)]
		if name == "position" {
			n /= 8
		}
		word = strconv.Itoa(n)
	case "place":
		word = d.one("-||") + d.one(fmt.Sprintf("1|2|%d|%d|%d|%d|9223372036854775807", d.IntN(30), 8185+d.IntN(12), 65530+d.IntN(12), d.IntN(300_000)))
	case "text":
		text := make([]byte, []int{0, 1, 3, 20, 300, 5000, 20_000}[d.IntN(7)])
		mode := d.IntN(3)
		for i := range text {
			text[i] = []byte{byte(d.Uint32()), 0xff, byte(d.IntN(64) / 63)}[mode]
		}
		word = string(text)
	case "step":
		return d.words(d.one("GET type field|SET type field number|INCRBY type field number|INCRBY type field small"))
	case "option": // with no time in the past, since DBSIZE counts such a key until its server next looks
		return d.words(d.one("NX|XX|GET|KEEPTTL|EX seconds|PX millis|EXAT 4000000000|EX"))
	case "seconds", "millis":
		// The clocks differ, so two of these must be far apart, or the later must also be the longer.
		word = d.one(fmt.Sprintf("%[1]d|%[1]d|%[1]d|0|-1|9223372036854775807", 1_000_000+d.step*100))
		if name == "millis" && len(word) == 7 {
			word += "000"
		}
	case "none":
		word = name
	default:
		word = d.one(map[string]string{
			"bit": "0|1", "unit": "BIT|byte", "operation": "AND|OR|xor|NOT", "overflow": "WRAP|SAT|sat|FAIL", "small": "0|1|2|3|-1|-2",
			"type": "u1|u8|i8|i5|u13|i32|u63|i64|i64|i1|u64|i0", "field": "0|3|#1|#2|100|65530|#1030", "condition": "NX|XX|GT|LT",
			"number": "0|1|-1|7|200|-200|9223372036854775807|-9223372036854775808|4611686018427387904|007|1.5", "at": "1|4000000000|4100000000",
			"pattern": `*|s*|?1|[sz][0-2]|[^s]*|m1*5|\s0|*[1|[2-0]`, "database": "0|0|0|0|1|16",
		}[name])
	}
	return []string{word}
}

func (d *drawer) words(shape string) (args []string) {
	for _, name := range strings.Fields(shape) {
		if name[0] >= 'a' {
			args = append(args, d.word(name)...)
		} else {
			args = append(args, name)
		}
	}
	return args
}

// command spoils one in eight.
func (d *drawer) command() []string {
	d.step++
	args := d.words(d.shapes[d.IntN(len(d.shapes))])
	if slices.Contains([]string{"SPOP", "SRANDMEMBER", "SCAN", "SSCAN", "MEMORY"}, args[0]) {
		return args // a spoiled one could have a reply that rightly differs
	}
	switch d.IntN(24) {
	case 0:
		args = args[:max(1, len(args)-1)]
	case 1:
		args = append(args, "junk")
	case 2:
		if len(args) > 2 && !strings.HasPrefix(args[0], "PF") {
			args[2+d.IntN(len(args)-2)] = d.one("junk|-1||4294967296000")
		}
	}
	return args
}

// essence leaves out what may rightly differ: the order of members, the time left, and an error's words after its code.
func essence(args []string, r reply) string {
	switch {
	case r.kind == '-':
		return strings.Fields(r.text)[0]
	case strings.HasSuffix(args[0], "TTL") && len(r.text) > 2:
		return "some time"
	case strings.HasSuffix(args[0], "SCAN") && r.items != nil:
		r.items[1].sorted()
	case slices.Contains([]string{"SMEMBERS", "SINTER", "SUNION", "SDIFF", "SRANDMEMBER", "KEYS"}, args[0]):
		r.sorted()
	}
	return r.String()
}

func startPeer(t *testing.T) *client {
	peer := testkit.StartRedis(t)
	if !peer.Says("redis_version:7.0.", "info", "server") {
		t.Skip("skipped: the replies are those of Redis 7.0, and later ones check some arguments in another order")
	}
	return dial(t, peer.Address)
}

func TestRepliesEqualRedis(t *testing.T) {
	theirs := startPeer(t)
	for seed := range *seeds {
		// With caches of a few pages, most commands read what the store has.
		options := keyspace.Options{CacheBytes: []int{20_000, 0}[seed%2], SyncEverySecond: seed%4 == 1}
		server := startOn(t, openStore(t, vfs.NewMem()), Config{Keyspace: options})
		ours := server.dial()
		d := &drawer{Rand: rand.New(rand.NewPCG(uint64(seed), 1)), shapes: strings.Split(strings.Join(shapes, "|"), "|")}
		check := func(args []string, got, want reply) {
			if essence(args, got) != essence(args, want) {
				t.Fatalf("seed %d, step %d: %.40q:\n  ours %.300q\ntheirs %.300q", seed, d.step, args[:min(len(args), 14)], got, want)
			}
		}
		both := func(args ...string) { check(args, ours.do(args...), theirs.do(args...)) }
		theirs.do("FLUSHALL")
		for round := range 4000 {
			switch {
			case round%1000 == 0:
				server = server.restart()
				ours = server.dial()
				both("RESET")
				version := strconv.Itoa(2 + round/1000%2)
				ours.do("HELLO", version)
				theirs.do("HELLO", version)
				both("SET", "plain", "text")
			case round%1700 == 0:
				both(d.one("FLUSHDB|FLUSHALL"))
			case round%25 == 0:
				compareTransaction(d, ours, theirs, check)
			default:
				both(d.command()...)
			}
		}
	}
}

func compareTransaction(d *drawer, ours, theirs *client, check func(args []string, got, want reply)) {
	both := func(args ...string) reply {
		want := theirs.do(args...)
		check(args, ours.do(args...), want)
		return want
	}
	// Redis counts more as a change than we do, such as PFCOUNT's rewriting of its cache.
	both("UNWATCH")
	if d.IntN(2) == 0 {
		both(d.words("WATCH n z")...)
		both(d.words(d.one("INCR n|SADD z member|DEL k|SREM z member|EXPIRE k seconds|GET n"))...)
	}
	both("MULTI")
	var queued [][]string
	for range d.IntN(8) {
		args := d.command()
		if args[0] != "WATCH" && both(args...).text == "QUEUED" {
			queued = append(queued, args)
		}
	}
	last := d.one("EXEC|EXEC|EXEC|DISCARD")
	got, want := ours.do(last), theirs.do(last)
	if len(got.items) == 0 || len(got.items) != len(want.items) {
		check([]string{last}, got, want)
	}
	for i := range got.items {
		check(queued[i], got.items[i], want.items[i])
	}
}

func TestSketchesMoveBothWays(t *testing.T) {
	ours, theirs := start(t).dial(), startPeer(t)
	for _, size := range []int{0, 1, 300, 20_000} {
		key := fmt.Sprint("k", size)
		add := []string{"PFADD", key}
		for i := range size {
			add = append(add, strconv.Itoa(i))
		}
		ours.do(add...)
		theirs.do(add...)
		ourBytes, theirBytes := ours.do("GET", key).text, theirs.do("GET", key).text
		ours.do("SET", "moved", theirBytes)
		theirs.do("SET", "moved", ourBytes)
		for _, args := range [][]string{{"PFCOUNT", "moved"}, {"PFADD", "moved", "0"}, {"PFADD", "moved", "x", "y"}, {"PFCOUNT", "moved", key}, {"TYPE", "moved"}} {
			ours.says(strings.Join(args, " "), theirs.do(args...).String())
		}
	}
	for _, damaged := range []string{hll.Magic, hll.Magic + "\x00" + strings.Repeat("x", 20), hll.Magic + "\x01" + strings.Repeat("\xff", 20)} {
		ours.do("SET", "bad", damaged)
		theirs.do("SET", "bad", damaged)
		ours.says("PFCOUNT bad", theirs.do("PFCOUNT", "bad").String())
	}
}
