package backup

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"io"
	"time"

	"github.com/klauspost/compress/zstd"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/store"
)

// A backup is:
//
//	a line with its format | a zstd stream | the SHA-256 of all that (32)
//
// The stream has the Unix time at which it was begun (8), and then for each key:
//
//	length (uvarint) | group | length (uvarint) | name | length (uvarint) | value
//
// It says nothing of shards. Its format is that of the store whose values it holds.
const (
	formatLine     = "uniques backup, format %d\n"
	maxHeaderBytes = 64
	windowBytes    = 4 << 20
	maxPartBytes   = 512 << 20 // the most that Redis holds in one value
)

type fileWriter struct {
	out    io.Writer
	sum    hash.Hash
	stream *zstd.Encoder
	buffer []byte
}

func newFileWriter(out io.Writer, taken time.Time) (w *fileWriter, err error) {
	w = &fileWriter{out: out, sum: sha256.New()}
	summed := io.MultiWriter(out, w.sum)
	if _, err := fmt.Fprintf(summed, formatLine, store.FormatVersion); err != nil {
		return nil, err
	}
	// With one goroutine, a backup leaves the other cores to the server, and nothing is written after a failure.
	w.stream, err = zstd.NewWriter(summed, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(windowBytes))
	if err != nil {
		return nil, err
	}
	return w, binary.Write(w.stream, binary.BigEndian, taken.Unix())
}

func (w *fileWriter) add(key store.Key, value []byte) error {
	w.buffer = store.AppendText(store.AppendText(store.AppendText(w.buffer[:0], key.Group), key.Name), value)
	_, err := w.stream.Write(w.buffer)
	return err
}

func (w *fileWriter) finish() error {
	if err := w.stream.Close(); err != nil {
		return err
	}
	_, err := w.out.Write(w.sum.Sum(nil))
	return err
}

// Checker is a writer that tells whether it was given a whole backup.
type Checker struct {
	start []byte // the first bytes
	end   []byte // the last bytes, which are not summed until more come
	sum   hash.Hash
}

// NewChecker returns a checker that has been given nothing.
func NewChecker() *Checker { return &Checker{sum: sha256.New()} }

func (c *Checker) Write(p []byte) (int, error) {
	c.start = append(c.start, p[:min(len(p), maxHeaderBytes-len(c.start))]...)
	c.end = append(c.end, p...)
	summed := max(0, len(c.end)-sha256.Size)
	c.sum.Write(c.end[:summed])
	c.end = append(c.end[:0], c.end[summed:]...)
	return len(p), nil
}

// Check holds for a backup of any format, so that an older command can fetch one from a newer server.
func (c *Checker) Check() error {
	if _, _, err := parseHeader(c.start); err != nil {
		return err
	}
	if !bytes.Equal(c.sum.Sum(nil), c.end) {
		return api.Errorf(api.ErrDamaged, "the backup is cut off or altered: its checksum is wrong")
	}
	return nil
}

func parseHeader(start []byte) (format, length int, err error) {
	length = bytes.IndexByte(start, '\n') + 1
	if _, err := fmt.Sscanf(string(start[:length]), formatLine, &format); err != nil || format < 1 {
		return 0, 0, api.Invalid("it is not a file from 'uniques backup', or is one that has been packed or cut off")
	}
	return format, length, nil
}

// readFile visits the keys of a backup, and returns its checksum and when it was begun.
// Only its end tells whether what was visited is sound. A value is the visitor's to keep.
func readFile(file *io.SectionReader, visit func(store.Key, []byte) error) (sum []byte, taken time.Time, err error) {
	checker := NewChecker()
	all := io.TeeReader(io.NewSectionReader(file, 0, file.Size()), checker)
	body := bufio.NewReaderSize(io.LimitReader(all, file.Size()-sha256.Size), 1<<20)
	start, err := body.Peek(maxHeaderBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, taken, err
	}
	format, length, err := parseHeader(start)
	if err != nil {
		return nil, taken, err
	}
	if err := store.CheckVersion(format); err != nil {
		return nil, taken, api.Invalid("%w", err)
	}
	_, _ = body.Discard(length) // they have been peeked at
	if taken, err = readStream(body, visit); err == nil {
		_, err = io.Copy(io.Discard, all)
	}
	if err == nil {
		err = checker.Check()
	}
	return checker.end, taken, err
}

func readStream(body io.Reader, visit func(store.Key, []byte) error) (taken time.Time, err error) {
	damaged := func(err error) error {
		return api.Errorf(api.ErrDamaged, "the backup is cut off or altered: %w", err)
	}
	decoder, err := zstd.NewReader(body, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(windowBytes))
	if err != nil {
		return taken, err
	}
	defer decoder.Close()
	stream := bufio.NewReader(decoder)
	var seconds int64
	if err := binary.Read(stream, binary.BigEndian, &seconds); err != nil {
		return taken, damaged(err)
	}
	for {
		if _, err := stream.Peek(1); errors.Is(err, io.EOF) {
			return time.Unix(seconds, 0).UTC(), nil
		} else if err != nil {
			return taken, damaged(err)
		}
		var parts [3][]byte
		for i := range parts {
			if parts[i], err = readPart(stream); err != nil {
				return taken, damaged(err)
			}
		}
		if len(parts[2]) == 0 {
			return taken, damaged(errors.New("a value is empty"))
		}
		if err := visit(store.Key{Group: string(parts[0]), Name: string(parts[1])}, parts[2]); err != nil {
			return taken, err
		}
	}
}

// readPart grows its result as the bytes come, so a damaged length cannot make it allocate much.
func readPart(stream *bufio.Reader) (part []byte, err error) {
	length, err := binary.ReadUvarint(stream)
	if err == nil && length > maxPartBytes {
		return nil, fmt.Errorf("a part has %d bytes, over the limit of %d", length, maxPartBytes)
	}
	for err == nil && len(part) < int(length) {
		read := len(part)
		part = append(part, make([]byte, min(int(length)-read, 1<<20))...)
		_, err = io.ReadFull(stream, part[read:])
	}
	return part, err
}
