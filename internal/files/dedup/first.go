package dedup

import (
	"context"

	"github.com/uniques-dev/uniques/internal/files/distinct"
	"github.com/uniques-dev/uniques/internal/files/idlist"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/input/inorder"
	"github.com/uniques-dev/uniques/internal/memory"
)

// firstKeeper passes on the first record of each id as it comes. Once the ids outgrow the memory, a
// verdict may have to wait for the end. All later records then wait behind it in the backlog, so that the order holds.
type firstKeeper struct {
	job *Job
	ids *idlist.Filter

	gate          inorder.Gate // guards the fields below it
	to            *destination
	backlog       *distinct.Backlog
	packer        packer
	hasDirectives bool // the backlog has #Fields lines among its records
}

func keepFirst(ctx context.Context, job *Job, reader *input.Reader, to *destination) error {
	config := distinct.Config{Remember: true, Budget: memory.NewBudget(freeBytes(job)), Temp: job.Read.Temp, Threads: job.Read.Threads}
	ids, err := job.Lists.NewFilter(config, reader)
	if err != nil {
		return err
	}
	defer ids.Close()
	k := &firstKeeper{job: job, ids: ids, to: to, backlog: ids.NewBacklog(), packer: packer{job: job}}
	if err := k.flushIfLive(); err != nil { // the header
		return err
	}
	if job.Dropped == nil {
		reader.DeferText()
	}
	read, err := reader.Scan(k.newConsumer)
	if err != nil {
		return err
	}
	if err := to.report(ctx, read, ids); err != nil {
		return err
	}
	return k.backlog.Replay(ctx, func(verdict distinct.Verdict, entry []byte) error {
		if k.hasDirectives && entry[0] == '#' {
			return to.takeDirective(entry)
		}
		return to.take(verdict, entry, 0)
	})
}

func (k *firstKeeper) newConsumer() input.Consumer {
	judge := k.ids.NewJudge()
	return func(ctx context.Context, batch *input.Batch) error {
		if err := checkHasIDs(batch); err != nil {
			return err
		}
		verdicts, err := judge.Verdicts(ctx, batch)
		if err == nil {
			err = makeTextOfFirsts(batch, verdicts)
		}
		if err != nil {
			return err
		}
		return k.gate.Do(ctx, batch.Seq, func() error { return k.take(batch, verdicts) })
	}
}

func (k *firstKeeper) take(batch *input.Batch, verdicts []distinct.Verdict) error {
	if err := k.takeDirective(batch); err != nil {
		return err
	}
	to := k.to
	to.summary.Read += int64(batch.Len)
	withoutID := k.ids.WithoutID()
	for i := range batch.Len {
		verdict := withoutID
		if hasID(batch, i) {
			verdict, verdicts = verdicts[0], verdicts[1:]
		} else {
			to.summary.NoID++
		}
		if verdict == distinct.Repeat && to.dropped == nil {
			to.summary.Repeats++
			continue
		}
		entry := k.packer.entry(batch, i)
		var err error
		if verdict.IsDeferred() || !k.backlog.IsEmpty() && k.keepsOrder(verdict) {
			err = k.backlog.Push(verdict, entry)
		} else {
			err = to.take(verdict, entry, 0)
		}
		if err != nil {
			return err
		}
	}
	return k.flushIfLive()
}

// keepsOrder reports whether the records with this verdict are written in input order.
func (k *firstKeeper) keepsOrder(verdict distinct.Verdict) bool {
	if verdict == distinct.Pass {
		return !k.job.Sort
	}
	return k.to.dropped != nil
}

func (k *firstKeeper) takeDirective(batch *input.Batch) error {
	line, err := k.to.changedDirective(batch)
	switch {
	case line == nil:
		return err
	case k.backlog.IsEmpty():
		return k.to.takeDirective(line)
	}
	k.hasDirectives = true
	return k.backlog.Push(distinct.Pass, line)
}

func (k *firstKeeper) flushIfLive() error {
	if !k.job.Read.Live {
		return nil
	}
	return k.to.eachOutput(output.flush)
}
