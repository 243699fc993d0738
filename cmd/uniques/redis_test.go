package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/internal/testkit"
)

// expectRun runs a command line in this process. want is the exit code, a space, and some of its output, which has no password.
func expectRun(t *testing.T, line, want string) {
	t.Helper()
	var output bytes.Buffer
	code := run(t.Context(), strings.Fields(line), strings.NewReader(""), &output, &output)
	if fmt.Sprint(code) != want[:1] || !strings.Contains(output.String(), want[2:]) || strings.Contains(output.String(), "secret") {
		t.Errorf("%s\nexit %d: %s\nwant %s", line, code, &output, want)
	}
}

func TestRedisImportAndExport(t *testing.T) {
	source, data := testkit.StartRedis(t), filepath.Join(t.TempDir(), "data")
	source.Do("pfadd", "uv:/:2020-07-01", "a", "b", "c")
	source.Do("pfadd", "uv:/pricing:20200702", "c", "d")
	source.Do("setbit", "active:20200701", 0, 1)
	source.Do("sadd", "hourly:2020070109", "x")
	source.Do("pfadd", "mixed:20200701", "x")
	source.Do("hset", "mixed:20200702", "x", 1)
	expand := strings.NewReplacer("URL", "redis://"+source.Address, "HOST", source.Address, "DATA", "--data "+data).Replace
	expectRun(t, expand("redis import site --source URL --key uv:{page}:{date} --dry-run DATA"), "0 would import 2, skipped 0; 2 hll, from 2020-07-01 to 2020-07-02")
	if _, err := os.Stat(data); err == nil {
		t.Error("a dry run made a store")
	}
	for _, c := range [][2]string{
		{"redis import site --source URL --key uv:{page}:{date} --id user DATA", "0 imported 2, skipped 0"},
		{"query site --by page --csv DATA", "0 /,,3,false"},
		{"query site --json DATA", `0 "total":{"events":null,"uniques":4,`},
		{"redis import site --source URL --key uv:{ad}:{date} --dry-run DATA", `1 not counted by "ad"`},
		{"redis import site --source URL --key uv:{page}:{date} --tz Asia/Shanghai DATA", "1 neither can change"},
		{"redis import site --source URL --key mixed:{date} DATA", `1 "mixed:20200702": skipped: it is a hash`},
		{"redis import app --from URL --key active:{date} --offset 1 --json DATA", `0 {"keys":1,"skipped":0,"types":{"bitmap":1},"first":"2020-07-01"`},
		{"member app 1 DATA", "0 true"},
		{"redis import app --source URL --key uv:*:{date} DATA", "1 import them to an approx one"},
		{"redis import hours --source URL --key hourly:{date}{hour} --tz Asia/Shanghai DATA", "0 1 set"},
		{"query hours --per hour --csv DATA", "0 2020-07-01T09:00+08:00,,1,true"},
		{"redis import new --source URL --key uv:{date} DATA", `1 one that comes near is "uv:/:2020-07-01"`},
		{"redis import new --source URL --key mixed:{date} --type set DATA", "1 every key was skipped"},
		{"stream show new DATA", "1 no stream"},
		{"redis import new --source URL --key uv DATA", "2 --key: want {date}"},
		{"redis import new --source URL --key {date} --tz Mars DATA", "2 unknown time zone"},
		{"redis import new --key {date} DATA", "2 --source redis://HOST:PORT"},
		{"redis import new --source HOST --key {date} DATA", "2 --source: want a URL"},
		{"redis import new --source redis://nobody:secret@HOST --key {date} DATA", "1 password is wrong"},
		{fmt.Sprintf("redis import new --source redis://:secret@127.0.0.1:%d --key {date} DATA", testkit.FreePort(t)), "1 connect to"},
		{"redis export site --target URL --key out:{date}:* DATA", "2 nothing to put for *"},
		{"redis export site --target URL --key out:{month} --no-dashes DATA", "0 exported 1, skipped 0"},
		{"redis export site --target URL --key out:{page}:{date} --from 2020-07-02 --to 2020-07-31 DATA", "0 exported 1, skipped 0"},
	} {
		expectRun(t, expand(c[0]), c[1])
	}
	for key, want := range map[string]int64{"out:202007": 5, "out:/pricing:2020-07-02": 2} {
		if got, err := source.Do("pfcount", key).Int64(); got != want {
			t.Errorf("%s: %d, %v", key, got, err)
		}
	}
	source.Do("config", "set", "maxmemory", 1)
	expectRun(t, expand("redis export site --target URL --key full:{date} DATA"), "1 OOM")
}
