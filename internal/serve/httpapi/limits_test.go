package httpapi

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/memory/inflight"
	"github.com/uniques-dev/uniques/internal/serve/auth"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/storetest"
	"github.com/uniques-dev/uniques/internal/testkit"
)

func wantReply(t *testing.T, s *Server, line, body, want string, headers ...string) {
	t.Helper()
	w := ask(s, line, body, headers...)
	if fmt.Sprint(w.Code) != want[:3] || !strings.Contains(w.Body.String(), want[4:]) {
		t.Errorf("%s %.40q: %d %.300s; want %s", line, body, w.Code, w.Body, want)
	}
}

func numbered(prefix string, count int) (names []string) {
	for i := range count {
		names = append(names, fmt.Sprint(prefix, i))
	}
	return names
}

// measuredStore notes its largest write, and fails the one that is given.
type measuredStore struct {
	store.Store
	writes, failAt, mostChanges int
}

func (m *measuredStore) Write(ctx context.Context, shard int, w *store.Write) error {
	m.writes++
	m.mostChanges = max(m.mostChanges, len(w.Changes))
	if m.writes == m.failAt {
		return storetest.ErrInjected
	}
	return m.Store.Write(ctx, shard, w)
}

func TestWideBatchIsWrittenInPieces(t *testing.T) {
	const events = 250
	measured := &measuredStore{Store: storetest.NewMemory(1)}
	s := newServer(t, measured, auth.Tokens{}, io.Discard)
	settings := api.StreamSettings{ID: numbered("id", 8), By: numbered("by", 32), MaxValues: new(events - 10)}
	_, err := s.Engine.PutStream(t.Context(), "wide", settings)
	testkit.Must(t, err)
	var body strings.Builder
	for i := range events {
		fields := strings.Join(append(numbered("id", 8), settings.By...), fmt.Sprintf(`":%d,"`, i))
		fmt.Fprintf(&body, "{\"%s\":%d}\n", fields, i)
	}
	// The first try fails after a piece, and the second must count every event once.
	measured.failAt = measured.writes + 3
	wantReply(t, s, "POST /v1/streams/wide/events", body.String(), "503 ", "Idempotency-Key", "k")
	wantReply(t, s, "POST /v1/streams/wide/events", body.String(), `200 "accepted":250`, "Idempotency-Key", "k")
	if whole := events * 32 * 8 * 3; measured.mostChanges > whole*3/4 {
		t.Errorf("one write had %d of the %d changes", measured.mostChanges, whole)
	}
	wantReply(t, s, "GET /v1/streams/wide/count?id=id7", "", `200 {"events":250,"uniques":250,"exact":true`)
	for _, by := range settings.By {
		wantReply(t, s, "GET /v1/streams/wide/count?id=id7&where="+by+"=239", "", `200 {"events":1,"uniques":1,"exact":true`)
	}
	wantReply(t, s, "GET /metrics", "", `200 uniques_stream_values_past_limit_total{stream="wide"} 320`)
}

func TestLimitsAreCheckedWhileDecoding(t *testing.T) {
	const budget = 16 << 20
	s := newServer(t, storetest.NewMemory(1), auth.Tokens{}, io.Discard)
	s.Engine.Budget = inflight.NewBudget(budget)
	_, err := s.Engine.PutStream(t.Context(), "wide", api.StreamSettings{ID: numbered("id", 8), By: numbered("by", 32)})
	testkit.Must(t, err)
	for _, c := range [][3]string{
		{"POST /v1/streams/wide/events", strings.Repeat("{}\n", 400_000), "413 12 MiB of memory"},
		{"POST /v1/streams/wide/topics/t", `[{"from":-1}]` + "\n" + strings.Repeat("0 2\n{}\n", 40_000), "413 memory"},
		{"POST /v1/streams/s/import", `{"cells":[` + strings.Repeat("{},", 1_000_000) + `{}]}`, "413 less at a time"},
		{"POST /v1/streams/s/import", `{"cells":[` + strings.Repeat("null,", 20_000) + `{}]}`, "413 at most 10000 cells"},
		{"POST /v1/streams/s/import", `{"cells":[{"ids":[` + strings.Repeat(`"",`, 1_000_000) + `""]}]}`, "413 memory"},
		{"POST /v1/sets/count", `{"any":[` + strings.Repeat("1,", 400_000) + `1]}`, "413 memory"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		wantReply(t, s, c[0], c[1], c[2])
		runtime.ReadMemStats(&after)
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 4*budget || s.Engine.Budget.Used() != 0 {
			t.Errorf("%s %.20q allocated %d MB, and left %d bytes charged", c[0], c[1], allocated/1e6, s.Engine.Budget.Used())
		}
	}
}

func TestStalledBodiesHoldNoSlots(t *testing.T) {
	s := newServer(t, storetest.NewMemory(1), auth.Tokens{}, io.Discard)
	var requests sync.WaitGroup
	defer requests.Wait()
	for range 2 * maxReadsInFlight {
		body, sender := io.Pipe()
		defer func() { _ = sender.Close() }()
		requests.Go(func() {
			s.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "http://localhost/v1/sets/count", body))
			_ = body.Close()
		})
		_, err := sender.Write([]byte("{"))
		testkit.Must(t, err)
	}
	wantReply(t, s, "GET /v1/streams/s/count", "", "200 total")
}

// pausedStore answers no ping.
type pausedStore struct{ store.Store }

func (pausedStore) Ping(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(20 * time.Second):
		return nil
	}
}

func TestReadinessDoesNotWaitForAPausedStore(t *testing.T) {
	var log bytes.Buffer
	wantReply(t, newServer(t, pausedStore{storetest.NewMemory(1)}, auth.Tokens{}, &log), "GET /readyz", "", "503 cannot use its store")
	if !strings.Contains(log.String(), "deadline exceeded") {
		t.Errorf("the log lacks the cause: %s", &log)
	}
}

func TestQueriesAreChargedForWhatTheyHold(t *testing.T) {
	s := newServer(t, storetest.NewMemory(1), auth.Tokens{}, io.Discard)
	for _, mode := range []string{api.ModeExact, api.ModeApprox} {
		_, err := s.Engine.PutStream(t.Context(), mode, api.StreamSettings{Mode: mode, By: []string{"page", "day,kind"}, ExactBelow: new(100_000)})
		testkit.Must(t, err)
		var events []byte
		for n := range 40_000 {
			events = fmt.Appendf(events, `{"id":"user-%d","page":%d,"day":%d,"kind":1}`+"\n", n, n%1000, n%10)
		}
		_, err = s.Engine.SendBatch(t.Context(), mode, api.Batch{JSON: events})
		testkit.Must(t, err)
	}
	for _, c := range [][3]string{
		{"GET /v1/streams/exact/count?by=page", "", "413 memory"},                   // rows
		{"GET /v1/streams/approx/count", "", "413 memory"},                          // hashes
		{"POST /v1/sets/members", `{"stream":"exact","limit":40000}`, "413 memory"}, // ids
		{"GET /v1/streams/exact/count?by=page&top=500", "", `200 "uniques":40000`},  // each row gives its sets' memory back
	} {
		s.Engine.Budget = inflight.NewBudget(inflight.ServerBytes)
		wantReply(t, s, c[0], c[1], "200 {")
		s.Engine.Budget = inflight.NewBudget(1200 << 10)
		wantReply(t, s, c[0], c[1], c[2])
		if s.Engine.Budget.Used() != 0 {
			t.Errorf("%s has left %d bytes charged", c[0], s.Engine.Budget.Used())
		}
	}
}
