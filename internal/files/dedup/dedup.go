// Package dedup writes the first record of each id, in input order or sorted.
package dedup

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/uniques-dev/uniques/internal/files"
	"github.com/uniques-dev/uniques/internal/files/distinct"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/input/inorder"
	"github.com/uniques-dev/uniques/internal/memory"
	"github.com/uniques-dev/uniques/internal/period"
)

// Job is what to deduplicate.
type Job struct {
	files.Work
	Sort bool
}

// Summary counts the selected records. Read is Kept + Repeats + Blocked.
type Summary struct {
	Read     int64    `json:"read"`
	Kept     int64    `json:"kept"`
	Repeats  int64    `json:"repeats"`
	Blocked  int64    `json:"blocked"`
	NoID     int64    `json:"no_id"` // among the kept, or with --in among the blocked
	Skipped  int64    `json:"skipped"`
	Warnings []string `json:"warnings"`
}

// Run writes the kept records to w.
func Run(ctx context.Context, job Job, w io.Writer) (Summary, error) {
	job.Span = cmp.Or(job.Span, period.Always)
	selection := input.Selection{
		IDs: []input.ID{job.ID}, Where: job.Where, Times: job.Span != period.Always, Span: job.Span, Text: true, Ints: true,
	}
	reader, err := input.Open(ctx, job.Inputs, job.Read, selection)
	if err != nil {
		return Summary{}, err
	}
	defer reader.Close()
	out := newOutput(w, reader.First())
	defer func() { _ = out.writing.Wait() }() // after a failure; w is the caller's again
	var summary Summary
	if job.Sort && job.Read.Format.IsInt64() && job.Lists.IsEmpty() && len(job.Where)+len(job.ID.Rules) == 0 && !selection.Times {
		summary, err = sortInts(ctx, &job, reader, out)
	} else {
		summary, err = sift(ctx, &job, reader, out)
	}
	if err != nil {
		return summary, err
	}
	return summary, out.finish()
}

// sifter passes records through a sieve. Once one verdict has to wait, all later
// records wait behind it in the backlog, so that the order holds.
type sifter struct {
	job   *Job
	sieve *distinct.Sieve
	out   *output

	gate      inorder.Gate // guards the fields below it
	backlog   *distinct.Backlog
	sorter    *recordSorter // nil for input order
	directive string
	text      []byte
	summary   Summary
}

func sift(ctx context.Context, job *Job, reader *input.Reader, out *output) (Summary, error) {
	s := &sifter{job: job, out: out}
	setBytes := job.TableBytes
	if job.Sort {
		setBytes /= 2
		s.sorter = &recordSorter{job: job, Sorter: distinct.NewSorter(memory.NewBudget(setBytes), job.Read.Temp, job.Read.Threads)}
		defer s.sorter.Close()
	}
	config := distinct.Config{Remember: true, Budget: memory.NewBudget(setBytes), Temp: job.Read.Temp, Threads: job.Read.Threads}
	sieve, warnings, err := job.Lists.NewSieve(config, reader)
	if err != nil {
		return Summary{}, err
	}
	defer sieve.Close()
	s.sieve, s.backlog = sieve, sieve.NewBacklog()
	if job.Read.Live {
		if err := out.flush(); err != nil { // the header
			return Summary{}, err
		}
	}
	read, err := reader.Scan(s.newConsumer)
	if err == nil {
		err = s.backlog.Replay(ctx, s.settle)
	}
	if err == nil && job.Sort {
		err = s.sorter.writeTo(ctx, out)
	}
	s.summary.Skipped, s.summary.Warnings = read.Skipped, append(warnings, read.Warnings...)
	return s.summary, err
}

func (s *sifter) newConsumer() input.Consumer {
	keys := s.sieve.NewKeys()
	return func(ctx context.Context, batch *input.Batch) error {
		if batch.Source.Sketch != nil {
			return fmt.Errorf("%s: a sketch does not hold its ids, so they cannot be listed", batch.Source.Name)
		}
		keys.Reset()
		keys.AddAll(batch.IDs[0])
		keys.AddInts(batch.Ints)
		if err := s.sieve.Sift(ctx, batch.Turn, keys); err != nil {
			return err
		}
		return s.gate.Do(ctx, batch.Turn, func() error { return s.take(batch, keys.Verdicts) })
	}
}

func (s *sifter) take(batch *input.Batch, verdicts []distinct.Verdict) error {
	if err := s.keepDirective(batch); err != nil {
		return err
	}
	s.summary.Read += int64(batch.Len)
	isInts := len(batch.Ints) > 0
	for i := range batch.Len {
		var id, text []byte
		var verdict distinct.Verdict
		if isInts || batch.IDs[0][i] != nil {
			verdict, verdicts = verdicts[0], verdicts[1:]
		} else {
			verdict = s.sieve.WithoutID()
			s.summary.NoID++
		}
		switch {
		case verdict == distinct.Repeat:
			s.summary.Repeats++
			continue
		case isInts:
			s.text = appendInt(s.text[:0], batch.Source.Format, batch.Ints[i])
			text = s.text
		default:
			id, text = batch.IDs[0][i], batch.Text[i]
		}
		if s.sorter != nil {
			text = s.sorter.entry(batch.Source, id, text)
		}
		var err error
		// Sorted records need not wait their turn, as no two that are kept have one id.
		if verdict.IsDeferred() || verdict == distinct.Pass && s.sorter == nil && !s.backlog.IsEmpty() {
			err = s.backlog.Push(verdict, text)
		} else {
			err = s.settle(verdict, text)
		}
		if err != nil {
			return err
		}
	}
	if s.job.Read.Live {
		return s.out.flush()
	}
	return nil
}

// keepDirective writes a W3C log's #Fields line again where it changes, since the records after it need it.
func (s *sifter) keepDirective(batch *input.Batch) error {
	previous := cmp.Or(s.directive, s.out.shape.Directive)
	if s.directive = batch.Directive; s.directive == previous || s.directive == "" {
		return nil
	}
	if s.sorter != nil {
		return fmt.Errorf("%s: the log's #Fields line changes, so its records cannot be sorted under one header", batch.Source.Name)
	}
	s.summary.Kept-- // it goes the way of a record, but is none
	if s.backlog.IsEmpty() {
		return s.settle(distinct.Pass, []byte(s.directive))
	}
	return s.backlog.Push(distinct.Pass, []byte(s.directive))
}

// settle acts on a final verdict. With a sorter, the text is one of its entries.
func (s *sifter) settle(verdict distinct.Verdict, text []byte) error {
	switch verdict {
	case distinct.Repeat:
		s.summary.Repeats++
	case distinct.Blocked:
		s.summary.Blocked++
	default:
		if s.summary.Kept++; s.sorter != nil {
			return s.sorter.add(text)
		}
		return s.out.write(text)
	}
	return nil
}
