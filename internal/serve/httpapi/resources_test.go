package httpapi

import (
	"io"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/internal/serve/auth"
	"github.com/uniques-dev/uniques/internal/store/storetest"
)

func TestBodiesThatTheClientNeverSends(t *testing.T) {
	s := newServer(t, storetest.NewMemory(1), auth.Tokens{}, io.Discard)
	tooMany := "[" + strings.Repeat("1,", 500_000) + "1]"
	for _, c := range []struct {
		line, body string
		status     int
		reply      string
	}{
		{"PUT /v1/seen/f", "", 200, `"forever"`},
		{"POST /v1/seen/f/unseen", `{"subject":7,"items":[42,"42",9007199254740993,"caf\u00e9","café"]}`, 200, `["42","9007199254740993","café"]`},
		{"POST /v1/seen/f/unseen", `{"subject":"7","items":["42"]}`, 200, `{"items":[]}`},
		{"POST /v1/seen/f/unseen", `{"subject":"7","items":[null]}`, 422, "items"},
		{"POST /v1/seen/f/unseen", `{"subject":"7","items":"a"}`, 422, "want an array"},
		{"POST /v1/seen/f/unseen", `{"subject":"7","items":` + tooMany + `}`, 422, "more than"},
		{"POST /v1/seen/f/mark", `{"subject":"7","items":["a"],"mark":false}`, 422, "only unseen"},
		{"PUT /v1/decks/d", `{"seen":"f"}`, 200, ""},
		{"POST /v1/decks/d/profiles", tooMany, 413, "500000"},
		{"PUT /v1/lists/l?no_header&strict=false", "phone\n1\n", 200, `"size":2`},
		{"PUT /v1/lists/l?strict=no", "", 422, "true or false"},
		{"POST /v1/lists/l/add", `["a",2]`, 200, `"size":4`},
	} {
		if w := ask(s, c.line, c.body); w.Code != c.status || !strings.Contains(w.Body.String(), c.reply) {
			t.Errorf("%s %.80s: %d %s", c.line, c.body, w.Code, w.Body)
		}
	}
	if w := ask(s, "PUT /v1/lists/l", "--x\r\n", "Content-Type", "multipart/form-data; boundary=x"); w.Code != 415 {
		t.Error("a form:", w.Code)
	}
}
