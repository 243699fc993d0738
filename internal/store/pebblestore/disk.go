package pebblestore

import (
	"errors"
	"io/fs"
	"strings"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// watchedFS is the disk as Pebble sees it. It steps in where Pebble has no setting for what we need.
type watchedFS struct {
	vfs.FS
	monitor *monitor
}

func (f watchedFS) Unwrap() vfs.FS { return f.FS }

// Create slows compactions down after one has met a damaged block. If that is in the first level, Pebble
// tries the same compaction again at once and for ever, which would take a whole core.
func (f watchedFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	last := f.monitor.lastFailedCompaction.Load()
	if last != nil && category == "pebble-compaction" {
		time.Sleep(compactionPause - time.Since(*last))
	}
	file, err := f.FS.Create(name, category)
	if !strings.HasSuffix(name, ".log") {
		return file, err
	}
	return f.monitor.vital(file, err)
}

// ReuseForWrite gives a new log in place of an old one that a scrub has removed, or is about to.
func (f watchedFS) ReuseForWrite(oldName, newName string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if f.monitor.isScrubbing.Load() {
		_ = f.Remove(oldName) // if it stays, the scrub fails on it too
	}
	file, err := f.FS.ReuseForWrite(oldName, newName, category)
	if errors.Is(err, fs.ErrNotExist) {
		return f.Create(newName, category)
	}
	return f.monitor.vital(file, err)
}

// OpenDir gives the folder, which is synced for each new log.
func (f watchedFS) OpenDir(name string) (vfs.File, error) {
	return f.monitor.vital(f.FS.OpenDir(name))
}

// vitalFile ends the process as soon as a write to it fails. Pebble would panic on that later, and at
// times with a lock in a state that crashes the runtime, whose exit code means a wrong call and is not restarted.
type vitalFile struct {
	vfs.File
	monitor *monitor
}

func (m *monitor) vital(file vfs.File, err error) (vfs.File, error) {
	if err != nil {
		return nil, m.check(err)
	}
	return vitalFile{file, m}, nil
}

// check lets an error through only while the store is being opened.
func (m *monitor) check(err error) error {
	if err != nil && m.isOpen.Load() {
		m.Fatalf("write the log: %v", err)
	}
	return err
}

func (f vitalFile) Write(data []byte) (int, error) {
	n, err := f.File.Write(data)
	return n, f.monitor.check(err)
}

func (f vitalFile) SyncTo(length int64) (bool, error) {
	isFull, err := f.File.SyncTo(length)
	return isFull, f.monitor.check(err)
}

func (f vitalFile) Sync() error     { return f.monitor.check(f.File.Sync()) }
func (f vitalFile) SyncData() error { return f.monitor.check(f.File.SyncData()) }
func (f vitalFile) Close() error    { return f.monitor.check(f.File.Close()) }
