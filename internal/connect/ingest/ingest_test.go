package ingest

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/store/storetest"
	"github.com/uniques-dev/uniques/internal/testkit"
)

func newJob(t *testing.T, chunkBytes int) *Job {
	c := engine.New(storetest.NewMemory(2), time.Now)
	settings, err := c.PutStream(t.Context(), "s", api.StreamSettings{})
	testkit.Must(t, err)
	return &Job{API: c, Stream: "s", Settings: settings, Read: input.Options{ChunkBytes: chunkBytes}, Warn: func(string) {}}
}

func counted(t *testing.T, j *Job) string {
	reply, err := j.API.Count(t.Context(), "s", api.CountQuery{})
	testkit.Must(t, err)
	return fmt.Sprintf("%d/%d", *reply.Total.Events, reply.Total.Uniques)
}

func rows(ids string) (text string) {
	for _, id := range ids {
		text += string(id) + ",2026-07-01T10:00:00Z\n"
	}
	return text
}

func TestEachRecordCountsOnce(t *testing.T) {
	const head = "id,time\n"
	for name, steps := range map[string][]string{
		"twice, then grown":      {head + rows("abc"), "3/3", head + rows("abc"), "3/3", head + rows("abcd"), "4/4", head + rows("abcd") + "\n", "4/4"},
		"rotated and compressed": {head + rows("abc"), "3/3", testkit.Gzipped(head + rows("abcd")), "4/4", head + rows("abcd"), "4/4"},
		"an older copy":          {head + rows("ab"), "2/2", head + rows("abc"), "3/3", head + rows("ab"), "3/3"},
		"files that begin alike": {head + rows("abc"), "3/3", head + rows("abd"), "6/4", head + rows("abce"), "7/5", head + rows("abdf"), "8/6", head + rows("abxy"), "12/8"},
		"identical lines":        {head + rows("aa"), "2/1", head + rows("aaa"), "3/1"},
		"an earlier time":        {head + rows("a"), "1/1", head + "b,2020-01-01\n", "2/2"},
		"only a header":          {head, "0/0", "", "0/0", head + rows("a"), "1/1"},
		"no last line ending":    {head + rows("a") + "b,2026-07-01", "2/2", head + rows("abc"), "3/3"},
		"half a line":            {"{\"id\":1}\n{\"id\":", "1/1", "{\"id\":1}\n{\"id\":2}\n", "2/2"},
		"an array that grew":     {`[{"id":1},{"id":2}]`, "2/2", `[{"id":1},{"id":2}]`, "2/2", `[{"id":1},{"id":2},{"id":3}]`, "3/3", `[{"id":1},{"id":2}]`, "3/3"},
	} {
		for _, chunkBytes := range []int{0, 7, 50} {
			j, path := newJob(t, chunkBytes), filepath.Join(t.TempDir(), "f")
			for i := 0; i < len(steps); i += 2 {
				testkit.Must(t, os.WriteFile(path, []byte(steps[i]), 0o600))
				if err := j.SendFile(t.Context(), path); err != nil || counted(t, j) != steps[i+1] {
					t.Errorf("%s, chunks of %d, step %d: %s, %v; want %s", name, chunkBytes, i/2, counted(t, j), err, steps[i+1])
					break
				}
			}
		}
	}
}

func TestTwoIngestsOfOneFileAtOnce(t *testing.T) {
	j, path := newJob(t, 200), filepath.Join(t.TempDir(), "f")
	testkit.Must(t, os.WriteFile(path, []byte("id,time\n"+strings.Repeat(rows("abcde"), 100)), 0o600))
	var both sync.WaitGroup
	for range 3 {
		both.Go(func() {
			if err := j.SendFile(t.Context(), path); err != nil {
				t.Error(err)
			}
		})
	}
	if both.Wait(); counted(t, j) != "500/5" {
		t.Errorf("got %s", counted(t, j))
	}
}

func TestFollow(t *testing.T) {
	j, path := newJob(t, 0), filepath.Join(t.TempDir(), "f")
	add := func(path, text string) {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		testkit.Must(t, err)
		_, err = file.WriteString(text)
		testkit.Must(t, err)
		testkit.Must(t, file.Close())
	}
	reaches := func(want string) {
		testkit.Eventually(t, "the count is "+want, func() bool { return counted(t, j) == want })
	}
	add(path, "")
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- j.Follow(ctx, path) }()

	add(path, "101\n102\n10")
	reaches("2/2")
	add(path, "1\n") // the rest of a half-written line
	reaches("3/2")

	testkit.Must(t, os.Rename(path, path+".1"))
	add(path, "104\n")
	add(path+".1", "103\n") // its writer is slow to let go
	reaches("5/4")

	testkit.Must(t, os.WriteFile(path, []byte("105\n106\n"), 0o600)) // emptied, and already longer than before
	reaches("7/6")

	stop()
	testkit.Must(t, <-done)
	testkit.Must(t, j.SendFile(t.Context(), path+".1"))
	testkit.Must(t, j.SendFile(t.Context(), path))
	reaches("7/6")
}

// The steps of many chunks become one, and each parcel starts where the last ended.
func TestAFileOfSeveralParcels(t *testing.T) {
	j, path := newJob(t, 50_000), filepath.Join(t.TempDir(), "ids")
	var text []byte
	for _, lines := range []int{2*parcelEvents + 20_000, 0, parcelEvents + 10_000} {
		for i := range lines {
			text = fmt.Appendf(text, "user-%d\n", i%1000)
		}
		testkit.Must(t, os.WriteFile(path, text, 0o600))
		testkit.Must(t, j.SendFile(t.Context(), path))
		if got, want := counted(t, j), fmt.Sprint(bytes.Count(text, []byte("\n")), "/1000"); got != want {
			t.Fatalf("%s, want %s", got, want)
		}
	}
}
