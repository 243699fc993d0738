package sample

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/uniques-dev/uniques/internal/engine"
	"github.com/uniques-dev/uniques/internal/engine/backup"
	"github.com/uniques-dev/uniques/internal/engine/migrate"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/eachstore"
	"github.com/uniques-dev/uniques/internal/store/pebblestore"
	"github.com/uniques-dev/uniques/internal/store/redisstore"
	"github.com/uniques-dev/uniques/internal/store/redisurl"
	"github.com/uniques-dev/uniques/internal/testkit"
)

var freeze = flag.Bool("freeze", false, "write the test data of the current format anew")

var current = filepath.Join("testdata", fmt.Sprint("format", store.FormatVersion))

// The files of a format. All three stores have the same keys and values.
const (
	pebbleDir, dumpFile, backupFile = "pebble", "dump.rdb", "sample.backup"
	repliesFile                     = "replies.jsonl"
)

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	testkit.Must(t, err)
	return content
}

func copyPebble(t *testing.T, format string) (dir string) {
	dir = t.TempDir()
	testkit.Must(t, os.CopyFS(dir, os.DirFS(filepath.Join(format, pebbleDir))))
	return dir
}

func openPebble(t *testing.T, format string) *pebblestore.Store {
	s, err := pebblestore.Open(copyPebble(t, format), pebblestore.Options{MustExist: true})
	testkit.Must(t, err)
	t.Cleanup(func() { testkit.Must(t, s.Close()) })
	return s
}

func loadDump(t *testing.T, format string) *testkit.RedisServer {
	dir := t.TempDir()
	testkit.Must(t, os.WriteFile(filepath.Join(dir, dumpFile), read(t, format, dumpFile), 0o600))
	return testkit.StartRedis(t, "--dir", dir)
}

func openRedis(t *testing.T, server *testkit.RedisServer) *redisstore.Store {
	return eachstore.Redis(t, "redis://"+server.Address, redisstore.Options{MustExist: true})
}

func migrated(t *testing.T, s store.Versioned) store.Store {
	testkit.Must(t, migrate.Run(t.Context(), s, slog.New(slog.DiscardHandler)))
	return s
}

func restore(t *testing.T, content []byte, s store.Store) {
	file, err := backup.Open(t.Context(), bytes.NewReader(content), int64(len(content)))
	testkit.Must(t, err)
	testkit.Must(t, file.Restore(t.Context(), s))
}

func TestFormats(t *testing.T) {
	if *freeze {
		writeFormat(t)
	}
	formats, _ := filepath.Glob(filepath.Join("testdata", "format*"))
	if len(formats) != store.FormatVersion {
		t.Errorf("there is test data for %q, and the format is %d", formats, store.FormatVersion)
	}
	for _, format := range formats {
		name := filepath.Base(format)
		t.Run(name+"/pebble", func(t *testing.T) { wantReplies(t, format, migrated(t, openPebble(t, format))) })
		t.Run(name+"/redis", func(t *testing.T) {
			wantReplies(t, format, migrated(t, openRedis(t, loadDump(t, format))))
		})
		t.Run(name+"/backup", func(t *testing.T) {
			eachstore.Run(t, func(t *testing.T, s store.Store) {
				restore(t, read(t, format, backupFile), s)
				wantReplies(t, format, s)
			})
		})
	}
}

// writeFormat records the replies of the store that was filled, so no copy vouches for itself.
func writeFormat(t *testing.T) {
	redisDir := t.TempDir()
	server := testkit.StartRedis(t, "--dir", redisDir)
	if !server.Says("redis_version:7.0.", "info", "server") {
		t.Fatal("the dump must come from Redis 7.0, since an older Redis cannot load a newer one's")
	}
	source := eachstore.Redis(t, "redis://"+server.Address, redisstore.Options{Shards: 5})
	questions := Fill(t, source)
	var file, replies bytes.Buffer
	testkit.Must(t, errors.Join(server.Do("save").Err(), engine.New(source, Now).Backup(t.Context(), &file)))
	encoder := json.NewEncoder(&replies)
	encoder.SetEscapeHTML(false)
	for _, c := range Ask(source, questions) {
		if testkit.Must(t, encoder.Encode(c)); c.Status/100 != 2 {
			t.Fatalf("%s: %s", c.Request, c.Reply)
		}
	}
	testkit.Must(t, os.RemoveAll(current))
	embedded, err := pebblestore.Open(filepath.Join(current, pebbleDir), pebblestore.Options{})
	testkit.Must(t, err)
	restore(t, file.Bytes(), embedded)
	testkit.Must(t, embedded.Close())
	embedded, err = pebblestore.Open(filepath.Join(current, pebbleDir), pebblestore.Options{}) // drops the old logs
	testkit.Must(t, err)
	testkit.Must(t, embedded.Close())
	for name, content := range map[string][]byte{dumpFile: read(t, redisDir, dumpFile), backupFile: file.Bytes(), repliesFile: replies.Bytes()} {
		testkit.Must(t, os.WriteFile(filepath.Join(current, name), content, 0o666))
	}
}

func wantReplies(t *testing.T, format string, s store.Store) {
	var want []Call
	for line := range bytes.Lines(read(t, format, repliesFile)) {
		want = append(want, Call{})
		testkit.Must(t, json.Unmarshal(line, &want[len(want)-1]))
	}
	if len(want) == 0 {
		t.Fatal("no replies are recorded")
	}
	for i, got := range Ask(s, want) {
		if got.Status != want[i].Status || !covers(got.Reply, want[i].Reply) {
			t.Errorf("%s %.100s:\n%d %.1000s\nwant\n%d %.1000s", got.Request, got.Body, got.Status, got.Reply, want[i].Status, want[i].Reply)
		}
	}
}

// covers lets a later release add fields, and word its warnings anew.
func covers(got, want json.RawMessage) bool {
	var gotFields, wantFields map[string]json.RawMessage
	if errors.Join(json.Unmarshal(got, &gotFields), json.Unmarshal(want, &wantFields)) == nil && wantFields != nil {
		delete(wantFields, "warnings")
		for name, value := range wantFields {
			if !covers(gotFields[name], value) {
				return false
			}
		}
		return true
	}
	var gotItems, wantItems []json.RawMessage
	if errors.Join(json.Unmarshal(got, &gotItems), json.Unmarshal(want, &wantItems)) == nil && wantItems != nil {
		return slices.EqualFunc(gotItems, wantItems, covers)
	}
	return bytes.Equal(got, want)
}

func TestFrozenStoreHasEveryTag(t *testing.T) {
	found := map[store.Tag]bool{}
	testkit.Must(t, openPebble(t, current).Scan(t.Context(), 0, func(key store.Key, value []byte) error {
		if found[store.Tag(value[0])] = true; store.Tag(value[0]) == store.TagOrdinal { // it has no frame
			return nil
		}
		return store.EachFrame(key, value, func(tag store.Tag, _ []byte) error { found[tag] = true; return nil })
	}))
	// TagStream, the first, is only in format 1.
	for tag := store.TagCounts; tag < store.TagsEnd; tag += 1 << 3 {
		if !found[tag] && tag != store.TagKeyspace { // which no store on Redis has; serve/resp keeps its sample
			t.Errorf("nothing has the tag %#x", tag)
		}
	}
}

func TestNewerFormatIsRefusedUntouched(t *testing.T) {
	newer := strings.NewReplacer(fmt.Sprint("format ", store.FormatVersion), fmt.Sprint("format ", store.FormatVersion+1))
	wantRefusal := func(t *testing.T, err error, untouched bool) {
		if err == nil || !strings.Contains(err.Error(), "upgrade uniques") || !untouched {
			t.Errorf("got %v; untouched: %t", err, untouched)
		}
	}
	t.Run("pebble", func(t *testing.T) {
		dir := copyPebble(t, current)
		testkit.Must(t, os.WriteFile(filepath.Join(dir, "UNIQUES"), []byte(newer.Replace(string(read(t, dir, "UNIQUES")))), 0o600))
		files := func() map[string]string {
			contents := map[string]string{}
			entries, err := os.ReadDir(dir)
			testkit.Must(t, err)
			for _, entry := range entries {
				contents[entry.Name()] = string(read(t, dir, entry.Name()))
			}
			return contents
		}
		before := files()
		_, err := pebblestore.Open(dir, pebblestore.Options{})
		wantRefusal(t, err, maps.Equal(files(), before))
	})
	t.Run("redis", func(t *testing.T) {
		server, key := loadDump(t, current), redisstore.DefaultPrefix+"{store}"
		record, err := server.Do("get", key).Text()
		testkit.Must(t, errors.Join(err, server.Do("set", key, newer.Replace(record)).Err()))
		where, err := redisurl.Parse("redis://" + server.Address)
		testkit.Must(t, err)
		_, err = redisstore.Open(t.Context(), where, redisstore.Options{})
		wantRefusal(t, err, server.Says("rdb_changes_since_last_save:1\r", "info", "persistence"))
	})
	t.Run("backup", func(t *testing.T) {
		content := newer.Replace(string(read(t, current, backupFile)))
		_, err := backup.Open(t.Context(), strings.NewReader(content), int64(len(content)))
		wantRefusal(t, err, true) // no store has been named yet
	})
}
