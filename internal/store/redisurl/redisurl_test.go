package redisurl

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/uniques-dev/uniques/internal/testkit"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"redis://localhost":                              `redis://localhost [localhost:6379] "" "" 0 "" "" false`,
		"redis://:s3cret@h:1/2":                          `redis://h:1/2 [h:1] "" "s3cret" 2 "" "" false`,
		"redis://s3cret@h/":                              `redis://h/ [h:6379] "" "s3cret" 0 "" "" false`,
		"rediss://me:s3%2F+:@t@[::1],b.c:7":              `rediss://[::1],b.c:7 [[::1]:6379 b.c:7] "me" "s3/+:@t" 0 "" "" true`,
		"redis+sentinel://a,b:1/main/3":                  `redis+sentinel://a,b:1/main/3 [a:26379 b:1] "" "" 3 "main" "" false`,
		"rediss+sentinel://a/m?sentinel_password=s3+%26": `rediss+sentinel://a/m [a:26379] "" "" 0 "m" "s3+&" true`,
	} {
		u, err := Parse(text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		o := u.Options
		if got := fmt.Sprintf("%s %v %q %q %d %q %q %t", u, o.Addrs, o.Username, o.Password, o.DB, o.MasterName, o.SentinelPassword, o.TLSConfig != nil); got != want {
			t.Errorf("%s: %s, want %s", text, got, want)
		}
	}
	for _, text := range []string{
		"", "s3cret", "localhost:6379", "http://:s3cret@h", "redis://", "redis://me:s3cret", "redis://me:1/s3cret@h", "redis://me:1?s3cret@h",
		"redis://:s3cret#@h", "redis://:s3cret%zz@h", "redis://h:0", "redis://h:65536", "redis://h,", "redis://h/s3cret", "redis://h/-1",
		"redis://h?password=s3cret", "redis://h?s3cret", "redis://h?ca=x", "rediss://h?ca=missing", "rediss://h?ca=redisurl.go", "rediss://h?key=x",
		"redis+sentinel://:s3cret@h", "redis+sentinel://h//2", "redis+sentinel://h/m?sentinel_password=a@s3cret", "redis://h\n",
	} {
		if _, err := Parse(text); err == nil || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestConnect(t *testing.T) {
	cluster, single := testkit.StartCluster(t, 1), testkit.StartRedis(t, "--requirepass", "s3cret").Address
	down := fmt.Sprint("127.0.0.1:", testkit.FreePort(t))
	for text, want := range map[string]string{
		cluster.URL: "3 primaries",
		"redis://" + down + "," + cluster.Nodes[4].Address: "3 primaries",
		cluster.URL + "/1":                       "DB|SELECT|database",
		"redis://:s3cret@" + single + "/1":       "1 primaries",
		"redis://:s3cret@" + single + "," + down: "not part of a Cluster",
		"redis://:s3cret2@" + single:             "password is wrong",
		"redis://" + single:                      "password is wrong or missing",
		"redis://:s3cret@" + down:                "connect to redis://" + down,
	} {
		u, err := Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		c, err := u.Connect(t.Context())
		if err == nil {
			var primaries atomic.Int64
			err = EachPrimary(t.Context(), c, func(ctx context.Context, primary *redis.Client) error {
				primaries.Add(1)
				return primary.Ping(ctx).Err()
			})
			err = fmt.Errorf("%d primaries: %w, %w", primaries.Load(), err, c.Close())
		}
		if !regexp.MustCompile(want).MatchString(err.Error()) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: %v, want %s", text, err, want)
		}
	}
}
