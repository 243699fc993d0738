package dedup

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/uniques-dev/uniques/internal/files/distinct"
	"github.com/uniques-dev/uniques/internal/files/idlist"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/memory"
)

// destination takes each record once its fate is known, counts it, and writes it where it belongs.
// A record comes as an entry, which is its text, or with a sorter what a [packer] made of it.
type destination struct {
	kept    output
	dropped output        // nil if they are not wanted
	sorter  *recordSorter // nil for input order
	summary Summary

	directive string // the #Fields line that the last batch stood under
}

func newDestination(job *Job, w io.Writer, first *input.Source) (_ *destination, err error) {
	first = cmp.Or(first, &input.Source{})
	d := &destination{directive: first.Directive}
	if d.kept, err = newOutput(job, w, first, job.KeptAsParquet, job.Count); err != nil {
		return nil, err
	}
	if job.Dropped != nil {
		if d.dropped, err = newOutput(job, job.Dropped, first, job.DroppedAsParquet, false); err != nil {
			d.kept.close()
			return nil, err
		}
	}
	if job.Sort {
		d.sorter = &recordSorter{sorter: distinct.NewSorter(memory.NewBudget(job.TableBytes/2), job.Read.Temp, job.Read.Threads), counted: job.Count}
	}
	return d, nil
}

// freeBytes returns the memory that the sorter leaves to the rest of a job.
func freeBytes(job *Job) int64 {
	if job.Sort {
		return job.TableBytes / 2
	}
	return job.TableBytes
}

// take acts on a final verdict. Times is how often the id occurs, where that is to be written.
func (d *destination) take(verdict distinct.Verdict, entry []byte, times int64) error {
	switch verdict {
	case distinct.Repeat:
		d.summary.Repeats++
	case distinct.Blocked:
		d.summary.Blocked++
	default:
		d.summary.Kept++
		if d.sorter != nil {
			return d.sorter.add(entry, times)
		}
		return d.kept.write(entry, times)
	}
	if d.dropped == nil {
		return nil
	}
	if d.sorter != nil {
		entry = d.sorter.textOf(entry)
	}
	return d.dropped.write(entry, 0)
}

// changedDirective returns a log's #Fields line where it differs from the last batch's, and otherwise nil.
// It must be written again there, since the records after it need it.
func (d *destination) changedDirective(batch *input.Batch) ([]byte, error) {
	if batch.Directive == d.directive || batch.Directive == "" {
		return nil, nil
	}
	if d.sorter != nil {
		return nil, fmt.Errorf("%s: the log's #Fields line changes, so its records cannot be sorted under one header", batch.Source.Name)
	}
	d.directive = batch.Directive
	return []byte(d.directive), nil
}

func (d *destination) takeDirective(line []byte) error {
	return d.eachOutput(func(o output) error { return o.write(line, 0) })
}

func (d *destination) eachOutput(do func(output) error) error {
	if err := do(d.kept); err != nil || d.dropped == nil {
		return err
	}
	return do(d.dropped)
}

// report completes the summary, once every record has been read. It fails if a strict job's lists have missed ids.
func (d *destination) report(ctx context.Context, read input.Summary, lists *idlist.Filter) error {
	warnings, err := lists.Report(ctx)
	d.summary.Skipped, d.summary.Warnings = read.Skipped, append(warnings, read.Warnings...)
	return err
}

func (d *destination) finish(ctx context.Context) error {
	if d.sorter != nil {
		if err := d.sorter.writeTo(ctx, d.kept); err != nil {
			return err
		}
	}
	return d.eachOutput(output.finish)
}

func (d *destination) close() {
	d.kept.close()
	if d.dropped != nil {
		d.dropped.close()
	}
	if d.sorter != nil {
		d.sorter.sorter.Close()
	}
}
