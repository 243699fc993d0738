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
	return f.asLog(file, err)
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
	return f.asLog(file, err)
}

func (f watchedFS) asLog(file vfs.File, err error) (vfs.File, error) {
	var info vfs.FileInfo
	if err == nil {
		info, err = file.Stat()
	}
	if err != nil {
		return nil, f.monitor.check(err)
	}
	return &paddedLog{vitalFile: vitalFile{file, f.monitor}, size: info.Size()}, nil
}

// OpenDir gives the folder, which is synced for each new log.
func (f watchedFS) OpenDir(name string) (vfs.File, error) {
	file, err := f.FS.OpenDir(name)
	if err != nil {
		return nil, f.monitor.check(err)
	}
	return vitalFile{file, f.monitor}, nil
}

// vitalFile ends the process as soon as a write to it fails. Pebble would panic on that later, and at
// times with a lock in a state that crashes the runtime, whose exit code means a wrong call and is not restarted.
type vitalFile struct {
	vfs.File
	monitor *monitor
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

// paddedLog writes zeros ahead of small writes. A sync of bytes that the file has already takes half as
// long, since the file system has no new size to record. To Pebble, zeros are the end of the log.
type paddedLog struct {
	vitalFile
	written, synced, size int64
	smallSyncs            int // in a row
}

const (
	smallSyncBytes, paddingBytes = 64 << 10, 512 << 10
	// A short command syncs a few times, and is spared the padding.
	syncsBeforePadding = 32
)

func (l *paddedLog) Write(data []byte) (int, error) {
	l.written += int64(len(data))
	return l.vitalFile.Write(data)
}

func (l *paddedLog) SyncData() error {
	l.smallSyncs++
	if l.written-l.synced > smallSyncBytes {
		l.smallSyncs = 0
	}
	l.synced = l.written
	if l.smallSyncs >= syncsBeforePadding && l.written > l.size {
		_, _ = l.WriteAt(make([]byte, paddingBytes), l.written) // the log is whole without it
		l.size = l.written + paddingBytes
	}
	return l.vitalFile.SyncData()
}
