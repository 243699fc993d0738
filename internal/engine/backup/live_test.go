package backup_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/eachstore"
	"github.com/uniques-dev/uniques/internal/store/storetest"
	"github.com/uniques-dev/uniques/internal/testkit"
	"github.com/uniques-dev/uniques/internal/testkit/sample"
)

func ask[Reply any](t *testing.T, s store.Store, c sample.Call) (reply Reply) {
	t.Helper()
	c = sample.Ask(s, []sample.Call{c})[0]
	if c.Status != 200 || json.Unmarshal(c.Reply, &reply) != nil {
		t.Errorf("%s: %d %s", c.Request, c.Status, c.Reply)
	}
	return reply
}

// A writer sends one new id a batch while backups are taken. In each restored store it sends them all again.
func TestBatchesSentAgainAfterALiveBackupCountOnce(t *testing.T) {
	send := func(t *testing.T, s store.Store, n int64) string {
		id := fmt.Sprintf("id-%06d", n)
		ask[struct{}](t, s, sample.Call{Request: "POST /v1/streams/s/events", Header: map[string]string{"Idempotency-Key": id}, Body: fmt.Sprintf(`{"id":%q}`, id)})
		return id
	}
	eachstore.Run(t, func(t *testing.T, source store.Store) {
		ask[struct{}](t, source, sample.Call{Request: "PUT /v1/streams/s", Body: `{"mode":"exact"}`})
		const backups, mostBatches = 5, 300
		var sent atomic.Int64
		var isDone atomic.Bool
		var writer sync.WaitGroup
		writer.Go(func() {
			for ; !isDone.Load() && sent.Load() < mostBatches; sent.Add(1) {
				send(t, source, sent.Load())
			}
		})
		stop := func() { isDone.Store(true); writer.Wait() }
		defer stop()
		testkit.Eventually(t, "some batches are stored", func() bool { return sent.Load() >= 3 })
		var files [backups][]byte
		var acknowledged [backups]int64
		for i := range files {
			acknowledged[i] = sent.Load()
			files[i] = take(t, source)
		}
		stop()
		for i, file := range files {
			target := storetest.NewMemory(3)
			testkit.Must(t, restore(t, file, target))
			total := func() api.Count {
				return ask[api.CountReply](t, target, sample.Call{Request: "GET /v1/streams/s/count"}).Total
			}
			if got := total(); *got.Events != got.Uniques || got.Uniques < acknowledged[i] {
				t.Errorf("backup %d has %d events of %d ids, and began after %d batches", i, *got.Events, got.Uniques, acknowledged[i])
			}
			var want []string
			for n := range sent.Load() {
				want = append(want, send(t, target, n))
			}
			ids := ask[api.MembersPage](t, target, sample.Call{Request: "POST /v1/sets/members", Body: `{"stream":"s"}`}).IDs
			slices.Sort(ids)
			if events := *total().Events; events != sent.Load() || !slices.Equal(ids, want) {
				t.Errorf("backup %d, after all %d batches again: %d events of %d ids", i, len(want), events, len(ids))
			}
		}
	})
}
