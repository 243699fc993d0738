package unpack

import (
	"errors"
	"fmt"
	"io"
)

var (
	errDamaged  = errors.New("damaged")
	errChecksum = errors.New("its checksum is wrong")
	errHeader   = errors.New("a header is invalid")
)

// A refusal is an error that is already worded for the user, so no layer further in rewords it.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// IsRefusal reports whether an error is about the compression or the archive, and not about what is inside.
func IsRefusal(err error) bool {
	_, ok := errors.AsType[refusal](err)
	return ok
}

func refuse(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

// explain words the error of a reader of one kind of archive. If the source under
// that reader has failed, the fault is the source's, whatever was made of it.
func explain(kind string, err error, source *stickyReader) error {
	hasFailed := source.err != nil && !errors.Is(source.err, io.EOF)
	switch {
	case hasFailed && (errors.Is(err, source.err) || errors.Is(err, io.EOF)):
		return source.err
	case IsRefusal(err):
		return err
	case errors.Is(err, io.EOF):
		return io.EOF
	case errors.Is(err, io.ErrUnexpectedEOF):
		return cutOff(kind)
	}
	return damaged(kind, err)
}

func cutOff(kind string) error {
	return refuse("the %s archive is cut off; copy or download it again", kind)
}

func damaged(kind string, cause error) error {
	return refuse("the %s archive is %w: %s", kind, errDamaged, printable(cause.Error()))
}

// checkWindow refuses a window that does not fit beside those of the layers around it.
func (l *layer) checkWindow(windowBytes int64) error {
	if windowBytes <= l.maxWindowBytes {
		return nil
	}
	outerBytes := l.file.walker.options.MemoryBytes - l.maxWindowBytes
	// Package memory gives windows a sixteenth of what the program itself leaves of the cap.
	capBytes := 16*(outerBytes+windowBytes) + 64<<20
	return refuse("the %s archive needs a window of %d MiB, which is more than the memory cap allows; "+
		"raise --memory to %dMiB, or pipe it through %s -dc", l.codec.name, (windowBytes-1)>>20+1, capBytes>>20, l.codec.name)
}

// notAtEnd is for a read in the middle of something, where the end means that it was cut off.
func notAtEnd(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// readFull fills p from the middle of something.
func readFull(r io.Reader, p []byte) error {
	_, err := io.ReadFull(r, p)
	return notAtEnd(err)
}
