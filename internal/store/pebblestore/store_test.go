package pebblestore

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/storetest"
	"github.com/uniques-dev/uniques/internal/testkit"
)

func mustOpen(t *testing.T, dir string, fs vfs.FS) *Store {
	s, err := Open(dir, Options{FS: fs})
	testkit.Must(t, err)
	return s
}

func put(name string, value []byte) *store.Write {
	return &store.Write{Changes: []store.Change{{Key: store.Key{Group: "g", Name: name}, Value: value}}}
}

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) func() store.Store {
		dir := t.TempDir()
		return func() store.Store { return mustOpen(t, dir, nil) }
	})
}

func TestRefusals(t *testing.T) {
	dir := t.TempDir()
	refused := func(message string, options Options) {
		t.Helper()
		if _, err := Open(dir, options); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("got %v, want %q", err, message)
		}
	}
	refused("there is none", Options{MustExist: true})
	s := mustOpen(t, dir, nil)
	refused("--server", Options{})
	testkit.Must(t, s.Close())
	testkit.Must(t, os.WriteFile(filepath.Join(dir, formatFile), []byte(store.Format{Version: store.FormatVersion + 1}.Describe("1 shard")), 0o600))
	refused("upgrade uniques", Options{})
	testkit.Must(t, os.Remove(filepath.Join(dir, formatFile)))
	refused("holds other files", Options{})
}

// What was only seen, as a receipt may be, is stored for good by a write with no changes.
func TestEmptyWriteSyncs(t *testing.T) {
	fs := vfs.NewCrashableMem()
	s, lazy := mustOpen(t, "data", fs), put("seen", []byte("x"))
	lazy.Lazy = true
	testkit.Must(t, s.Write(t.Context(), 0, lazy))
	testkit.Must(t, s.Write(t.Context(), 0, &store.Write{}))
	after := mustOpen(t, "data", fs.CrashClone(vfs.CrashCloneCfg{}))
	if values, err := store.ReadAll(t.Context(), after, 0, lazy.Changes[0].Key); err != nil || values[0] == nil {
		t.Errorf("lost: %v", err)
	}
	testkit.Must(t, errors.Join(s.Close(), after.Close()))
}

type meteredFS struct {
	vfs.FS
	free atomic.Uint64
}

func (m *meteredFS) GetDiskUsage(string) (vfs.DiskUsage, error) {
	return vfs.DiskUsage{AvailBytes: m.free.Load(), TotalBytes: 1 << 40}, nil
}

func TestFullDisk(t *testing.T) {
	fs := &meteredFS{FS: vfs.NewMem()}
	fs.free.Store(100 << 20)
	s := mustOpen(t, "data", fs)
	if err := s.Write(t.Context(), 0, put("a", []byte("x"))); !errors.Is(err, api.ErrFull) {
		t.Errorf("got %v", err)
	}
	testkit.Must(t, s.Write(t.Context(), 0, &store.Write{Frees: true, Changes: []store.Change{{Action: store.Delete}}}))
	fs.free.Store(1 << 30)
	testkit.Must(t, s.Write(t.Context(), 0, put("a", []byte("x"))))
	testkit.Must(t, s.Close())
}

func TestPurgeGivesTheDiskBack(t *testing.T) {
	dir := t.TempDir()
	tableBytes := func() (total int64) {
		paths, _ := filepath.Glob(filepath.Join(dir, "*.sst"))
		for _, path := range paths {
			if info, err := os.Stat(path); err == nil {
				total += info.Size()
			}
		}
		return total
	}
	s, value := mustOpen(t, dir, nil), make([]byte, 100_000)
	for i := range 50 {
		_, _ = rand.Read(value)
		testkit.Must(t, s.Write(t.Context(), 0, put(fmt.Sprint(i), value)))
	}
	testkit.Must(t, s.db.Flush())
	before := tableBytes()
	testkit.Must(t, store.Purge(t.Context(), s, store.Range{Group: "g"}))
	testkit.Eventually(t, "the tables shrink", func() bool { return tableBytes() < before/100 })
	testkit.Must(t, s.Close())
}

// Each writer guards on what it has just read, beside others that read and write the same keys.
func TestGuardsOnValuesJustRead(t *testing.T) {
	const writers, each = 8, 300
	s, keys := mustOpen(t, "data", vfs.NewMem()), []store.Key{{Group: "g", Name: "a"}, {Group: "g", Name: "b"}}
	var all sync.WaitGroup
	for range writers {
		all.Go(func() {
			for done := 0; done < each; {
				values, _ := store.ReadAll(t.Context(), s, 0, keys...) // a failure would fail the guard
				w := store.Write{Lazy: true}
				w.Expect(keys[0], values[0])
				n, _ := strconv.Atoi(string(values[0]))
				w.Add(store.Put, keys[0], []byte(strconv.Itoa(n+1)))
				if s.Write(t.Context(), 0, &w) == nil {
					done++
				}
			}
		})
	}
	all.Wait()
	value, err := store.ReadOne(t.Context(), s, 0, keys[0])
	if string(value) != strconv.Itoa(writers*each) {
		t.Errorf("the count is %s: %v", value, err)
	}
	var w store.Write
	w.Expect(keys[0], value)
	testkit.Must(t, s.DeleteRanges(t.Context(), 0, []store.Range{{Group: "g"}}))
	if !store.IsGuardError(s.Write(t.Context(), 0, &w)) {
		t.Error("a guard holds on a value whose range was deleted")
	}
	testkit.Must(t, s.Close())
}
