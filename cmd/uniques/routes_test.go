package main

import (
	"cmp"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/internal/connect/kafka/kafkatest"
	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/serve/auth"
	"github.com/uniques-dev/uniques/internal/serve/httpapi"
	"github.com/uniques-dev/uniques/internal/store/storetest"
	"github.com/uniques-dev/uniques/internal/testkit"
)

// commandsOfRoutes runs in order. Each line has the token that suffices, a command, and the routes that it is there to call.
var commandsOfRoutes = []struct{ token, command, routes string }{
	{"admin", "stream create site --id id --mode exact", "putStream"},
	{"admin", "stream update site --max-values 9", "getStreamSettings putStream"},
	{"write", "ingest site IDS", "getFileMarks sendEvents"},
	{"write", "simulate --brokers BROKERS --topic TOPIC --from 2020-07-01 --to 2020-07-01 --events-per-day 10", ""},
	{"write", "consume site --brokers BROKERS --topic TOPIC --until-end", "getTopicOffsets sendMessages"},
	{"read", "stream list", "listStreams"},
	{"read", "stream show site", "getStream"},
	{"read", "query site", "count"},
	{"read", "member site a", "member"},
	{"read", "cohorts site --last 1d", "cohorts"},
	{"read", "lifecycle site", "lifecycle"},
	{"read", "frequency site", "frequency"},
	{"admin", "stream update site --origin https://blog.example --counter", "putStream"},
	{"", "hit site https://blog.example v1", "hit"},
	{"", "counter site", "counter"},
	{"read", "sets count --all site", "countSet"},
	{"read", "sets members --all site", "listSetMembers"},
	{"read", "redis export site --target REDIS --key uv:{date}", "exportCells"},
	{"admin", "redis import copy --source REDIS --key uv:{date}", "importCells"},

	{"admin", "seen create swipes", "putSeenFilter"},
	{"read", "seen list", "listSeenFilters"},
	{"read", "seen show swipes", "getSeenFilter"},
	{"write", "seen unseen swipes u a", "unseen"},
	{"write", "seen mark swipes u b", "mark"},
	{"write", "seen unmark swipes u b", "unmark"},
	{"read", "seen count swipes u", "countSeen"},
	{"read", "seen members swipes u", "listSeenMembers"},
	{"write", "seen forget swipes u", "forget"},

	{"admin", "deck create near --seen swipes", "putDeck"},
	{"read", "deck list", "listDecks"},
	{"read", "deck show near", "getDeck"},
	{"write", "deck add near PROFILES", "sendProfiles"},
	{"read", "deck profile near me", "getProfile"},
	{"write", "deck next near me", "next"},
	{"write", "deck remove near me", "deleteProfile"},

	{"admin", "list put all IDS", "putList"},
	{"admin", "list remove all IDS", "removeFromList"},
	{"admin", "list add all IDS", "addToList"},
	{"read", "list list", "listLists"},
	{"read", "list show all", "getList"},
	{"read", "list members all", "listListMembers"},

	{"admin", "erase nobody", "erase"},
	{"admin", "token create scraper --can metrics", "putToken"},
	{"admin", "token list", "listTokens"},
	{"admin", "token show scraper", "getToken"},
	{"admin", "token delete scraper", "deleteToken"},

	{"admin", "channel create sms", "putChannel"},
	{"read", "channel list", "listChannels"},
	{"read", "channel show sms", "getChannel"},
	{"admin", "campaign create spring --channel sms --all list=all", "putCampaign"},
	{"read", "campaign list", "listCampaigns"},
	{"read", "campaign show spring", "getCampaign"},
	{"read", "campaign reach spring", "reach"},
	{"write", "campaign claim spring --idempotency-key k", "claim"},
	{"write", "campaign release spring 1-8254c329", "release"},
	{"read", "campaign claims spring", "listClaims"},
	{"read", "campaign claims spring 1-8254c329", "getClaim"},
	{"write", "channel allow sms a", "allow"},
	{"read", "channel why sms a", "channelWhy"},
	{"read", "campaign why spring a", "campaignWhy"},
	{"admin", "channel sends sms IDS --date TODAY", "addSends"},

	{"read", "storage", "storage"},
	{"admin", "backup -", "backup"},
	{"admin", "campaign delete spring", "deleteCampaign"},
	{"admin", "channel delete sms", "deleteChannel"},
	{"admin", "list delete all", "deleteList"},
	{"admin", "deck delete near", "deleteDeck"},
	{"admin", "seen delete swipes", "deleteSeenFilter"},
	{"admin", "stream delete site", "deleteStream"},
}

// Commands reach a server only through the client, so this also shows that each route has its call there.
func TestEveryRouteHasItsCommand(t *testing.T) {
	ids, uncovered := map[string]string{}, map[string]bool{}
	for path, operations := range readOpenAPI(t).Paths {
		for method, operation := range operations {
			if ids[strings.ToUpper(method)+" "+path] = operation.OperationID; strings.HasPrefix(path, "/v1/") {
				uncovered[operation.OperationID] = true
			}
		}
	}
	delete(uncovered, "counterBadge") // counter --badge draws the same image itself, so that it needs no server
	var called sync.Map
	handler := httpapi.New(httpapi.Config{
		Engine: engine.New(storetest.NewMemory(1), time.Now), Log: slog.New(slog.DiscardHandler), Tokens: auth.Tokens{Read: "read", Write: "write", Admin: "admin"},
	})
	running := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := httptest.NewRecorder() // held back until the route is noted
		if handler.ServeHTTP(reply, r); reply.Code < 300 {
			called.Store(ids[r.Pattern], true)
		}
		w.WriteHeader(reply.Code)
		_, _ = reply.Body.WriteTo(w) // the command fails if this does
	}))
	defer running.Close()
	idFile, topic := filepath.Join(t.TempDir(), "ids.txt"), kafkatest.NewTopic(t, 1)
	testkit.Must(t, os.WriteFile(idFile, []byte("a\nb\n"), 0o600))
	places := map[string]string{
		"IDS": idFile, "PROFILES": filepath.Join(testkit.Root(), "examples", "profiles.jsonl"), "TODAY": time.Now().UTC().Format(time.DateOnly),
		"BROKERS": strings.Join(topic.Brokers, ","), "TOPIC": topic.Name,
	}
	hasRedis := false // without it, only its two commands are skipped
	t.Run("redis", func(t *testing.T) { hasRedis = testkit.Program(t, "redis-server") != "" })
	if hasRedis {
		places["REDIS"] = "redis://" + testkit.Redis(t)
	}
	t.Setenv("UNIQUES_SERVER", running.URL)
	for _, c := range commandsOfRoutes {
		args := strings.Fields(c.command)
		for id := range strings.FieldsSeq(c.routes) {
			delete(uncovered, id)
		}
		if slices.Contains(args, "REDIS") && !hasRedis {
			continue
		}
		for i, arg := range args {
			args[i] = cmp.Or(places[arg], arg)
		}
		called.Clear()
		t.Setenv("UNIQUES_TOKEN", c.token)
		call(t, args...)
		for id := range strings.FieldsSeq(c.routes) {
			if _, ok := called.Load(id); !ok {
				t.Errorf("%s did not call %s", c.command, id)
			}
		}
	}
	if len(uncovered) > 0 {
		t.Errorf("these routes have no command here: %v", slices.Sorted(maps.Keys(uncovered)))
	}
}
