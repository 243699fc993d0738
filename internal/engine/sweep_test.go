package engine_test

import (
	"fmt"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/store/eachstore"
	"github.com/uniques-dev/uniques/internal/store/redisstore"
	"github.com/uniques-dev/uniques/internal/testkit"
)

// Every command that writes ends with Tidy, so its cost must not grow with the streams and their dimensions.
func TestTidyMakesFewScriptCalls(t *testing.T) {
	server := testkit.StartRedis(t)
	e := engine.New(eachstore.Redis(t, "redis://"+server.Address, redisstore.Options{}), time.Now)
	for n := range 10 {
		_, err := e.PutStream(t.Context(), fmt.Sprint("s", n), api.StreamSettings{By: []string{"a", "b", "c"}})
		testkit.Must(t, err)
	}
	testkit.Must(t, e.Tidy(t.Context()))
	server.Do("config", "resetstat")
	testkit.Must(t, e.Tidy(t.Context()))
	stats, _ := server.Do("info", "commandstats").Text()
	calls, _ := strconv.Atoi(regexp.MustCompile(`evalsha:calls=(\d+)`).FindStringSubmatch(stats)[1])
	if calls > 3*redisstore.DefaultShards {
		t.Errorf("%d calls", calls)
	}
}
