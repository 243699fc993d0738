package drain

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/testkit"
)

// Any file is refused as it is, or is a journal that gives its ids again after one more page.
func FuzzJournal(f *testing.F) {
	const head, page = `{"campaign":"c","run":"r","limit":2}` + "\n", `{"page":1,"ids":["a","b"]}` + "\n"
	for _, seed := range []string{"", head[:5], head[:20], head + page + page, head + page + `{"page":2,"i`, head + `{"page":2}` + "\n", "notes\n", "notes"} {
		f.Add(seed)
	}
	path := filepath.Join(f.TempDir(), "ids.claims")
	f.Fuzz(func(t *testing.T, content string) {
		open := func() (j *journal, ids []string, err error) {
			j, err = openJournal(path, heading{Campaign: "c", Limit: 2}, func(page []string) error {
				ids = append(ids, page...)
				return nil
			})
			return j, ids, err
		}
		testkit.Must(t, os.WriteFile(path, []byte(content), 0o600))
		first, ids, err := open()
		if err != nil {
			if left, _ := os.ReadFile(path); string(left) != content {
				t.Errorf("it was refused, and left as %q", left)
			}
			return
		}
		testkit.Must(t, first.add(api.ClaimReply{IDs: []string{"new"}}))
		first.close()
		if !first.resumed && content != "" && !strings.HasPrefix(content, "{") {
			t.Error("somebody's file was overwritten")
		}
		second, again, err := open()
		testkit.Must(t, err)
		if second.close(); second.heading != first.heading || second.pages != first.pages || !slices.Equal(again, append(ids, "new")) {
			t.Errorf("%+v with %q, and then %+v with %q", first.heading, ids, second.heading, again)
		}
	})
}
