package main

import (
	"strings"
	"sync/atomic"
	"syscall"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
)

// The states of a faultyDisk. Each is also the action that brings it about.
const (
	diskSound       = "disk-sound"
	diskFull        = "disk-full"
	diskFailsWrites = "disk-fails-writes" // as when another program takes the last of it
	diskFailsSyncs  = "disk-fails-syncs"
)

// faultyDisk is the real disk, which can be told to seem full or to fail the store's log.
type faultyDisk struct {
	vfs.FS
	state atomic.Pointer[string]
}

func newFaultyDisk() *faultyDisk {
	d := &faultyDisk{}
	d.state.Store(new(diskSound))
	d.FS = errorfs.Wrap(vfs.Default, errorfs.InjectorFunc(d.inject))
	return d
}

func (d *faultyDisk) inject(op errorfs.Op) error {
	switch state := *d.state.Load(); {
	case !strings.HasSuffix(op.Path, ".log"):
	case state == diskFailsWrites && op.Kind == errorfs.OpFileWrite:
		return syscall.ENOSPC
	case state == diskFailsSyncs && (op.Kind == errorfs.OpFileSync || op.Kind == errorfs.OpFileSyncData):
		return syscall.EIO
	}
	return nil
}

// ReuseForWrite wraps a recycled log, which errorfs does not.
func (d *faultyDisk) ReuseForWrite(old, path string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := d.FS.ReuseForWrite(old, path, category)
	if err != nil {
		return nil, err
	}
	return errorfs.WrapFile(file, errorfs.InjectorFunc(func(op errorfs.Op) error {
		op.Path = path
		return d.inject(op)
	})), nil
}

func (d *faultyDisk) GetDiskUsage(path string) (vfs.DiskUsage, error) {
	usage, err := d.FS.GetDiskUsage(path)
	if *d.state.Load() == diskFull {
		usage.AvailBytes = 0
	}
	return usage, err
}
