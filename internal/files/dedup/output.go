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

// countField is the name of the field that holds how often an id occurs.
const countField = "count"

// An output writes records in the format of the first input.
type output interface {
	// write takes the text of a record. Times is how often its id occurs, or 0 where no count is to be written.
	write(text []byte, times int64) error
	// flush hands on what has been written, where the format allows it.
	flush() error
	// finish ends the file.
	finish() error
	// close stops any work in the background, after which the writer is the caller's again.
	close()
}

// newOutput returns an output in the shape of the first input. If counted, records get a countField.
func newOutput(job *Job, w io.Writer, first *input.Source, asParquet, counted bool) (output, error) {
	if job.isTyped() {
		return newTypedOutput(job, w, first, asParquet, counted)
	}
	return newTextOutput(w, first, counted), nil
}

// textOutput keeps the first input's header, its encoding, and its brackets if it is a JSON array.
type textOutput struct {
	w       io.WriteCloser
	shape   *input.Source
	buffer  []byte
	records bool // one has been written

	counter *input.FieldAdder // nil if records get no count
	counted []byte

	writing errgroup.Group // at most one write, of the other buffer
	other   []byte
}

func newTextOutput(w io.Writer, first *input.Source, counted bool) *textOutput {
	o := &textOutput{w: first.NewWriter(w), shape: first, buffer: bytes.Clone(first.Header)}
	if counted {
		o.counter = first.NewFieldAdder(countField)
		o.buffer = bytes.Clone(o.counter.Header())
	}
	if first.IsArray {
		o.buffer = append(o.buffer, '[')
	} else if len(first.Header) > 0 {
		o.endLine(first.Header)
	}
	return o
}

// endLine makes sure that the last record of one file does not run into the first of the next.
func (o *textOutput) endLine(text []byte) {
	if len(text) == 0 || text[len(text)-1] != '\n' {
		o.buffer = append(o.buffer, o.shape.Newline...)
	}
}

func (o *textOutput) write(text []byte, times int64) error {
	if o.counter != nil {
		text = o.withCount(text, times)
	}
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

// withCount adds the count to a record. What has none is a log's #Fields line, which gets the count's name.
func (o *textOutput) withCount(text []byte, times int64) []byte {
	if times == 0 {
		o.counted = o.counter.AppendDirective(o.counted[:0], text)
	} else {
		o.counted = o.counter.Append(o.counted[:0], text, times)
	}
	return o.counted
}

// startFlush leaves the writing to another core, which after a sort or a spill has nothing else to do.
func (o *textOutput) startFlush() error {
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

func (o *textOutput) flush() error { return cmp.Or(o.startFlush(), o.writing.Wait()) }

func (o *textOutput) finish() error {
	if o.shape.IsArray {
		o.buffer = append(o.buffer, o.shape.Newline+"]"+o.shape.Newline...)
	}
	if err := o.flush(); err != nil {
		return err
	}
	return o.w.Close()
}

func (o *textOutput) close() { _ = o.writing.Wait() } // after a failure, which is the one to report

func appendInt(dst []byte, format input.Format, value int64) []byte {
	if format == input.Int64BE {
		return binary.BigEndian.AppendUint64(dst, uint64(value))
	}
	return binary.LittleEndian.AppendUint64(dst, uint64(value))
}
