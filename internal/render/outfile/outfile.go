// Package outfile writes a file that appears whole or not at all, compressed if its name says so.
// Every command's --output goes through it, so a failure never leaves half a result.
package outfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// File is an output that is being written. Until Commit, any old file of that
// name stays as it was, so the output may also be an input.
type File struct {
	name       string // as the user gave it
	target     string // with links followed; empty for a device or a pipe
	temp       string // the new file's own name, once it has one
	file       *os.File
	compressor io.WriteCloser
	unflushed  int
}

// Create starts a file, compressed if its name ends in .gz or .zst. It must be closed.
func Create(name string) (*File, error) {
	f := &File{name: name}
	ending := strings.ToLower(filepath.Ext(name))
	switch ending {
	case ".bz2", ".xz", ".lz4", ".zip", ".tar", ".tgz", ".xlsx":
		return nil, fmt.Errorf("write %s: cannot write %s files; text can be plain, .gz or .zst", name, ending)
	}
	err := f.open()
	if err == nil && ending == ".gz" {
		f.compressor = gzip.NewWriter(plainWriter{f})
	} else if err == nil && ending == ".zst" {
		// A small window keeps the compressor within the memory cap.
		f.compressor, err = zstd.NewWriter(plainWriter{f}, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20), zstd.WithZeroFrames(true))
	}
	if err != nil {
		f.Close()
		return nil, f.explain(err)
	}
	return f, nil
}

func (f *File) open() error {
	old, err := os.Stat(f.name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		f.target = f.name
	case err != nil:
		return err
	case !old.Mode().IsRegular() || strings.HasPrefix(f.name, "/dev/std") || strings.HasPrefix(f.name, "/dev/fd/"):
		// Such as /dev/null, which must not be replaced.
		f.file, err = os.OpenFile(f.name, os.O_WRONLY|os.O_APPEND, 0)
		return err
	default:
		if f.target, err = filepath.EvalSymlinks(f.name); err != nil {
			return err
		}
	}
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = old.Mode().Perm()
	}
	f.file = createNameless(filepath.Dir(f.target), mode)
	if f.file == nil {
		temp := f.tempName()
		if f.file, err = os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode); err != nil {
			return err
		}
		f.temp = temp
	}
	if old != nil {
		return f.file.Chmod(mode) // whatever the umask is
	}
	return nil
}

func (f *File) tempName() string {
	return filepath.Join(filepath.Dir(f.target), ".uniques-"+rand.Text())
}

// Write implements io.Writer.
func (f *File) Write(p []byte) (n int, err error) {
	if f.compressor != nil {
		n, err = f.compressor.Write(p)
	} else {
		n, err = plainWriter{f}.Write(p)
	}
	return n, f.explain(err)
}

type plainWriter struct{ *File }

// Write has the disk work while we do, so that Commit has little to wait for.
func (w plainWriter) Write(p []byte) (int, error) {
	const flushEveryBytes = 8 << 20
	w.unflushed += len(p)
	if w.unflushed >= flushEveryBytes {
		startFlush(w.file)
		w.unflushed = 0
	}
	return w.file.Write(p)
}

// Commit puts the finished file in place.
func (f *File) Commit() error { return f.explain(f.commit()) }

func (f *File) commit() error {
	if f.compressor != nil {
		if err := f.compressor.Close(); err != nil {
			return err
		}
	}
	if f.target == "" {
		return f.file.Close()
	}
	if err := f.file.Sync(); err != nil {
		return err
	}
	if f.temp == "" {
		f.temp = f.tempName()
		if err := giveName(f.file, f.temp); err != nil {
			return err
		}
	}
	if err := f.file.Close(); err != nil {
		return err
	}
	if err := os.Rename(f.temp, f.target); err != nil {
		return err
	}
	SyncName(f.target)
	return nil
}

// SyncName makes a new file's name outlast a loss of power, as syncing the file does only for its bytes.
func SyncName(path string) {
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_, _ = folder.Sync(), folder.Close() // Windows cannot sync a folder
	}
}

// Close throws away a file that was not committed.
func (f *File) Close() {
	_ = f.file.Close() // closed already, or not wanted
	if f.temp != "" {
		_ = os.Remove(f.temp) // gone already, if it was committed
	}
}

// explain names the user's file, and not the temporary one.
func (f *File) explain(err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("write %s: %w", f.name, err)
}
