package pebblestore

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/testkit"
)

// failing returns a disk on which writes and syncs of some files fail while isBroken is set.
func failing(disk vfs.FS, ending string, isBroken *atomic.Bool) vfs.FS {
	return errorfs.Wrap(disk, errorfs.InjectorFunc(func(op errorfs.Op) error {
		isWrite := slices.Contains([]errorfs.OpKind{errorfs.OpFileWrite, errorfs.OpFileSync, errorfs.OpFileSyncData}, op.Kind)
		if isBroken.Load() && isWrite && strings.HasSuffix(op.Path, ending) {
			return syscall.EIO
		}
		return nil
	}))
}

func TestFailedLogEndsTheProcess(t *testing.T) {
	if kind := os.Getenv("FAILED_WRITE"); kind != "" {
		var isBroken atomic.Bool
		s := mustOpen(t, "data", failing(vfs.NewMem(), ".log", &isBroken))
		isBroken.Store(true)
		for range 1000 {
			w := put("a", make([]byte, 100_000))
			w.Lazy = kind != "synced"
			testkit.Must(t, s.Write(t.Context(), 0, w))
			if kind == "flushed" {
				testkit.Must(t, s.db.Flush())
			}
		}
		return
	}
	for _, kind := range []string{"synced", "lazy", "flushed"} {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "FAILED_WRITE="+kind)
		out, _ := child.CombinedOutput()
		if child.ProcessState.ExitCode() != 1 || !bytes.Contains(out, []byte("the store cannot go on")) {
			t.Errorf("%s: %v: %.500s", kind, child.ProcessState, out)
		}
	}
}

func TestNotReadyWhileWritesAreHeldBack(t *testing.T) {
	s := mustOpen(t, "data", vfs.NewMem())
	s.monitor.stalledSince.Store(new(time.Now().Add(-2 * maxStall)))
	if err := store.Ping(t.Context(), s); !errors.Is(err, api.ErrUnavailable) {
		t.Errorf("got %v", err)
	}
	s.settings.EventListener.WriteStallEnd()
	testkit.Must(t, errors.Join(store.Ping(t.Context(), s), s.Close()))
}

func TestFlippedByteCostsOneBlock(t *testing.T) {
	const count, valueBytes = 40, 9000
	dir, values := t.TempDir(), make([]byte, count*valueBytes)
	_, _ = rand.NewChaCha8([32]byte{}).Read(values)
	valueOf := func(i int) []byte { return values[i*valueBytes:][:valueBytes] }
	s := mustOpen(t, dir, nil)
	for i := range count {
		testkit.Must(t, s.Write(t.Context(), 0, put(fmt.Sprint("secret-", i), valueOf(i))))
	}
	testkit.Must(t, s.Close())
	tables, _ := filepath.Glob(filepath.Join(dir, "*.sst"))
	table, err := os.ReadFile(tables[0])
	testkit.Must(t, err)
	table[len(table)/2] ^= 0xff
	testkit.Must(t, os.WriteFile(tables[0], table, 0o600))

	var log bytes.Buffer
	s, err = Open(dir, Options{Log: slog.New(slog.NewTextHandler(&log, nil))})
	testkit.Must(t, err)
	lost := 0
	for i := range count {
		value, err := store.ReadOne(t.Context(), s, 0, store.Key{Group: "g", Name: fmt.Sprint("secret-", i)})
		if errors.Is(err, api.ErrDamaged) {
			lost++
		} else if err != nil || !bytes.Equal(value, valueOf(i)) {
			t.Errorf("value %d has %d bytes: %v", i, len(value), err)
		}
	}
	damaged, err := s.DamagedFiles(t.Context())
	if lost == 0 || lost > 2 || err != nil || !slices.Equal(damaged, tables) || s.Health().DamagedFiles != 1 {
		t.Errorf("%d values are lost, in %q: %v", lost, damaged, err)
	}
	testkit.Must(t, s.Write(t.Context(), 0, put("new", []byte("x"))))
	testkit.Must(t, store.Purge(t.Context(), s, store.Range{Group: "g"}))
	testkit.Must(t, s.Scan(t.Context(), 0, func(key store.Key, _ []byte) error { return fmt.Errorf("%s is left", key) }))
	testkit.Must(t, s.Close())
	if !strings.Contains(log.String(), tables[0]) || strings.Contains(log.String(), "secret") {
		t.Errorf("the log: %s", &log)
	}
}
