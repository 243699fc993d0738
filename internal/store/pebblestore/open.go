// Package pebblestore is the embedded store, and the default: one shard in a folder, which one process has open.
// It implements [store.Store] on Pebble, a log-structured key-value library. An append is a Pebble merge, and
// guards are tested under a lock of ours, since Pebble has no compare-and-set.
package pebblestore

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/uniques-dev/uniques/internal/store"
)

const (
	cacheBytes       = 160 << 20
	maxMemTableBytes = 16 << 20
	// reservedMemTables is the free space, in memory tables, below which writes are
	// refused. It covers their logs and flushes, since Pebble cannot survive a failed write to its log.
	reservedMemTables = 8
)

// Options is how to open a store. The zero value is the real disk, with the default logger.
type Options struct {
	FS  vfs.FS
	Log *slog.Logger
	// MustExist refuses to make a new store.
	MustExist bool
}

// Open opens the store in dir, or makes one if dir is missing or empty.
func Open(dir string, options Options) (*Store, error) {
	s := &Store{dir: dir, fs: options.FS, known: newKnownValues()}
	s.emptyCache()
	if s.fs == nil {
		s.fs = vfs.Default
	}
	if options.Log == nil {
		options.Log = slog.Default()
	}
	s.monitor = newMonitor(options.Log)
	if err := s.open(options); err != nil {
		return nil, fmt.Errorf("open the store in %s: %w", dir, err)
	}
	return s, nil
}

func (s *Store) open(options Options) (err error) {
	if err := s.readFormat(options.MustExist); err != nil {
		return err
	}
	if s.lock, err = pebble.LockDirectory(s.dir, s.fs); errors.Is(err, fs.ErrPermission) {
		return err
	} else if err != nil {
		return fmt.Errorf("another process has it open; if that is a server, reach it with --server (%w)", err)
	}
	memTableBytes := uint64(maxMemTableBytes)
	if usage, err := s.fs.GetDiskUsage(s.dir); err == nil {
		memTableBytes = min(max(usage.TotalBytes/64, 1<<20), maxMemTableBytes)
	}
	s.reservedBytes = reservedMemTables * memTableBytes
	s.settings = &pebble.Options{
		FS: watchedFS{s.fs, s.monitor}, Lock: s.lock, Logger: s.monitor, EventListener: s.monitor.listener(), Merger: concatenation,
		FormatMajorVersion: pebble.FormatTableFormatV6, // named, so that a new Pebble does not change what is on disk
		CacheSize:          cacheBytes, MemTableSize: memTableBytes, MemTableStopWritesThreshold: 4,
		L0CompactionThreshold: 4, MaxOpenFiles: 500,
		L0StopWritesThreshold: 1000, // high, since tables pile up behind one that is damaged, and writes must go on
		MaxManifestFileSize:   1,    // so the list of tables is written anew once it has as many changes as tables
	}
	for i := range s.settings.Levels {
		s.settings.Levels[i].FilterPolicy, s.settings.Levels[i].BlockSize = bloom.FilterPolicy(10), 16<<10
	}
	// Most data ends in the last level, and is written there least often.
	thorough := *sstable.ZstdCompression
	thorough.Name, thorough.MinReductionPercent = "thorough", 2 // a block stays compressed for even a small saving
	s.settings.Levels[len(s.settings.Levels)-1].Compression = func() *sstable.CompressionProfile { return &thorough }
	busy := pebble.KeyRange{Start: []byte{store.BusyGroupBytes}, End: []byte{store.CachedGroupBytes + 1}}
	s.settings.Experimental.SpanPolicyFunc = pebble.MakeStaticSpanPolicyFunc(bytes.Compare, busy, pebble.SpanPolicy{PreferFastCompression: true})
	defer s.monitor.exitOnPanic()
	if s.db, err = pebble.Open(s.dir, s.settings); err != nil {
		return errors.Join(err, s.lock.Close())
	}
	s.monitor.isOpen.Store(true)
	return nil
}

// concatenation is Pebble's own merger without its quadratic copying.
var concatenation = &pebble.Merger{
	Name: "uniques.concatenate",
	Merge: func(_, value []byte) (pebble.ValueMerger, error) {
		m := &concatenator{}
		return m, m.MergeOlder(value)
	},
}

// concatenator holds its value at the end of a buffer, since older parts come later.
type concatenator struct {
	buffer []byte
	start  int
}

func (m *concatenator) MergeNewer(value []byte) error {
	m.buffer = append(m.buffer, value...)
	return nil
}

func (m *concatenator) MergeOlder(value []byte) error {
	if len(value) > m.start {
		held := m.buffer[m.start:]
		m.start = len(value) + 2*len(held)
		m.buffer = append(make([]byte, m.start, m.start+len(held)), held...)
	}
	m.start -= copy(m.buffer[m.start-len(value):], value)
	return nil
}

func (m *concatenator) Finish(bool) ([]byte, io.Closer, error) { return m.buffer[m.start:], nil, nil }
