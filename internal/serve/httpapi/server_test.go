package httpapi

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/memory/inflight"
	"github.com/uniques-dev/uniques/internal/serve/auth"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/storetest"
	"github.com/uniques-dev/uniques/internal/testkit"
)

// newServer has the stream "s".
func newServer(t *testing.T, s store.Store, tokens auth.Tokens, log io.Writer) *Server {
	e := engine.New(s, time.Now)
	if _, err := e.PutStream(t.Context(), "s", api.StreamSettings{By: []string{"page"}, Mode: "exact"}); err != nil {
		t.Fatal(err)
	}
	return New(Config{Engine: e, Tokens: tokens, Log: slog.New(slog.NewJSONHandler(log, nil))})
}

// ask takes a request line such as "GET /", and headers' names and values in turn.
func ask(s *Server, line, body string, headers ...string) *httptest.ResponseRecorder {
	method, target, _ := strings.Cut(line, " ")
	r := httptest.NewRequest(method, "http://127.0.0.1:8647"+target, strings.NewReader(body))
	for ; len(headers) > 0; headers = headers[2:] {
		if r.Header.Set(headers[0], headers[1]); headers[0] == "Host" {
			r.Host = headers[1]
		}
	}
	w := httptest.NewRecorder()
	s.ServeHTTP(w, r)
	return w
}

func TestRequests(t *testing.T) {
	const events = "POST /v1/streams/s/events"
	s, gzipped := newServer(t, storetest.NewMemory(2), auth.Tokens{}, io.Discard), []string{"Content-Encoding", "gzip"}
	for _, c := range []struct {
		line, body string
		headers    []string
		want       string
	}{
		{"PUT /v1/streams/t", "", nil, `200 {"id":["id"],"by":[],"time":"time","tz":"UTC","mode":"approx","exact_below":1500,` +
			`"keep":{"hour":"7d","day":"forever","month":"forever"},"max_values":100000,"normalize":{},"link":null}`},
		{"PUT /v1/streams/t", `{"keep":{"week":"1d"}}`, nil, `422 unknown field \"week\"`},
		{"PUT /v1/streams/t", `{"id":"user"}`, nil, `422 must be an array, not a JSON string`},
		{"PUT /v1/streams/t", `{"max_values":1.5}`, nil, `422 must be a whole number`},
		{"PUT /v1/streams/t", `[]`, nil, `422 it must be an object, not a JSON array`},
		{"PUT /v1/streams/t", `{} {}`, nil, `422 more than one`},
		{"PUT /v1/streams/t", `{"mode":"exact"}`, nil, `409 mode`},
		{"DELETE /v1/streams/t", "", nil, "204 "},
		{"GET /v1/streams/t", "", nil, "404 no stream"},
		{events, "{\n \"id\": 1\n}\n", nil, `200 {"accepted":1,"rejected":0,"errors":[]}`},
		{events, testkit.Gzipped(`[{"id":"1"},7,{"id":2,"page":"` + "\xff" + `"}]`), gzipped, `200 {"accepted":2,"rejected":1,"errors":[{"line":2,`},
		{events, "{}\n\n{\"id\":\"" + strings.Repeat("x", 1025) + "\"}\r\n[1]", nil, `200 "rejected":2,"errors":[{"line":3,"reason":"the field \"id\" has 1025 bytes`},
		{events, `{"time":"soon"}`, nil, `422 "accepted":0,"rejected":1`},
		{events, `[{"id":8},{"id":9}`, nil, `422 not closed`},
		{events, testkit.Gzipped(`{"id":8}`)[:25], gzipped, `400 cut off`},
		{events, `{"id":8}`, []string{"Content-Encoding", "br"}, `415 gzip`},
		{events, strings.Repeat(" ", MaxBodyBytes+1), nil, `413 32 MiB`},
		{events, testkit.Gzipped(strings.Repeat(" ", MaxBodyBytes+1)), gzipped, `413 32 MiB`},
		{events, strings.Repeat("{}\n", 500_001), nil, `413 smaller batches`},
		{events, `{"id":8}`, []string{"Origin", "https://other.example"}, `403 another origin`},
		{events, `{"id":8}`, []string{"Sec-Fetch-Site", "cross-site"}, `403 another origin`},
		{"GET /v1/streams/s/count", "", []string{"Host", "other.example:8647"}, `403 Host`},
		{"GET /v1/streams/s/count", "", []string{"Host", "[::1]:8647"},
			`200 {"total":{"events":4,"uniques":2,"exact":true,"low":2,"high":2},"rows":[],"tz":"UTC","no_id":1,"skipped":0,"warnings":[]}`},
		{"GET /v1/streams/s/count?by=page", "", nil, `200 "by":{"page":"\\xff"}`},
		{"GET /v1/streams/s/count?form=today", "", nil, `422 unknown parameter \"form\"`},
		{"GET /v1/streams/s/count?per=day&per=week", "", nil, `422 once`},
		{"GET /v1/streams/s/count?by=page&top=0", "", nil, `422 from 1`},
		{"GET /v1/streams/s/count?per=day&from=1700-01-01", "", nil, `422 more than 100000`},
		{"GET /v1/streams/s/member?value=2", "", nil, `200 {"member":true}`},
		{"POST /v1/sets/members", `{"any":[{"stream":"s"}]}`, nil, `200 {"ids":["1","2"],"cursor":null}`},
		{"POST /v1/sets/members", `{"any":[{"stream":"s","from":"2020-01","to":"2020-01"}]}`, nil, `200 {"ids":[],"cursor":null}`},
		{"POST /v1/sets/count", `{"stream":"s"}`, nil, `200 {"uniques":2,"exact":true,"low":2,"high":2}`},
		{"GET /v1/streams/s/events", "", nil, "405 POST"},
		{"GET /v2", "", nil, "404 no such route"},
		{"GET /metrics", "", nil, `200 uniques_events_total{outcome="accepted"} 4`},
	} {
		w := ask(s, c.line, c.body, c.headers...)
		if isProblem := w.Header().Get("Content-Type") == problemType; fmt.Sprint(w.Code) != c.want[:3] || !strings.Contains(w.Body.String(), c.want[4:]) || isProblem != (w.Code >= 400) {
			t.Errorf("%s %.40q: %d %.300s; want %s", c.line, c.body, w.Code, w.Body, c.want)
		}
	}
}

func TestTokens(t *testing.T) {
	var log bytes.Buffer
	s := newServer(t, storetest.NewMemory(1), auth.Tokens{Read: "secret-r", Write: "secret-w", Admin: "secret-a"}, &log)
	allowed := map[string]string{
		"listStreams": "ra", "putStream": "a", "getStream": "ra", "deleteStream": "a", "getStreamSettings": "rwa", "sendEvents": "wa", "getFileMarks": "wa",
		"count": "ra", "member": "ra", "cohorts": "ra", "lifecycle": "ra", "frequency": "ra", "countSet": "ra", "listSetMembers": "ra", "metrics": "ra",
		"listSeenFilters": "ra", "putSeenFilter": "a", "getSeenFilter": "ra", "deleteSeenFilter": "a", "unseen": "wa", "mark": "wa", "unmark": "wa",
		"countSeen": "ra", "listSeenMembers": "ra", "forget": "wa",
		"listDecks": "ra", "putDeck": "a", "getDeck": "ra", "deleteDeck": "a", "sendProfiles": "wa", "getProfile": "ra", "deleteProfile": "wa", "next": "wa",
		"listLists": "ra", "putList": "a", "getList": "ra", "deleteList": "a", "addToList": "a", "removeFromList": "a", "listListMembers": "ra",
		"erase": "a", "allow": "wa", "channelWhy": "ra", "campaignWhy": "ra", "listTokens": "a", "putToken": "a", "getToken": "a", "deleteToken": "a",
		"listChannels": "ra", "putChannel": "a", "getChannel": "ra", "deleteChannel": "a", "addSends": "a",
		"listCampaigns": "ra", "putCampaign": "a", "getCampaign": "ra", "deleteCampaign": "a", "reach": "ra", "claim": "wa", "release": "wa", "listClaims": "ra", "getClaim": "ra",
		"backup": "a", "importCells": "a", "exportCells": "ra", "getTopicOffsets": "rwa", "sendMessages": "wa", "asset": "rwax-", "signIn": "rwax-", "signOut": "rwax-",
		"health": "rwax-", "readiness": "rwax-", "openAPI": "rwax-", "home": "rwax-", "signInForm": "rwax-", "storage": "ra",
		"pageScript": "rwax-", "hit": "rwax-", "counter": "rwax-", "counterBadge": "rwax-",
	}
	var document struct {
		Paths map[string]map[string]struct{ OperationID string }
	}
	if err := json.Unmarshal(ask(s, "GET /openapi.json", "").Body.Bytes(), &document); err != nil {
		t.Fatal(err)
	}
	for path, operations := range document.Paths {
		for method, operation := range operations {
			for token, header := range map[string]string{"r": "Bearer secret-r", "w": "bearer secret-w", "a": "Bearer secret-a", "x": "Bearer secret-", "-": "Bearer "} {
				code := ask(s, strings.ToUpper(method)+" "+path+"?value=secret-id", `{"id":"secret-id"}`, "Authorization", header).Code
				if let := code != http.StatusUnauthorized && code != http.StatusForbidden; let != strings.Contains(allowed[operation.OperationID], token) {
					t.Errorf("%s with %s: %d", operation.OperationID, token, code)
				}
			}
			delete(allowed, operation.OperationID)
		}
	}
	if len(allowed) > 0 || log.Len() == 0 || strings.Contains(log.String(), "secret") {
		t.Errorf("not in the document: %v; the log: %.300s", allowed, &log)
	}
	if code := ask(newServer(t, storetest.NewMemory(1), auth.Tokens{Write: "w"}, io.Discard), "GET /v1/streams", "", "Authorization", "Bearer ").Code; code != http.StatusUnauthorized {
		t.Errorf("a token that is not set let an empty one in: %d", code)
	}
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		if _, err := auth.Listen(address, auth.Tokens{}, "", ""); !errors.Is(err, api.ErrInvalid) {
			t.Errorf("%s: %v", address, err)
		}
	}
}

// heldStore makes writes wait while its lock is held.
type heldStore struct {
	store.Store
	sync.RWMutex
}

func (h *heldStore) Write(ctx context.Context, shard int, w *store.Write) error {
	h.RLock()
	defer h.RUnlock()
	return h.Store.Write(ctx, shard, w)
}

func TestTooMuchInFlight(t *testing.T) {
	held := &heldStore{Store: storetest.NewMemory(1)}
	s := newServer(t, held, auth.Tokens{}, io.Discard)
	s.Engine.Budget = inflight.NewBudget(128 << 20)
	for body, fit := range map[string]int{`{"id":1}`: maxInFlight, "{}" + strings.Repeat(" ", 3<<20): 128 * 3 / 4 / 3} {
		held.Lock()
		var requests sync.WaitGroup
		var refused atomic.Int64
		for range fit + 5 {
			requests.Go(func() {
				if w := ask(s, "POST /v1/streams/s/events", body); w.Code == http.StatusServiceUnavailable && w.Header().Get("Retry-After") != "" {
					refused.Add(1)
				}
			})
		}
		testkit.Eventually(t, "the extra requests are refused", func() bool { return refused.Load() >= 5 })
		held.Unlock()
		if requests.Wait(); ask(s, "POST /v1/streams/s/events", body).Code != http.StatusOK {
			t.Error("it did not recover")
		}
	}
}

func TestShutdownLetsRequestsFinish(t *testing.T) {
	held := &heldStore{Store: storetest.NewMemory(1)}
	s := newServer(t, held, auth.Tokens{}, io.Discard)
	listener, err := auth.Listen("127.0.0.1:0", auth.Tokens{}, "", "")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	outcomes := make(chan error, 2)
	go func() { outcomes <- s.Serve(ctx, listener) }()
	held.Lock()
	go func() {
		_, err := client.New("http://"+listener.Addr().String(), "").Send(t.Context(), "s", "", api.Event{"id": "1"})
		outcomes <- err
	}()
	testkit.Eventually(t, "the request is in flight", func() bool { return s.inFlight.Load() == 1 })
	stop()
	testkit.Eventually(t, "it is no longer ready", func() bool { return ask(s, "GET /readyz", "").Code == http.StatusServiceUnavailable })
	held.Unlock()
	if err := errors.Join(<-outcomes, <-outcomes); err != nil {
		t.Error(err)
	}
}
