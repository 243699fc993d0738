package dedup

import (
	"fmt"
	"io"

	"github.com/uniques-dev/uniques/internal/files/distinct"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/input/parquet"
)

// isTyped reports whether records must keep their Parquet types on the way, since an output is Parquet.
func (j *Job) isTyped() bool { return j.KeptAsParquet || j.DroppedAsParquet }

// takeWriterBytes sets aside the memory of one output's row group.
func (j *Job) takeWriterBytes() int64 {
	const most = 128 << 20
	taken := min(j.TableBytes/4, most)
	j.TableBytes -= taken
	return taken
}

// makeTextOfFirsts leaves out the repeats where a batch's text has yet to be made, which is most of the work.
func makeTextOfFirsts(batch *input.Batch, verdicts []distinct.Verdict) error {
	if batch.MakeText == nil {
		return nil
	}
	for i := range batch.Len {
		if !hasID(batch, i) {
			continue
		}
		if verdicts[0] == distinct.Repeat {
			batch.Text[i] = nil
		}
		verdicts = verdicts[1:]
	}
	if err := batch.MakeText(batch.Text); err != nil {
		return fmt.Errorf("%s: %w", batch.Source.Name, err)
	}
	return nil
}

// typedOutput writes typed rows as Parquet, or as CSV where only the other output is Parquet.
// It passes them through a text output of no shape, so that they are encoded on another core.
type typedOutput struct {
	*textOutput
	row []byte
}

func newTypedOutput(job *Job, w io.Writer, first *input.Source, asParquet, counted bool) (output, error) {
	var countName string
	if counted {
		countName = first.NewFieldAdder(countField).Name
	}
	encoder, err := first.NewTypedWriter(w, asParquet, countName, job.takeWriterBytes())
	if err != nil {
		return nil, err
	}
	return &typedOutput{textOutput: &textOutput{w: encoder, shape: &input.Source{}}}, nil
}

func (o *typedOutput) write(row []byte, times int64) error {
	if times > 0 {
		o.row = parquet.AppendCount(o.row[:0], row, times)
		row = o.row
	}
	return o.textOutput.write(row, 0)
}
