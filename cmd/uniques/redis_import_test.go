package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/testkit"
)

// importWorld is a Redis to read, as a user who may neither write nor send INFO, and a server.
type importWorld struct {
	*testing.T
	source *testkit.RedisServer
	client *client.Client
}

func newImportWorld(t *testing.T) *importWorld {
	source := testkit.StartRedis(t, strings.Fields("--user reader on >secret ~* +@read -@hyperloglog +@connection")...)
	address := freeAddress(t)
	startServer(t, t.TempDir(), address)
	t.Setenv("UNIQUES_REDIS_SOURCE", "redis://reader:secret@"+source.Address)
	t.Setenv("UNIQUES_SERVER", "http://"+address)
	return &importWorld{T: t, source: source, client: client.New("http://"+address, "")}
}

func (w *importWorld) expect(linesAndWants ...string) {
	w.Helper()
	for i := 0; i < len(linesAndWants); i += 2 {
		expectRun(w.T, linesAndWants[i], linesAndWants[i+1])
	}
}

func (w *importWorld) output(args ...string) (stdout, stderr string) {
	var out, errs bytes.Buffer
	run(w.Context(), args, strings.NewReader(""), &out, &errs)
	return out.String(), errs.String()
}

func (w *importWorld) send(stream, day string, ids ...string) {
	w.Helper()
	var events []api.Event
	for _, id := range ids {
		events = append(events, api.Event{"id": id, "time": day})
	}
	_, err := w.client.Send(w.Context(), stream, "", events...)
	testkit.Must(w, err)
}

func (w *importWorld) loadWrittenKeys() {
	for _, command := range testkit.WrittenKeys(w) {
		args := make([]any, len(command))
		for i, word := range command {
			args[i] = word
		}
		w.source.Do(args...)
	}
}

func TestRedisImportOfSerializedKeys(t *testing.T) {
	w := newImportWorld(t)
	w.loadWrittenKeys()
	for name, serializer := range map[string]string{
		"spring-jdk": "jdk", "spring-long": "jdk-long", "spring-int": "jdk-int", "spring-json": "json",
		"php-text": "php", "php-int": "php-int", "php-json": "json-php",
	} {
		family, _, _ := strings.Cut(serializer, "-")
		w.expect(
			fmt.Sprintf("redis import %s --key %[1]s:set:{date}", name), "1 give --serializer "+family,
			"stream show "+name, "1 no stream",
			fmt.Sprintf("redis import %s --key %[1]s:set:{date} --serializer %s", name, family), "0 imported 1, skipped 0",
			fmt.Sprintf("redis import %s-hll --key %[1]s:hll:{date} --serializer %s", name, serializer), "0 cannot be unwrapped")
		for _, stream := range []string{name, name + "-hll"} {
			w.send(stream, "2020-07-01", testkit.WrittenIDs(strings.HasSuffix(name, "long") || strings.HasSuffix(name, "int"))...)
			w.expect("query "+stream+" --json", `0 "uniques":40,`)
		}
	}
	w.source.Do("sadd", "binary:2020-07-01", "\x01\x02\t", "\x01\x02\n")
	w.expect(
		"redis import new --key spring-jdk:hll:{date}", "1 jdk-long for Longs",
		"redis import spring-jdk-hll --key spring-jdk:hll:{date}", "0 imported 1",
		"redis import spring-jdk-hll --key php-text:hll:{date} --serializer php", "1 would count twice",
		"redis import other --key spring-other:set:{date} --serializer jdk", "1 only strings and integers are ids",
		"redis import other --key php-igbinary:set:{date}", "1 igbinary, which cannot be read",
		"redis import binary --key binary:{date}", "1 trimmed as a space",
		"redis import raw --key php-text:set:{date} --serializer none", "0 imported 1",
		`member raw s:2:"u5";`, "0 true",
		"redis import raw --key {date} --serializer kryo", "2 is not one of jdk")
}

func TestRedisImportAfterWritingToBoth(t *testing.T) {
	w := newImportWorld(t)
	w.expect("stream create site", "0 ")
	var ids []string
	for i := range 50 {
		ids = append(ids, fmt.Sprint("u", i%20))
		w.source.Do("pfadd", "uv:2020-7-2", ids[i])
		w.source.Do("incr", "pv:2020-7-2:shard"+fmt.Sprint(i%2))
	}
	w.send("site", "2020-07-02", ids...)
	w.source.Do("pfadd", "uv:2020-7-1", "a", "b")
	w.source.Do("pfadd", "uv:2020-6-30", "c")
	w.source.Do("pfadd", "prod:UV:2020-6-29", "d")
	w.source.Do("set", "pv:2020-07-01:shard0", 4)
	w.source.Do("set", "pv:2020-7-1:shard1", 3)
	w.expect(
		"redis import site --key uv:{date} --since 2020-07", "0 2 hll, from 2020-07-01 to 2020-07-02; 1 outside the range",
		"query site --per day --csv", "0 2020-07-01,,2,false",
		"query site --per day --csv", "0 2020-07-02,50,20,true",
		"redis import site --key uv:{date} --until 2019-01", "1 none of the 3 keys",
		"redis import site --key uv:{date} --since soon", "2 cannot read the period",
		"redis import site --key uv:{date} --since 2020-07", `0 nearly fit the pattern: 1, such as "prod:UV:2020-6-29"`,
		"redis import site --key pv:{date}:* --type counter", "0 4 counter",
		"redis import site --key pv:{date}:* --type counter", "0 4 counter",
		"query site --json", `0 "total":{"events":57,"uniques":22,`)
}

func TestRedisImportOfCheckIns(t *testing.T) {
	w := newImportWorld(t)
	for user := 1; user <= 60; user++ {
		for day := 1; day <= 30; day++ {
			if day%(user%5+1) == 0 {
				w.source.Do("setbit", fmt.Sprintf("sign:%d:202006", user), day-1, 1)
				w.source.Do("setbit", fmt.Sprintf("late:%d:202006", user), day, 1)
			}
		}
	}
	w.source.Do("set", "sign:61:202006", "0") // days 3 and 4
	w.source.Do("setbit", "year:app:7:2020", 365, 1)
	w.expect(
		"redis import sign --key sign:{user}:{month}", "1 give --bit day",
		"redis import sign --key sign:*:{month} --type bitmap", "1 give --bit day",
		"redis import sign --key sign:{user}:{month} --bit day", `0 made the exact stream "sign" in the zone UTC`,
		"query sign --json", `0 "uniques":61,`,
		"query sign --per day --csv", "0 2020-06-01,,12,true",
		"query sign --per day --csv", "0 2020-06-04,,37,true",
		"redis import late --key late:{user}:{month} --bit day --dry-run", "1 bit 30 is no day of 2020-06",
		"redis import late --key late:{user}:{month} --bit day --first-day 0 --until 2020-06-01", "0 imported 60",
		"query late --json", `0 "uniques":12,`,
		"redis import year --key year:{app}:{user}:{year} --bit day", "2 needs --id",
		"redis import year --key year:{app}:{user}:{year} --bit day --id user", "0 imported 1",
		"member year 7 --where app=app --from 2020-12-31", "0 true",
		"redis import ids --key sign:{user}:{month} --bit id", "0 imported 61")
}

func TestRedisImportOfAllTimeKeysAndManyCounters(t *testing.T) {
	w := newImportWorld(t)
	w.source.Do("eval", "for i = 1, 1500 do redis.call('set', 'pv:p' .. i .. ':2020-07-01', i) end return 1", 0)
	_, stderr := w.output("redis", "import", "pv", "--key", "pv:{page}:{date}")
	if strings.Count(stderr, "\n") > 6 || !strings.Contains(stderr, "1,497 more") || !strings.Contains(stderr, "--type counter") || strings.Contains(stderr, "bitmap") {
		t.Error(stderr)
	}
	w.source.Do("pfadd", "uv:home", "a", "b")
	w.source.Do("pfadd", "uv:home:2020-07-01", "c")
	w.expect(
		"redis import pv --key pv:{page}:{date} --type bitmap --dry-run", "0 give --type counter",
		"redis import pv --key pv:{page}:{date} --type counter", "0 imported 1,500",
		"query pv --json", `0 "events":1125750,`,
		"redis import all --key uv:{page}", "2 --period for all-time keys",
		"redis import all --key uv:{page} --period 2020-06", "0 imported 1, skipped 0; 1 hll, from 2020-06 to 2020-06",
		"query all --by page --csv", "0 home,,2,")
}

func TestRedisImportFollows(t *testing.T) {
	w := newImportWorld(t)
	w.source.Do("sadd", "uv:2020-07-01", "a")
	ctx, interrupt := context.WithTimeout(t.Context(), time.Minute)
	defer interrupt()
	var output bytes.Buffer
	code := make(chan int)
	go func() {
		code <- run(ctx, strings.Fields("redis import site --key uv:{date} --follow --every 10ms"), strings.NewReader(""), &output, &output)
	}()
	await := func(uniques int64) {
		testkit.Eventually(t, fmt.Sprint("the stream has ", uniques), func() bool {
			reply, err := w.client.Count(t.Context(), "site", api.CountQuery{})
			return err == nil && reply.Total.Uniques == uniques
		})
	}
	await(1)
	w.source.Do("sadd", "uv:2020-07-01", "b")
	await(2)
	w.source.Kill()
	w.source.Restart()
	w.source.Do("sadd", "uv:2020-07-02", "b", "c")
	await(3)
	interrupt()
	if got := <-code; got != 0 {
		t.Errorf("exit %d: %s", got, &output)
	}
}

// Each command that a scan prints works as it stands.
func TestRedisScan(t *testing.T) {
	w := newImportWorld(t)
	for _, command := range []string{
		"pfadd uv:home:2020-07-01 a", "pfadd uv:about:2020-07-01 a", "pfadd uv:/a:b:2020-7-2 a", "pfadd total:/a a", "pfadd total:/b a",
		"incr pv:20200701:/a", "incr pv:20200702:/b", "setbit active_20200701 900 1", "sadd hour:2020070109 x",
		"setbit sign:1:202007 3 1", "setbit sign:2:202007 30 1", "setbit year:1:2020 99 1",
		"hset user:1 name x", "hset user:2020 name y", "set session:0123456789abcdef01234567 text",
	} {
		var args []any
		for word := range strings.FieldsSeq(command) {
			args = append(args, word)
		}
		w.source.Do(args...)
	}
	w.source.Do("sadd", "\xac\xed\x00\x05t\x00\x0eusers:20200701", "\xac\xed\x00\x05t\x00\x02u1")
	want := map[string]string{
		"uv:{page}:{date}": "hll 3", "total:{page}": "hll 2", "pv:{date}:{page}": "counter 2", "active_{date}": "bitmap 1", "hour:{date}{hour}": "set 1",
		"sign:{user}:{month}": "bitmap 2", "year:{user}:{year}": "bitmap 1", "user:{value}": "hash 2", "session:{value}": "text 1", "users:{date}": "set 1",
	}
	stdout, stderr := w.output("redis", "scan", "--json")
	var reply struct {
		Patterns []struct {
			Pattern, Type, Command string
			Keys, Bytes            int
		}
	}
	if err := json.Unmarshal([]byte(stdout), &reply); err != nil || len(reply.Patterns) != len(want) {
		t.Fatalf("%v\n%s%s", err, stdout, stderr)
	}
	for _, p := range reply.Patterns {
		if fmt.Sprint(p.Type, " ", p.Keys) != want[p.Pattern] || p.Bytes == 0 || (p.Command == "") != (p.Type == "hash" || p.Type == "text") {
			t.Errorf("%+v", p)
		}
		if p.Command != "" {
			w.expect(strings.ReplaceAll(strings.TrimPrefix(p.Command, "uniques "), "'", ""), fmt.Sprintf("0 imported %d, skipped 0", p.Keys))
		}
	}
	w.expect("redis scan --match uv:* --source redis://reader:secret@"+w.source.Address, "0 uniques redis import uv --key 'uv:{page}:{date}'\n")
}
