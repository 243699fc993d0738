package pebblestore

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/store"
)

// A disk fails the store in three ways:
//
//   - A write to the log fails. Pebble is then unusable, and may show writes that are not on disk, so the process ends.
//   - A block of a table is damaged. Only the calls that need that block fail.
//   - Tables cannot be written. Pebble keeps trying and in the end holds writes back, and the store is not ready meanwhile.

const (
	// damagePause slows Pebble's background work, which would otherwise read a damaged block again without a break.
	damagePause = 100 * time.Millisecond
	// errorPause is the least time between two log lines about background work.
	errorPause = 10 * time.Second
	// compactionPause is the least time between two failed compactions. A stop may have to wait it out.
	compactionPause = 5 * time.Second
	// maxStall is longer than a sound disk holds writes back under load.
	maxStall = 5 * time.Second
)

// monitor hears of Pebble's troubles. It is also Pebble's logger.
type monitor struct {
	log                  *slog.Logger
	damaged              sync.Map        // path -> true
	whileSound           context.Context // it ends with the first damage
	endSound             context.CancelFunc
	lastFailedCompaction atomic.Pointer[time.Time]
	lastError            atomic.Pointer[time.Time]
	stalledSince         atomic.Pointer[time.Time]
	isOpen, isScrubbing  atomic.Bool
	manifest             atomic.Uint64 // the number of the last one that was written whole
}

func newMonitor(log *slog.Logger) *monitor {
	m := &monitor{log: log}
	m.whileSound, m.endSound = context.WithCancel(context.Background())
	return m
}

func (m *monitor) hasDamage() bool { return m.whileSound.Err() != nil }

func (m *monitor) noteCompaction(info pebble.CompactionInfo) {
	if pebble.IsCorruptionError(info.Err) {
		m.lastFailedCompaction.Store(new(time.Now()))
	}
}

func (m *monitor) listener() *pebble.EventListener {
	return &pebble.EventListener{
		DataCorruption:  m.noteDamage,
		CompactionEnd:   m.noteCompaction,
		BackgroundError: m.noteError,
		ManifestCreated: m.noteManifest,
		WriteStallBegin: func(pebble.WriteStallBeginInfo) { m.stalledSince.Store(new(time.Now())) },
		WriteStallEnd:   func() { m.stalledSince.Store(nil) },
	}
}

// noteDamage logs the file alone, since the details have keys, and so ids.
func (m *monitor) noteDamage(info pebble.DataCorruptionInfo) {
	m.endSound()
	_, isKnown := m.damaged.LoadOrStore(info.Path, true)
	if !isKnown {
		m.log.Error("a file of the store is damaged; 'uniques check' tells what that costs", "file", info.Path)
	}
	time.Sleep(damagePause)
}

func (m *monitor) noteError(err error) {
	last := m.lastError.Load()
	if pebble.IsCorruptionError(err) || last != nil && time.Since(*last) < errorPause {
		return
	}
	m.lastError.Store(new(time.Now()))
	m.Errorf("%v", err)
}

func (*monitor) Infof(string, ...any) {}

func (m *monitor) Errorf(format string, args ...any) {
	m.log.Error("store", "error", fmt.Sprintf(format, args...))
}

// Fatalf must not return. All that was acknowledged is on disk already.
func (m *monitor) Fatalf(format string, args ...any) {
	m.log.Error("the store cannot go on; mend the disk and start again", "error", fmt.Sprintf(format, args...))
	os.Exit(1)
}

// exitOnPanic is deferred around each call that changes the store, since Pebble panics where it cannot go on.
// An HTTP server would recover from the panic, and go on with Pebble's locks held.
func (m *monitor) exitOnPanic() {
	if cause := recover(); cause != nil {
		m.Fatalf("%v", cause)
	}
}

// Ping fails while writes have been held back for long.
func (s *Store) Ping(ctx context.Context) error {
	since := s.monitor.stalledSince.Load()
	if since != nil && time.Since(*since) > maxStall {
		return api.Errorf(api.ErrUnavailable, "the store has held writes back for %v, since it cannot write its tables", time.Since(*since).Round(time.Second))
	}
	return ctx.Err()
}

// Health implements [store.Monitored].
func (s *Store) Health() store.Health {
	health := store.Health{Bytes: int64(s.db.Metrics().DiskSpaceUsage()), FreeBytes: -1}
	if usage, err := s.fs.GetDiskUsage(s.dir); err == nil {
		health.FreeBytes = int64(usage.AvailBytes)
	}
	for range s.monitor.damaged.Range {
		health.DamagedFiles++
	}
	return health
}

// DamagedFiles implements [store.FileChecker]. It also reads the filters, and the values that newer ones hide.
func (s *Store) DamagedFiles(ctx context.Context) (paths []string, err error) {
	levels, err := s.db.SSTables()
	if err != nil {
		return nil, err
	}
	for _, tables := range levels {
		for _, table := range tables {
			path := s.fs.PathJoin(s.dir, table.BackingSSTNum.String()+".sst")
			err := s.checkTable(ctx, path)
			if ctx.Err() != nil {
				return nil, ctx.Err()
			}
			if err != nil && !errors.Is(err, fs.ErrNotExist) { // it may have been compacted away
				paths = append(paths, path)
			}
		}
	}
	return paths, nil
}

func (s *Store) checkTable(ctx context.Context, path string) error {
	file, err := s.fs.Open(path)
	if err != nil {
		return err
	}
	readable, err := sstable.NewSimpleReadable(file)
	if err != nil {
		return errors.Join(err, file.Close())
	}
	options := s.settings.Clone()
	options.EnsureDefaults()
	reader, err := sstable.NewReader(ctx, readable, options.MakeReaderOptions())
	if err != nil {
		return errors.Join(err, readable.Close())
	}
	return errors.Join(reader.ValidateBlockChecksums(), reader.Close())
}

// compact gives back the disk of what has been deleted or replaced in a range. It gives up once a
// file is found damaged, since Pebble may then never get to it.
func (s *Store) compact(ctx context.Context, lower, upper []byte, inParallel bool) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.monitor.whileSound, cancel)()
	err := s.db.Compact(ctx, lower, upper, inParallel)
	if s.monitor.hasDamage() {
		return nil
	}
	return err
}
