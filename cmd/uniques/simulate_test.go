//go:build unix

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"syscall"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/testkit"
)

func TestSimulateToKafka(t *testing.T) {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(3, "visits"))
	testkit.Must(t, err)
	defer cluster.Close()
	broker := cluster.ListenAddrs()[0]
	truth := countReply(t, "simulate", "--brokers", broker, "--topic", "visits", "--last", "3d", "--events-per-day", "1000").Total
	consumer, err := kgo.NewClient(kgo.SeedBrokers(broker), kgo.ConsumeTopics("visits"))
	testkit.Must(t, err)
	defer consumer.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	devices, events := map[string]bool{}, int64(0)
	for events < *truth.Events {
		fetches := consumer.PollFetches(ctx)
		testkit.Must(t, fetches.Err())
		for _, record := range fetches.Records() {
			var event api.Event
			if testkit.Must(t, json.Unmarshal(record.Value, &event)); event["device"] != string(record.Key) {
				t.Fatalf("the key of %s is %q", record.Value, record.Key)
			}
			devices[event["device"]], events = true, events+1
		}
	}
	if events < 1000 || events != *truth.Events || int64(len(devices)) != truth.Uniques {
		t.Errorf("%d events and %d devices, want %d and %d", events, len(devices), *truth.Events, truth.Uniques)
	}
	dir := t.TempDir()
	call(t, "consume", "site", "--data", dir, "--brokers", broker, "--topic", "visits", "--id", "device", "--mode", "exact", "--until-end")
	if counted := countReply(t, "query", "site", "--data", dir).Total; !reflect.DeepEqual(counted, truth) {
		t.Errorf("consumed %d events and %d devices, want %d and %d", *counted.Events, counted.Uniques, *truth.Events, truth.Uniques)
	}
}

func eventsOf(ctx context.Context, c *client.Client, stream string) int64 {
	if reply, err := c.Count(ctx, stream, api.CountQuery{}); err == nil {
		return *reply.Total.Events
	}
	return 0
}

func TestInterruptedLiveTrafficPrintsItsCounts(t *testing.T) {
	address := freeAddress(t)
	startServer(t, t.TempDir(), address)
	c := client.New("http://"+address, "")
	var stdout bytes.Buffer
	live := exec.Command("uniques", "simulate", "site", "--server", c.Server, "--rate", "500", "--json")
	live.Stdout = &stdout
	testkit.Must(t, live.Start())
	defer kill(live)
	testkit.Eventually(t, "events come", func() bool { return eventsOf(t.Context(), c, "site") > 0 })
	testkit.Must(t, live.Process.Signal(syscall.SIGINT))
	testkit.Must(t, live.Wait())
	var truth api.CountReply
	testkit.Must(t, json.Unmarshal(stdout.Bytes(), &truth))
	if events := eventsOf(t.Context(), c, "site"); events != *truth.Total.Events {
		t.Errorf("the stream has %d events, and the true count is %d", events, *truth.Total.Events)
	}
}

func TestDemo(t *testing.T) {
	ctx, dir, address := t.Context(), t.TempDir(), freeAddress(t)
	var stdout, stderr bytes.Buffer
	demo := exec.Command("uniques", "serve", "--demo", "--listen", address)
	demo.Dir, demo.Stdout, demo.Stderr = dir, &stdout, &stderr
	demo.Env = append(os.Environ(), "TMPDIR="+dir, "HOME="+dir, "UNIQUES_READ_TOKEN=r", "UNIQUES_WRITE_TOKEN=w",
		"UNIQUES_DATA="+filepath.Join(dir, "real"), "UNIQUES_REDIS=redis://"+freeAddress(t))
	testkit.Must(t, demo.Start())
	defer kill(demo)
	c := client.New("http://"+address, "r")
	testkit.Eventually(t, "the demo answers", func() bool { return eventsOf(ctx, c, "site") > 0 })
	for stream, exact := range map[string]bool{"site": false, "users": true} {
		reply, err := c.Count(ctx, stream, api.CountQuery{Per: "day"})
		if testkit.Must(t, err); len(reply.Rows) < 89 || len(reply.Rows) > 91 || reply.Rows[1].Uniques < 100 || reply.Rows[1].Exact != exact {
			t.Errorf("%s: %d days, %+v", stream, len(reply.Rows), reply.Total)
		}
	}
	if reach, err := c.Reach(ctx, "pricing-offer"); err != nil || min(reach.Claimed, reach.Blocked, reach.Capped, reach.Reachable) < 100 {
		t.Errorf("the campaign's reach: %+v, %v", reach, err)
	}
	if cards, err := client.New(c.Server, "w").Next(ctx, "nearby", "", api.NextQuery{Subject: "p1"}); err != nil || len(cards) != 20 {
		t.Errorf("%d cards, %v", len(cards), err)
	}
	before := eventsOf(ctx, c, "site")
	testkit.Eventually(t, "live traffic comes", func() bool { return eventsOf(ctx, c, "site") > before })
	if _, err := client.New(c.Server, "").Streams(ctx); client.StatusOf(err) != 401 {
		t.Errorf("with no token: %v", err)
	}
	testkit.Must(t, demo.Process.Signal(syscall.SIGTERM))
	testkit.Must(t, demo.Wait())
	if left, err := os.ReadDir(dir); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
	if !bytes.Contains(stdout.Bytes(), []byte(c.Server)) || bytes.Contains(stderr.Bytes(), []byte(`"ERROR"`)) {
		t.Errorf("it printed %q and %q", &stdout, &stderr)
	}
}
