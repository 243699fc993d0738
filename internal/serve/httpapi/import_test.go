package httpapi

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/internal/serve/auth"
	"github.com/uniques-dev/uniques/internal/store/storetest"
)

func TestImportAndExport(t *testing.T) {
	const post, get = "POST /v1/streams/s/import", "GET /v1/streams/s/export"
	s := newServer(t, storetest.NewMemory(2), auth.Tokens{}, io.Discard)
	for _, c := range [][3]string{
		{post, `{"cell":[]}`, "422 unknown field"},
		{post, `{} {}`, "422 more than one"},
		{post, `{"cells":[{"period":"2020-01-02","ids":["dXNlcjow"]},{}]}`, `200 {"errors":[{"line":2,`},
		{get, "", "422 per"},
		{get + "?per=day&cursor=AA", "", "422 cursor"},
		{get + "?per=day&where=page=a", "", "422 fields of by"},
		// The sketch of user:0 ends in 74 54 80 4b a9.
		{get + "?per=month", "", `200 {"cells":[{"period":"2020-01","sketch":"SFlMTAEAAAAAAAAAAAAAgHRUgEup"}],"cursor":null}`},
	} {
		if w := ask(s, c[0], c[1]); fmt.Sprint(w.Code) != c[2][:3] || !strings.Contains(w.Body.String(), c[2][4:]) {
			t.Errorf("%s %q: %d %s; want %s", c[0], c[1], w.Code, w.Body, c[2])
		}
	}
}
