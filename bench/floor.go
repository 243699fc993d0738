//go:build unix

package main

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
)

var floorWorkloads = []workload{{name: "floor/sync", run: func(b *bench) error {
	return errors.Join(b.syncRate("append 100 bytes and sync, one at a time", 100, b.scaled(5000)), b.syncRate("the same with 100 KB", 100e3, b.scaled(2000)))
}}}

// lineCount is the least that reading a text file can cost. Its answer is to another question, so it has no check.
func lineCount(file string) contender {
	return contender{name: "wc -l, the floor", program: "wc", command: "wc -l " + file + " > out"}
}

// syncRate syncs with the embedded store's own call, which is fdatasync on Linux.
func (b *bench) syncRate(work string, recordBytes, records int) error {
	path := filepath.Join(b.dir, "synced")
	file, err := vfs.Default.Create(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	record := make([]byte, recordBytes)
	_, _ = rand.NewChaCha8([32]byte{}).Read(record) // it cannot fail; a disk may take a short cut with zeros
	syscall.Sync()
	start := time.Now()
	for i := 0; i < records && err == nil; i++ {
		if _, err = file.Write(record); err == nil {
			err = file.SyncData()
		}
	}
	took := time.Since(start)
	if err := errors.Join(err, file.Close(), os.Remove(path)); err != nil {
		return err
	}
	compare(work, amount{records, "syncs"}, side{"the disk, the floor", took, 0})
	return nil
}
