package client_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/serve/httpapi"
	"github.com/uniques-dev/uniques/internal/store/storetest"
	"github.com/uniques-dev/uniques/internal/testkit"
)

func newHandler() http.Handler {
	return httpapi.New(httpapi.Config{Engine: engine.New(storetest.NewMemory(1), time.Now), Log: slog.New(slog.DiscardHandler)})
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func Example() {
	running := httptest.NewServer(newHandler())
	defer running.Close()

	ctx, c := context.Background(), client.New(running.URL, "")
	_, err := c.PutStream(ctx, "site", client.StreamSettings{ID: []string{"user"}, By: []string{"page"}})
	check(err)

	sender := c.NewSender("site", client.SenderOptions{})
	for _, user := range []string{"u1", "u2", "u1"} {
		check(sender.Add(ctx, client.Event{"user": user, "page": "/"}))
	}
	check(sender.Close(ctx))

	reply, err := c.Count(ctx, "site", client.CountQuery{By: "page", Top: 10})
	check(err)
	fmt.Println(reply.Rows[0].By["page"], *reply.Rows[0].Events, reply.Rows[0].Uniques)
	// Output: / 3 2
}

func ExamplePages() {
	running := httptest.NewServer(newHandler())
	defer running.Close()

	ctx, c := context.Background(), client.New(running.URL, "")
	_, err := c.PutList(ctx, "customers", strings.NewReader("1\n2\n3\n"), client.Upload{})
	check(err)

	read := func(page client.Page) (client.MembersPage, error) { return c.ListMembers(ctx, "customers", page) }
	for page, err := range client.Pages(2, read) {
		check(err)
		fmt.Println(page.IDs)
	}
	// Output:
	// [1 2]
	// [3]
}

func TestSenderCountsOnceThroughLostReplies(t *testing.T) {
	var posts atomic.Int64
	handler := newHandler()
	running := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch n := posts.Add(1) % 3; {
		case r.Method != http.MethodPost || n == 0:
			handler.ServeHTTP(w, r)
		case n == 1:
			handler.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		default:
			w.WriteHeader(http.StatusBadGateway)
		}
	}))
	defer running.Close()
	const name = "../a/b?{}"
	ctx, c := t.Context(), client.New(running.URL, "")
	_, err := c.PutStream(ctx, name, client.StreamSettings{})
	check(err)
	sender := c.NewSender(name, client.SenderOptions{BatchEvents: 40, BufferEvents: 10, FlushEvery: 10 * time.Millisecond})
	check(sender.Add(ctx, client.Event{"id": "first"}))
	testkit.Eventually(t, "a lone event is sent", func() bool { reply, _ := c.Count(ctx, name, client.CountQuery{}); return reply.Total.Uniques == 1 })
	for i := range 256 {
		check(sender.Add(ctx, client.Event{"id": string([]byte{'<', byte(i), '>'})}))
	}
	check(sender.Add(ctx, client.Event{"time": "soon"}))
	if err := sender.Close(ctx); err == nil || !strings.HasPrefix(err.Error(), "1 events were rejected") || !errors.Is(sender.Add(ctx, nil), client.ErrClosed) {
		t.Errorf("got %v", err)
	}
	if reply, err := c.Count(ctx, name, client.CountQuery{}); err != nil || *reply.Total.Events != 257 || reply.Total.Uniques != 257 {
		t.Errorf("%+v, %v", reply, err)
	}
}

func TestSenderBufferIsBounded(t *testing.T) {
	running := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) }))
	defer running.Close()
	sender := client.New(running.URL, "").NewSender("s", client.SenderOptions{BatchEvents: 2, BufferEvents: 3})
	ctx, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	added := 0
	for sender.Add(ctx, client.Event{}) == nil {
		added++
	}
	if err := sender.Close(ctx); added > 5 || err == nil || !strings.HasPrefix(err.Error(), fmt.Sprint(added, " events")) {
		t.Errorf("added %d; %v", added, err)
	}
}
