package ingest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/testkit"
)

func TestEachFileOfAnArchiveCountsOnce(t *testing.T) {
	first, second := "id,time\n"+rows("abc"), "id,time\n"+rows("xy")
	j, path := newJob(t, 50), filepath.Join(t.TempDir(), "f")
	for i, step := range []struct{ file, want string }{
		{first, "3/3"},
		{testkit.Zipped("a.csv", first, "b.csv", second), "5/5"},
		{testkit.Gzipped(testkit.Tarred("b.csv.gz", testkit.Gzipped(second), "a.csv", first+rows("d"))), "6/6"},
		{testkit.Tarred("b.csv", second+rows("x")), "7/6"},
		{second + rows("x"), "7/6"},
	} {
		testkit.Must(t, os.WriteFile(path, []byte(step.file), 0o600))
		if err := j.SendFile(t.Context(), path); err != nil || counted(t, j) != step.want {
			t.Fatalf("step %d: %s, %v; want %s", i, counted(t, j), err, step.want)
		}
	}

	archive := testkit.Tarred("c.csv", "id,time\n"+rows("p"), "notes.txt", "n\no\n", "d.csv", "time,id\n2026-07-01,q\n")
	j.Read.Entries = []string{"*.csv"}
	testkit.Must(t, os.WriteFile(path, []byte(archive), 0o600))
	testkit.Must(t, j.Follow(t.Context(), path)) // it does not wait for an archive to grow
	testkit.Must(t, j.SendStream(t.Context(), input.Input{Name: "pipe", Reader: strings.NewReader(archive)}))
	if got := counted(t, j); got != "11/8" {
		t.Errorf("got %s, want 11/8, since a pipe is always counted whole", got)
	}
}
