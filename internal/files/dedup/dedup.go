// Package dedup writes one record of each id, in input order or sorted.
//
// The first record of an id is known as soon as it is read, so that job streams (first.go).
// To keep the last, or to go by how often an id occurs, the records are held until all
// have been counted (counted.go). Both hand each record to a destination, which writes it
// to the output or among the dropped ones.
package dedup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/uniques-dev/uniques/internal/files"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/period"
)

// Only narrows the output to the ids that occur so often. The empty value takes them all.
type Only string

// The choices.
const (
	Repeated Only = "repeated" // more than once
	Single   Only = "single"   // just once
)

// Job is what to deduplicate.
type Job struct {
	files.Work
	Sort     bool
	KeepLast bool // of each id's records, in place of the first
	Only     Only
	Count    bool      // each kept record gets a field with how often its id occurs
	Dropped  io.Writer // if set, it gets the repeats and the blocked records, in input order

	// An output of Parquet input is CSV, unless it is asked for as Parquet.
	KeptAsParquet, DroppedAsParquet bool
}

// NeedsCounts reports whether nothing can be written until the whole input has been read.
func (j *Job) NeedsCounts() bool { return j.KeepLast || j.Only != "" || j.Count }

// Summary counts the selected records. Read is Kept + Repeats + Blocked.
type Summary struct {
	Read     int64    `json:"read"`
	Kept     int64    `json:"kept"`
	Repeats  int64    `json:"repeats"` // with Single, every record of an id that has several
	Blocked  int64    `json:"blocked"` // by a list, or with Repeated for occurring just once
	NoID     int64    `json:"no_id"`   // among the kept or the blocked
	Skipped  int64    `json:"skipped"`
	Warnings []string `json:"warnings"`
}

// Run writes the kept records to w.
func Run(ctx context.Context, job Job, w io.Writer) (Summary, error) {
	if job.Count && job.Read.Format.IsInt64() {
		return Summary{}, errors.New("a file of 8-byte integers has no place for a count; leave --count out")
	}
	// Counting has buffers of its own: one for each part on disk, and one for the held records.
	const countingBytes = 5 << 20
	if job.NeedsCounts() && job.TableBytes > countingBytes {
		job.TableBytes = max(job.TableBytes-countingBytes, job.TableBytes/2)
	}
	job.Span = cmp.Or(job.Span, period.Always)
	selection := input.Selection{
		IDs: []input.ID{job.ID}, Where: job.Where, Times: job.Span != period.Always, Span: job.Span, Text: true, Ints: true,
		Typed: job.isTyped(),
	}
	reader, err := input.Open(ctx, job.Inputs, job.Read, selection)
	if err != nil {
		return Summary{}, err
	}
	defer reader.Close()
	to, err := newDestination(&job, w, reader.First())
	if err != nil {
		return Summary{}, err
	}
	defer to.close()
	onlySorts := job.Sort && job.Lists.IsEmpty() && len(job.Where)+len(job.ID.Rules) == 0 && !selection.Times && job.Dropped == nil
	switch {
	case job.NeedsCounts():
		err = keepCounted(ctx, &job, reader, to)
	case onlySorts && job.Read.Format.IsInt64():
		err = sortInts(ctx, &job, reader, to)
	default:
		err = keepFirst(ctx, &job, reader, to)
	}
	if err != nil {
		return to.summary, err
	}
	err = to.finish(ctx)
	return to.summary, err
}

func checkHasIDs(batch *input.Batch) error {
	if batch.Source.Sketch != nil {
		return fmt.Errorf("%s: a sketch does not hold its ids, so they cannot be listed", batch.Source.Name)
	}
	return nil
}

// hasID reports whether a batch's record has an id, and so a verdict.
func hasID(batch *input.Batch, i int) bool { return len(batch.Ints) > 0 || batch.IDs[0][i] != nil }
