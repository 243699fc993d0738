// Package spill holds what does not fit in memory.
//
// Any number of streams share one temporary file, so a low limit on open files
// does no harm. The file is private and has no name: the system takes it back
// however the process ends.
package spill

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
)

// A stream's extents double in size from the least to the most, so a short
// stream wastes little disk and a long one needs few extents.
const (
	minExtentBytes = 64 << 10
	maxExtentBytes = 4 << 20
)

type extent struct{ offset, size int64 }

// File is the disk space of one run. It makes no file until something is
// spilled. It is safe for concurrent use.
type File struct {
	dir string

	mu   sync.Mutex
	file *os.File
	size int64
	free map[int64][]extent // by size
}

// New returns space in dir, or in the system's temporary folder if dir is empty.
func New(dir string) *File {
	return &File{dir: cmp.Or(dir, os.TempDir()), free: map[int64][]extent{}}
}

// Size returns the most disk that has been set aside at one time.
func (f *File) Size() int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.size
}

// Close gives the disk back.
func (f *File) Close() {
	if f.file != nil {
		_ = f.file.Close() // nothing in it is wanted any more
	}
}

func (f *File) allocate(size int64) (extent, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file == nil {
		file, err := createTemp(f.dir)
		if err != nil {
			return extent{}, f.explain(err)
		}
		f.file = file
	}
	if free := f.free[size]; len(free) > 0 {
		f.free[size] = free[:len(free)-1]
		return free[len(free)-1], nil
	}
	f.size += size
	return extent{f.size - size, size}, nil
}

func (f *File) release(e extent) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.free[e.size] = append(f.free[e.size], e)
}

func (f *File) explain(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("spill to %s: %w; give --tmp a writable folder with more room, or raise --memory", f.dir, err)
}

// Check makes the file now, so that a bad folder fails before the work and not in the middle.
func (f *File) Check() error {
	e, err := f.allocate(minExtentBytes)
	if err == nil {
		f.release(e)
	}
	return err
}
