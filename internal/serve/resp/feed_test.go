package resp

import (
	"fmt"
	"log/slog"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/keyspace"
	"github.com/uniques-dev/uniques/internal/input/rediskey"
	"github.com/uniques-dev/uniques/internal/serve/httpapi"
	"github.com/uniques-dev/uniques/internal/store/eachstore"
	"github.com/uniques-dev/uniques/internal/store/redisstore"
	"github.com/uniques-dev/uniques/internal/testkit"
)

func (r *running) putStream(name string, settings api.StreamSettings) {
	r.t.Helper()
	_, err := r.Engine.PutStream(r.t.Context(), name, settings)
	testkit.Must(r.t, err)
}

// wantEvents checks the events of the clock's hour.
func (r *running) wantEvents(name string, want int64) {
	r.t.Helper()
	reply, err := r.Engine.Count(r.t.Context(), name, api.CountQuery{Selection: api.Selection{From: "2026-07-15T12", To: "2026-07-15T12"}})
	testkit.Must(r.t, err)
	if reply.Total.Events == nil || *reply.Total.Events != want {
		r.t.Errorf("%s: got %+v, want %d events", name, reply.Total, want)
	}
}

func (r *running) wantMetrics(lines ...string) {
	r.t.Helper()
	page := httptest.NewRecorder()
	config := httpapi.Config{Engine: r.Engine, Log: slog.New(slog.DiscardHandler), Collectors: r.Collectors()}
	httpapi.New(config).ServeHTTP(page, httptest.NewRequest("GET", "http://localhost/metrics", nil))
	for _, line := range lines {
		if !strings.Contains(page.Body.String(), line+"\n") {
			r.t.Errorf("the metrics lack %s", line)
		}
	}
}

func TestFeeds(t *testing.T) {
	for _, mode := range []string{api.ModeApprox, api.ModeExact} {
		server := startOn(t, openStore(t, vfs.NewMem()), Config{Keyspace: keyspace.Options{SyncEverySecond: mode == api.ModeExact}})
		c := server.dial()
		c.says("PFADD uv:/a:2026-07-15 early", ":1")
		server.putStream("site", api.StreamSettings{Mode: mode, Feed: []string{"uv:{page}:{date}", "ever:{page}", "dau:{date}"}, Keep: api.Keep{Day: "30d", Month: "30d"}})
		server.putStream("other", api.StreamSettings{Feed: []string{"uv:*:{date}"}})
		c.says(
			"MULTI", "+OK", // one write has events of several feeds and streams, and a day that has passed
			"PFADD uv:/a:2026-07-15 ann bob", "+QUEUED", "SADD ever:/b ann cy", "+QUEUED", "PFADD uv:/c:20260714 dee", "+QUEUED", "SETBIT dau:2026-07-15 7 1", "+QUEUED",
			"EXEC", "*[:1 :2 :1 :0]",
			"PFADD uv:/a:2026-07-15 ann", ":0", "SETBIT dau:2026-07-15 8 0", ":0", "SADD uv:/a:2026-07-15 wrong", "-WRONGTYPE…", "PFADD unrelated x", ":1",
			"PFADD uv:/a:2026-13-45 x", ":1", "SETBIT dau:2020-01-01 5 1", ":0", "PFCOUNT uv:/a:2026-13-45", ":1",
			"UQ.COUNT site", ":5", "UQ.COUNT site from today", ":4", "UQ.COUNT site WHERE page=/a where page=/b", ":3",
			"UQ.COUNT site from yesterday to yesterday where page=/c", ":1", "UQ.COUNT other", ":3",
			"FLUSHALL", "+OK", "UQ.COUNT site", ":5",
		)
		server.wantEvents("site", 6)
		server.wantMetrics(`uniques_feed_events_total{outcome="rejected"} 3`, `uniques_feed_events_total{outcome="accepted"} 11`, `uniques_resp_commands_total{command="sadd"} 2`)

		server.putStream("site", api.StreamSettings{Mode: mode}) // which leaves the feeds as they are
		c.says("SADD ever:/b eve", ":1", "UQ.COUNT site", ":6")
		server.putStream("site", api.StreamSettings{Mode: mode, By: []string{"page"}, Feed: []string{}})
		testkit.Must(t, server.Engine.DeleteStream(t.Context(), "other"))
		c.says("PFADD uv:/a:2026-07-15 fay", ":1", "UQ.COUNT site", ":6")
	}
}

func TestIdsThatComeOneByOneToAPastDayAllCount(t *testing.T) {
	server := start(t)
	server.putStream("site", api.StreamSettings{Feed: []string{"dau:{date}"}})
	c := server.dial()
	for n := range 40 {
		c.do("SETBIT", "dau:2026-07-14", fmt.Sprint(n%30), "1")
	}
	c.says("UQ.COUNT site", ":30")
}

func TestFeedUnwrapsWhatSpringWrites(t *testing.T) {
	server := start(t)
	server.putStream("site", api.StreamSettings{Mode: api.ModeExact, Serializer: "jdk", Feed: []string{"uv:{date}"}})
	wrap := func(s rediskey.Serializer, text string) string { return string(s.Wrap(nil, []byte(text))) }
	c := server.dial()
	c.do("PFADD", wrap(rediskey.JDK, "uv:2026-07-15"), wrap(rediskey.JDK, "ann"), wrap(rediskey.JDKLong, "7"), "\xac\xed\x00\x05junk")
	members, err := server.Engine.Members(t.Context(), api.Set{Stream: "site"}, api.Page{})
	if got := fmt.Sprint(members.IDs, err); got != "[7 ann] <nil>" {
		t.Errorf("got %s", got)
	}
	server.wantMetrics(`uniques_feed_events_total{outcome="rejected"} 1`)
}

func TestFeedsThatAreRefused(t *testing.T) {
	server := start(t)
	for _, feed := range []string{"", "uv:{hour}", "uv:{id}:{date}", "uv:{a}:{a}"} {
		if _, err := server.Engine.PutStream(t.Context(), "s", api.StreamSettings{Feed: []string{feed}}); api.SettingOf(err) != "feed" {
			t.Errorf("%q: got %v", feed, err)
		}
	}
}

func TestOurCommands(t *testing.T) {
	server := start(t)
	server.putStream("site", api.StreamSettings{ID: []string{"user"}, By: []string{"page"}})
	_, err := server.Engine.PutSeenFilter(t.Context(), "cards", api.SeenSettings{})
	testkit.Must(t, err)
	_, err = server.Engine.PutChannel(t.Context(), "sms", api.ChannelSettings{})
	testkit.Must(t, err)
	server.dial().says(
		"UQ.ONCE k0 UQ.ALLOW sms ann bob", "*[:1 :1]", "UQ.ONCE k0 UQ.ALLOW sms ann bob", "*[:1 :1]", "UQ.ALLOW sms cy ann", "*[:1 :0]",
		"UQ.ADD site user ann page /a", ":1", "UQ.ADD site user bob page /a user ann page /b", ":2", "UQ.ADD site user", "-ERR wrong number…",
		"UQ.ADD site user x time never", "-ERR every event was rejected…", "UQ.ADD none user x", "-ERR there is no stream…",
		"UQ.ONCE k1 UQ.ADD site user cy", ":1", "UQ.ONCE k1 UQ.ADD site user cy", ":1", "UQ.ONCE k1 UQ.ADD site user dee", "-ERR this Idempotency-Key…",
		"UQ.COUNT site", ":3", "UQ.COUNT site where page=/b last 7d", ":1", "UQ.COUNT site color red", "-ERR unknown parameter…",
		"UQ.UNSEEN cards ann 2 a b c", "*[$a $b]", "UQ.ONCE k2 UQ.UNSEEN cards ann 2 a c d e", "*[$c $d]", "UQ.ONCE k2 UQ.UNSEEN cards ann 2 a c d e", "*[$c $d]",
		"UQ.UNSEEN cards ann 5 a c", "*[]", "UQ.UNSEEN cards ann 0 z", "-ERR limit…",
		"UQ.ONCE k3 INCR n", "-ERR UQ.ONCE runs…", "UQ.ONCE k3 UQ.ONCE k4 UQ.COUNT site", "-ERR UQ.ONCE runs…",
		"MULTI", "+OK", "UQ.ADD site user z", "-ERR a UQ. command…", "EXEC", "-EXECABORT…",
	)
	server.wantEvents("site", 4)
}

func TestSharedStoreTakesOnlyFeedsAndOurCommands(t *testing.T) {
	server := startOn(t, eachstore.Redis(t, "redis://"+testkit.Redis(t), redisstore.Options{Shards: 3}), Config{})
	server.putStream("site", api.StreamSettings{Feed: []string{"uv:{page}:{date}"}})
	const refused = "-ERR this server's store is Redis…"
	server.dial().says(
		"PFADD uv:/a:2026-07-15 ann bob", ":1", "EXPIRE uv:/a:2026-07-15 100", ":1", "SETBIT uv:/b:2026-07-14 7 1", ":0",
		"MULTI", "+OK", "SADD uv:/b:2026-07-15 ann", "+QUEUED", "EXEC", "*[:1]", "UQ.ADD site id cy", ":1",
		"PFADD other x", refused, "PFCOUNT uv:/a:2026-07-15", refused, "GET k", refused, "DBSIZE", refused, "UQ.COUNT site", ":4",
	)
	server.wantEvents("site", 4)
}
