package sample

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/uniques-dev/uniques/internal/engine/migrate"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/pebblestore"
	"github.com/uniques-dev/uniques/internal/store/redisstore"
	"github.com/uniques-dev/uniques/internal/store/storetest"
	"github.com/uniques-dev/uniques/internal/testkit"
)

const format1 = "testdata/format1"

// hooked calls a function before each write.
type hooked struct {
	store.Versioned
	before func() error
}

func (h hooked) Write(ctx context.Context, shard int, w *store.Write) error {
	if err := h.before(); err != nil {
		return err
	}
	return h.Versioned.Write(ctx, shard, w)
}

// migrateFor stops a migration after so many writes, and reports whether it had ended by then.
func migrateFor(t *testing.T, s store.Versioned, writes int) (done bool) {
	err := migrate.Run(t.Context(), hooked{s, func() error {
		writes--
		if writes < 0 {
			return storetest.ErrInjected
		}
		return nil
	}}, slog.New(slog.DiscardHandler))
	if !errors.Is(err, storetest.ErrInjected) {
		testkit.Must(t, err)
	}
	return err == nil
}

func contents(t *testing.T, s store.Store) map[string]string {
	values := map[string]string{}
	for shard := range s.Info().Shards {
		testkit.Must(t, s.Scan(t.Context(), shard, func(key store.Key, value []byte) error {
			values[fmt.Sprint(shard, key)] = string(value)
			return nil
		}))
	}
	return values
}

// Each crash loses a random part of what was not synced.
func TestMigrationOfPebbleSurvivesCrashes(t *testing.T) {
	want := contents(t, migrated(t, openPebble(t, format1)))
	fs, random := vfs.NewCrashableMem(), rand.New(rand.NewPCG(1, 1))
	_, err := vfs.Clone(vfs.Default, fs, filepath.Join(format1, pebbleDir), "data", vfs.CloneSync)
	testkit.Must(t, err)
	root, err := fs.OpenDir("")
	testkit.Must(t, errors.Join(err, root.Sync()))
	for crashes := 0; ; crashes++ {
		s, err := pebblestore.Open("data", pebblestore.Options{FS: fs, MustExist: true})
		testkit.Must(t, err)
		if s.Format() == (store.Format{Version: store.FormatVersion}) {
			if crashes < 5 || !maps.Equal(contents(t, s), want) {
				t.Errorf("after %d crashes, the store is not as after none", crashes)
			}
			testkit.Must(t, s.Close())
			return
		}
		migrateFor(t, s, 1+3*crashes)
		if random.IntN(2) == 0 {
			testkit.Must(t, s.Write(t.Context(), 0, &store.Write{}))
		}
		fs = fs.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: 50, RNG: random})
		testkit.Must(t, s.Close())
	}
}

func TestMigrationOfRedisGoesOnAfterStops(t *testing.T) {
	want := contents(t, migrated(t, openRedis(t, loadDump(t, format1))))
	server, stops := loadDump(t, format1), 0
	for !migrateFor(t, openRedis(t, server), 1+2*stops) {
		stops++
	}
	if stops < 5 || !maps.Equal(contents(t, openRedis(t, server)), want) {
		t.Errorf("after %d stops, the store is not as after none", stops)
	}
}

// A stop may come between the marks of two shards.
func TestMigrationFinishesAChangeOfFormat(t *testing.T) {
	server, key := loadDump(t, format1), redisstore.DefaultPrefix+"{store}"
	old, _ := server.Do("get", key).Text()
	_, details, err := store.ParseDescription(old)
	testkit.Must(t, err)
	next := store.Format{Version: store.FormatVersion, From: 1}.Describe(details)
	server.Do("set", key, "unfinished "+next+" after "+old)
	server.Do("set", server.Client.Keys(t.Context(), "*}mark").Val()[0], next)
	wantReplies(t, format1, migrated(t, openRedis(t, server)))
}

func TestMigrationShutsOutAServerOfTheOldFormat(t *testing.T) {
	server := loadDump(t, format1)
	old := openRedis(t, server)
	migrateFor(t, openRedis(t, server), 0)
	for shard := range old.Info().Shards {
		_, readErr := store.ReadOne(t.Context(), old, shard, store.Key{Group: "streams"})
		if readErr == nil || old.Write(t.Context(), shard, &store.Write{}) == nil {
			t.Errorf("shard %d still serves it", shard)
		}
	}
}

// The slow server has read old values. It must not write them over what the quick one has counted since.
func TestSlowMigrationUndoesNothing(t *testing.T) {
	server := loadDump(t, format1)
	var want map[string]string
	overtake := sync.OnceValue(func() error {
		quick := migrated(t, openRedis(t, server))
		wantReplies(t, format1, quick) // these change every stream
		want = contents(t, quick)
		return nil
	})
	if slow := migrated(t, hooked{openRedis(t, server), overtake}); !maps.Equal(contents(t, slow), want) {
		t.Error("the slow server changed the store")
	}
}

func TestServersMigrateTogether(t *testing.T) {
	server := loadDump(t, format1)
	var servers sync.WaitGroup
	for _, s := range []store.Versioned{openRedis(t, server), openRedis(t, server), openRedis(t, server)} {
		servers.Go(func() {
			if err := migrate.Run(t.Context(), s, slog.New(slog.DiscardHandler)); err != nil {
				t.Error(err)
			}
		})
	}
	servers.Wait()
	wantReplies(t, format1, openRedis(t, server))
}

// The release of format 1 refuses any store whose description starts with a higher number.
func TestMigrationSaysWhatItDoes(t *testing.T) {
	dir := copyPebble(t, format1)
	s, err := pebblestore.Open(dir, pebblestore.Options{})
	testkit.Must(t, err)
	migrateFor(t, s, 0)
	during, _ := os.ReadFile(filepath.Join(dir, "UNIQUES"))
	var log bytes.Buffer
	testkit.Must(t, errors.Join(migrate.Run(t.Context(), s, slog.New(slog.NewTextHandler(&log, nil))), s.Close()))
	got := string(during) + string(read(t, dir, "UNIQUES"))
	if got != "uniques store, format 2, 1 shard, migrating from format 1\nuniques store, format 2, 1 shard\n" {
		t.Errorf("the store describes itself as %q", got)
	}
	if text := log.String(); !strings.Contains(text, "from_format=1 to_format=2") || !strings.Contains(text, "the store is migrated") {
		t.Errorf("the log has %q", text)
	}
}
