package httpapi

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/internal/serve/auth"
	"github.com/uniques-dev/uniques/internal/store/pebblestore"
	"github.com/uniques-dev/uniques/internal/store/storetest"
	"github.com/uniques-dev/uniques/internal/testkit"
)

func TestEventsWithNoIDAreWarnedOf(t *testing.T) {
	const events = "POST /v1/streams/s/events"
	s := newServer(t, storetest.NewMemory(1), auth.Tokens{}, io.Discard)
	for range 2 { // the second reply is replayed
		wantReply(t, s, events, `[{"user":1},{"id":false,"page":false},{"id":"false"}]`, `200 "warnings":["2 of the 3 events have no id`, "Idempotency-Key", "k")
	}
	wantReply(t, s, events, `[{},{"id":1}]`, `200 "errors":[]}`)
	wantReply(t, s, "GET /v1/streams/s/count?where=page=false", "", `200 {"events":1,"uniques":0,`)
}

func TestMetricsAndAlerts(t *testing.T) {
	disk, err := pebblestore.Open(t.TempDir(), pebblestore.Options{})
	testkit.Must(t, err)
	defer func() { testkit.Must(t, disk.Close()) }()
	s := newServer(t, disk, auth.Tokens{}, io.Discard)
	s.Engine.Now = func() time.Time { return time.Unix(123456, 0) }
	wantReply(t, s, "GET /metrics", "", "200 uniques_last_backup_timestamp_seconds 0\n")
	for range 2 {
		wantReply(t, s, "POST /v1/streams/s/events", `[{"id":1},{"id":2},{},7,8]`, "200 ", "Idempotency-Key", "k")
	}
	wantReply(t, s, "GET /v1/backup", "", "200 ")
	metrics := ask(s, "GET /metrics", "").Body.String()
	for _, want := range []string{
		`stream_events_total{stream="s"} 3\n`, `stream_rejected_total{stream="s"} 2\n`, `stream_no_id_total{stream="s"} 1\n`, `last_backup_timestamp_seconds 123456\n`,
		`stream_last_event_timestamp_seconds{stream="s"} [1-9]`, `store_bytes [1-9]`, `store_free_bytes [1-9]`, `store_up 1`,
	} {
		if !regexp.MustCompile(`\nuniques_` + want).MatchString(metrics) {
			t.Errorf("there is no %s", want)
		}
	}
	for _, file := range []string{"release/alerts.yml", "docs/operations.md"} {
		text, err := os.ReadFile(filepath.Join(testkit.Root(), file))
		testkit.Must(t, err)
		for _, name := range regexp.MustCompile(`\buniques_\w+`).FindAllString(string(text), -1) {
			if !strings.Contains(metrics, "# TYPE "+name+" ") && !strings.Contains(name, "_resp_") {
				t.Errorf("%s names %s, which is no metric", file, name)
			}
		}
	}
	wantReply(t, s, "DELETE /v1/streams/s", "", "204 ")
	if strings.Contains(ask(s, "GET /metrics", "").Body.String(), `stream="s"`) {
		t.Error("a deleted stream still has metrics")
	}
}

func TestLogSaysWhatAndWhyWithNoIDs(t *testing.T) {
	var log bytes.Buffer
	s := newServer(t, storetest.NewMemory(1), auth.Tokens{}, &log)
	for _, c := range [][3]string{
		{"GET /v1/streams/gone/member?value=secret", "", `"resource":"gone","status":404,"reason":"there is no such stream"`},
		{"GET /v1/streams/s/count?secret=1", "", `"resource":"s","status":422,"reason":"unknown parameter …`},
		{"GET /v1/streams/s/count?where=secret=secret", "", `"status":422,"reason":"`},
		{"POST /v1/streams/s/events", `{"id":"secret","time":"secret"}`, `"reason":"everything in the batch was rejected"`},
		{"POST /v1/seen/f/mark", `{"subject":{"secret":1}}`, `"resource":"f","status":422,"reason":"`},
		{"POST /v1/streams/s/import", `{"cells":[]}`, `"msg":"imported","route":"POST /v1/streams/{name}/import","resource":"s"`},
		{"GET /v1/backup", "", `"msg":"backup taken"`},
		{"PUT /v1/seen/f", "", `"msg":"changed"`},
		{"DELETE /v1/seen/f/subjects/secret", "", `"msg":"deleted"`},
		{"DELETE /v1/streams/s", "", `"msg":"deleted","route":"DELETE /v1/streams/{name}","resource":"s"`},
	} {
		log.Reset()
		ask(s, c[0], c[1])
		if !strings.Contains(log.String(), c[2]) || strings.Contains(log.String(), "secret") {
			t.Errorf("%s logged %s; want %s", c[0], &log, c[2])
		}
	}
}

func TestOpenAPILetsRepliesGrow(t *testing.T) {
	var document struct {
		Components struct {
			Schemas map[string]struct{ AdditionalProperties json.RawMessage }
		}
	}
	reply := ask(newServer(t, storetest.NewMemory(1), auth.Tokens{}, io.Discard), "GET /openapi.json", "")
	testkit.Must(t, json.Unmarshal(reply.Body.Bytes(), &document))
	if want := `"link":{"anyOf":[{"$ref":"#/components/schemas/Link"},{"type":"null"}]}`; !strings.Contains(reply.Body.String(), want) {
		t.Errorf("the document lacks %s", want)
	}
	for name, want := range map[string]string{"CountReply": "true", "Row": "true", "Error": "true", "EventError": "true", "UnseenQuery": "false"} {
		if got := string(document.Components.Schemas[name].AdditionalProperties); got != want {
			t.Errorf("%s has additionalProperties %s", name, got)
		}
	}
}
