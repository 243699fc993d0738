package dedup

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"

	"golang.org/x/sync/errgroup"

	"github.com/uniques-dev/uniques/internal/input"
)

const outputBufferBytes = 256 << 10

// output writes records in the shape of the first input: its header, its
// encoding, and its brackets if it is a JSON array.
type output struct {
	w       io.WriteCloser
	shape   *input.Source
	buffer  []byte
	records bool // one has been written

	writing errgroup.Group // at most one write, of the other buffer
	other   []byte
}

func newOutput(w io.Writer, first *input.Source) *output {
	if first == nil {
		first = &input.Source{}
	}
	o := &output{w: first.NewWriter(w), shape: first, buffer: bytes.Clone(first.Header)}
	if first.IsArray {
		o.buffer = append(o.buffer, '[')
	} else if len(first.Header) > 0 {
		o.endLine(first.Header)
	}
	return o
}

// endLine makes sure that the last record of one file does not run into the first of the next.
func (o *output) endLine(text []byte) {
	if len(text) == 0 || text[len(text)-1] != '\n' {
		o.buffer = append(o.buffer, o.shape.Newline...)
	}
}

func (o *output) write(text []byte) error {
	if o.shape.IsArray {
		if o.records {
			o.buffer = append(o.buffer, ',')
		}
		o.buffer, o.records = append(o.buffer, o.shape.Newline...), true
		text = bytes.TrimRight(text, "\r\n")
	}
	if len(o.buffer)+len(text) > outputBufferBytes {
		if err := o.startFlush(); err != nil {
			return err
		}
	}
	if len(text) <= outputBufferBytes {
		o.buffer = append(o.buffer, text...)
	} else if err := o.writing.Wait(); err != nil {
		return err
	} else if _, err := o.w.Write(text); err != nil {
		return err
	}
	if !o.shape.IsArray {
		o.endLine(text)
	}
	return nil
}

// startFlush leaves the writing to another core, which after a sort or a spill has nothing else to do.
func (o *output) startFlush() error {
	if err := o.writing.Wait(); err != nil || len(o.buffer) == 0 {
		return err
	}
	o.buffer, o.other = o.other[:0], o.buffer
	o.writing.Go(func() error {
		_, err := o.w.Write(o.other)
		return err
	})
	return nil
}

func (o *output) flush() error { return cmp.Or(o.startFlush(), o.writing.Wait()) }

func (o *output) finish() error {
	if o.shape.IsArray {
		o.buffer = append(o.buffer, o.shape.Newline+"]"+o.shape.Newline...)
	}
	if err := o.flush(); err != nil {
		return err
	}
	return o.w.Close()
}

func appendInt(dst []byte, format input.Format, value int64) []byte {
	if format == input.Int64BE {
		return binary.BigEndian.AppendUint64(dst, uint64(value))
	}
	return binary.LittleEndian.AppendUint64(dst, uint64(value))
}
