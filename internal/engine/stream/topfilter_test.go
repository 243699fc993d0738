package stream

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/internal/store/storetest"
)

// A count with no top reads every value, so its first rows are the truth.
func TestTopOfALongTail(t *testing.T) {
	for _, c := range []struct {
		name, settings string
		busyPages      int // have many events, all by one id
		isImported     bool
	}{{"plain", "", 0, false}, {"few ids", "", 200, false}, {"overflow", `,"max_values":1500`, 0, false}, {"imported", "", 0, true}} {
		w, random := newWorld(t, storetest.NewMemory(2)), rand.New(rand.NewPCG(1, 2))
		w.must(w.put("s", `{"by":["page"]`+c.settings+`}`))
		zipf := rand.NewZipf(random, 1.01, 20, 20_000)
		var body []byte
		for i := range 10_000 + 300*c.busyPages {
			id, page := random.IntN(5000), fmt.Sprint("/a/page/with/a/longish/name/", zipf.Uint64())
			if i >= 10_000 {
				id, page = 0, fmt.Sprint("/busy/", i%c.busyPages)
			}
			body = fmt.Appendf(body, `{"id":%d,"page":%q,"time":"2026-07-1%d"}`+"\n", id, page, i%3)
		}
		w.post("s", `,"page":"/one-day","time":"2026-07-10"`, numbers(1, 500)...)
		w.postJSON("s", string(body))
		if c.isImported {
			w.imports("s", "", "page", cellOf("2026-07-12", numbers(1, 900), "/imported"))
		}
		all := strings.Fields(w.count("s", "from=2026-07-10&to=2026-07-12&by=page"))
		for _, top := range []int{1, 10, 1000} {
			if got := strings.Fields(w.count("s", fmt.Sprint("from=2026-07-10&to=2026-07-12&by=page&top=", top))); fmt.Sprint(got[:1+top]) != fmt.Sprint(all[:1+top]) {
				t.Errorf("%s, top %d: %.300s, want %.300s", c.name, top, fmt.Sprint(got), fmt.Sprint(all))
			}
		}
	}
}
