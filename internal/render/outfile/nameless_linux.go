package outfile

import (
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// createNameless makes a file that even kill -9 cannot leave behind. It returns nil where the system cannot.
func createNameless(dir string, mode fs.FileMode) *os.File {
	if _, err := os.Stat("/proc/self/fd"); err != nil {
		return nil
	}
	file, err := os.OpenFile(dir, os.O_WRONLY|unix.O_TMPFILE, mode)
	if err != nil {
		return nil
	}
	return file
}

func giveName(file *os.File, name string) error {
	return unix.Linkat(unix.AT_FDCWD, fmt.Sprint("/proc/self/fd/", file.Fd()), unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW)
}

func startFlush(file *os.File) {
	_ = unix.SyncFileRange(int(file.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE) // only a head start for Sync
}
