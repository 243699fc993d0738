package httpapi

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/internal/serve/auth"
	"github.com/uniques-dev/uniques/internal/store/storetest"
)

func TestMessages(t *testing.T) {
	const post, first = "POST /v1/streams/s/topics/t", `[{"from":-1,"to":{"partition":3,"offset":9}}]` + "\n"
	s := newServer(t, storetest.NewMemory(2), auth.Tokens{}, io.Discard)
	for _, c := range [][3]string{
		{post, "", "422 first line"},
		{post, "[]\n0 2\n{}\n", "422 need a step"},
		{post, `[{"to":{"offset":-1}}]`, "422 step 1"},
		{post, `[{},{}]`, "422 step 2"},
		{post + strings.Repeat("t", 249), first, "422 249 bytes"},
		{post, first + "0 3\n{}\n", "422 message 1"},
		{post, first + "0 2\n{}\n0 -1\n", "422 message 2"},
		{post, first + "0 2\n{}\n99999999999 2\n{}\n", `200 "accepted":0,"no_id":0,"errors":[{"line":2,"reason":"the time 5138`},
		{"GET /v1/streams/s/topics/t", "", `200 {"offsets":[]}`},
		{post, first + "0 2\n{}\n0 8\n{\"id\":1}\n", `200 {"accepted":2,"no_id":1,"errors":[]}`},
		{post, first + "0 2\n{}\n", "409 at offset 9"},
		{"GET /v1/streams/s/topics/t", "", `200 {"offsets":[{"topic_id":"","partition":3,"offset":9,"rejected":0}]}`},
		{"GET /v1/streams/s/topics/tt", "", `200 {"offsets":[]}`},
		{"GET /v1/streams/s/count", "", `200 "events":2,`},
	} {
		if w := ask(s, c[0], c[1]); fmt.Sprint(w.Code) != c[2][:3] || !strings.Contains(w.Body.String(), c[2][4:]) {
			t.Errorf("%.40s %q: %d %s; want %s", c[0], c[1], w.Code, w.Body, c[2])
		}
	}
}
