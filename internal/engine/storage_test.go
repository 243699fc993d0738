package engine_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/store/eachstore"
	"github.com/uniques-dev/uniques/internal/store/pebblestore"
	"github.com/uniques-dev/uniques/internal/store/redisstore"
	"github.com/uniques-dev/uniques/internal/testkit"
)

// fillAndMeasure stores UUIDs and numbers, and checks that the report names each part.
func fillAndMeasure(t *testing.T, e *engine.Engine) api.StorageReport {
	ctx, random := t.Context(), rand.New(rand.NewPCG(1, 2))
	var events []api.Event
	var numbers strings.Builder
	for range 5000 {
		id := fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64())
		events = append(events, api.Event{"id": id[:8] + "-" + id[8:12] + "-" + id[12:16] + "-" + id[16:20] + "-" + id[20:]})
		fmt.Fprintln(&numbers, random.IntN(1_000_000))
	}
	check := func(_ any, err error) { t.Helper(); testkit.Must(t, err) }
	check(e.PutStream(ctx, "site", api.StreamSettings{Mode: api.ModeExact}))
	check(e.Send(ctx, "site", "", events...))
	check(e.PutList(ctx, "phones", strings.NewReader(numbers.String()), api.Upload{}))
	check(e.PutList(ctx, "gone", strings.NewReader("1\n"), api.Upload{}))
	testkit.Must(t, e.DeleteList(ctx, "gone"))
	check(e.PutSeenFilter(ctx, "swipes", api.SeenSettings{}))
	check(e.PutChannel(ctx, "sms", api.ChannelSettings{}))

	report, err := e.Storage(ctx)
	testkit.Must(t, err)
	var names []string
	var sum int64
	for _, part := range report.Parts {
		names = append(names, strings.TrimSpace(part.Kind+" "+part.Name))
		sum += part.Bytes
	}
	isSorted := slices.IsSortedFunc(report.Parts, func(a, b api.StoragePart) int { return cmp.Compare(b.Bytes, a.Bytes) })
	if !isSorted || sum != report.Bytes || names[0] != "dictionary" || names[1] != "list phones" {
		t.Errorf("the report is %+v", report)
	}
	for _, want := range []string{"stream site", "seen filter swipes", "channel sms", "deleted"} {
		if !slices.Contains(names, want) {
			t.Errorf("no %s among %q", want, names)
		}
	}
	return report
}

func expectAbout(t *testing.T, reported, held int64) {
	t.Helper()
	t.Logf("%d bytes are reported, and %d held", reported, held)
	if reported < held*2/3 || reported > held*3/2 {
		t.Error("those are too far apart")
	}
}

func TestStorageIsAboutWhatTheDiskHolds(t *testing.T) {
	s, err := pebblestore.Open(t.TempDir(), pebblestore.Options{})
	testkit.Must(t, err)
	defer func() { testkit.Must(t, s.Close()) }()
	report := fillAndMeasure(t, engine.New(s, time.Now))
	expectAbout(t, report.Bytes, *report.DiskBytes)
}

func TestStorageIsAboutWhatRedisHolds(t *testing.T) {
	redis := testkit.StartRedis(t)
	used := func() int64 {
		digits := regexp.MustCompile(`used_memory:(\d+)`).FindStringSubmatch(redis.Do("INFO", "memory").String())[1]
		n, err := strconv.ParseInt(digits, 10, 64)
		testkit.Must(t, err)
		return n
	}
	report := fillAndMeasure(t, engine.New(eachstore.Redis(t, "redis://"+redis.Address, redisstore.Options{Shards: 3}), time.Now))
	full := used()
	testkit.Must(t, redis.Do("FLUSHALL", "SYNC").Err())
	expectAbout(t, report.Bytes, full-used())
}
