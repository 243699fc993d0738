package ingest

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/uniques-dev/uniques/internal/input"
)

const (
	pollEvery = 100 * time.Millisecond
	// rotationPause is how long a file that has been moved away must be quiet before we leave it.
	rotationPause = time.Second
)

var errTruncated = errors.New("the file was truncated")

// Follow sends a file and all that is added to it, and goes on with whatever file
// takes its place, until ctx ends. An archive or a workbook is sent once.
func (j *Job) Follow(ctx context.Context, path string) error {
	for ctx.Err() == nil {
		again, err := j.followOnce(ctx, path)
		if err != nil && ctx.Err() == nil || !again {
			return err
		}
		time.Sleep(pollEvery)
	}
	return nil
}

func (j *Job) followOnce(ctx context.Context, path string) (again bool, err error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return true, nil
	} else if err != nil {
		return false, err
	}
	defer func() { _ = file.Close() }() // only read
	if !input.IsText(file) {
		return false, j.SendFile(ctx, path)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	growing := newRereadable(file, j.Read)
	growing.options.Live = true
	err = j.sendOpenFile(ctx, growing, func() io.Reader { return &tail{ctx: ctx, file: file} })
	if errors.Is(err, errTruncated) || errors.Is(err, errChanged) {
		err = nil
	}
	return true, err
}

// tail reads a file, and waits at its end. It ends only once another file has taken the name.
type tail struct {
	ctx    context.Context
	file   *os.File
	offset int64
	last   []byte // the bytes just before offset
}

func (t *tail) Read(p []byte) (int, error) {
	const comparedBytes = 1024
	for idle := time.Duration(0); ; idle += pollEvery {
		n, err := t.file.ReadAt(p, t.offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return 0, err
		}
		// A size does not show a file that was emptied and has grown again.
		before := make([]byte, len(t.last))
		if held, _ := t.file.ReadAt(before, t.offset-int64(len(before))); !bytes.Equal(before[:held], t.last) {
			return 0, errTruncated
		}
		if n > 0 {
			t.offset, t.last = t.offset+int64(n), append(t.last, p[max(n-comparedBytes, 0):n]...)
			t.last = t.last[max(len(t.last)-comparedBytes, 0):]
			return n, nil
		}
		if idle >= rotationPause && t.isReplaced() {
			return 0, io.EOF
		}
		select {
		case <-t.ctx.Done():
			return 0, t.ctx.Err()
		case <-time.After(pollEvery):
		}
	}
}

// isReplaced waits for the new file to have something in it, since until then the writer may still use the old.
func (t *tail) isReplaced() bool {
	named, err := os.Stat(t.file.Name())
	own, ownErr := t.file.Stat()
	return err == nil && ownErr == nil && !os.SameFile(named, own) && named.Size() > 0 && own.Size() <= t.offset
}
