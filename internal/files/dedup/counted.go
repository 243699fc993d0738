package dedup

import (
	"context"

	"github.com/uniques-dev/uniques/internal/files/distinct"
	"github.com/uniques-dev/uniques/internal/files/idlist"
	"github.com/uniques-dev/uniques/internal/files/tally"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/input/inorder"
	"github.com/uniques-dev/uniques/internal/memory"
	"github.com/uniques-dev/uniques/internal/memory/spill"
)

// countedKeeper works in two passes. The first reads the input, counts each id and holds the
// records. The second goes through the held records, knowing which of its id's each one is.
type countedKeeper struct {
	job    *Job
	lists  *idlist.Filter
	counts *tally.Tally

	gate    inorder.Gate // guards the fields below it
	to      *destination
	held    *spill.Log
	backlog *distinct.Backlog // the lists' verdicts that had to wait, with no records
}

func keepCounted(ctx context.Context, job *Job, reader *input.Reader, to *destination) error {
	quarter := freeBytes(job) / 4
	countBytes := 3 * quarter
	if !job.Lists.IsEmpty() {
		countBytes -= quarter
	}
	temp, threads := job.Read.Temp, job.Read.Threads
	lists, err := job.Lists.NewFilter(distinct.Config{Budget: memory.NewBudget(quarter), Temp: temp, Threads: threads}, reader)
	if err != nil {
		return err
	}
	defer lists.Close()
	k := &countedKeeper{
		job: job, lists: lists, counts: tally.New(countBytes, temp, threads),
		to: to, held: temp.NewLog(memory.NewBudget(quarter)), backlog: lists.NewBacklog(),
	}
	defer k.counts.Close()
	defer k.held.Close()
	read, err := reader.Scan(k.newConsumer)
	if err != nil {
		return err
	}
	if err := to.report(ctx, read, lists); err != nil {
		return err
	}
	late, err := k.lateVerdicts(ctx)
	if err != nil {
		return err
	}
	if err := k.counts.Finish(ctx); err != nil {
		return err
	}
	return k.release(ctx, late)
}

func (k *countedKeeper) newConsumer() input.Consumer {
	adder, judge, entries := k.counts.NewAdder(), k.lists.NewJudge(), packer{job: k.job}
	var b block
	return func(ctx context.Context, batch *input.Batch) error {
		if err := checkHasIDs(batch); err != nil {
			return err
		}
		var verdicts []distinct.Verdict
		tickets, err := adder.Add(ctx, batch.Seq, batch.IDs[0], batch.Ints)
		if err == nil && !k.job.Lists.IsEmpty() {
			verdicts, err = judge.Verdicts(ctx, batch)
		}
		if err != nil {
			return err
		}
		b.start(tickets)
		withIDs := 0
		for i := range batch.Len {
			entry := entries.entry(batch, i)
			switch {
			case !hasID(batch, i):
				b.add(tagNoID, entry)
				continue
			case verdicts == nil || verdicts[withIDs] == distinct.Pass:
				b.add(tagAllowed, entry)
			case verdicts[withIDs] == distinct.Blocked:
				b.add(tagBlocked, entry)
			default:
				b.add(tagLate, entry)
			}
			withIDs++
		}
		return k.gate.Do(ctx, batch.Seq, func() error { return k.hold(batch, b.data, verdicts) })
	}
}

func (k *countedKeeper) hold(batch *input.Batch, records []byte, verdicts []distinct.Verdict) error {
	line, err := k.to.changedDirective(batch)
	if line != nil {
		var b block
		b.start(nil)
		b.add(tagDirective, line)
		err = k.held.Append(b.data)
	}
	if err != nil {
		return err
	}
	for _, verdict := range verdicts {
		if verdict.IsDeferred() {
			if err := k.backlog.Push(verdict, nil); err != nil {
				return err
			}
		}
	}
	k.to.summary.Read += int64(batch.Len)
	return k.held.Append(records)
}

// lateVerdicts returns a queue whose tags are the lists' verdicts for the records with tagLate.
func (k *countedKeeper) lateVerdicts(ctx context.Context) (*spill.Queue, error) {
	late := k.job.Read.Temp.NewQueue()
	err := k.backlog.Replay(ctx, func(verdict distinct.Verdict, _ []byte) error {
		late.Push(byte(verdict), nil)
		return late.Err()
	})
	if err != nil {
		return nil, err
	}
	return late, late.Finish()
}

// release is the second pass.
func (k *countedKeeper) release(ctx context.Context, late *spill.Queue) error {
	var tickets []tally.Ticket
	var occurrences []tally.Occurrence
	return k.held.Each(func(data []byte) (err error) {
		b := block{data}
		tickets = b.cutTickets(tickets[:0])
		if occurrences, err = k.counts.Redeem(occurrences[:0], tickets); err != nil {
			return err
		}
		for next := occurrences; len(b.data) > 0 && err == nil; {
			tag, entry := b.cutRecord()
			switch tag {
			case tagDirective:
				err = k.to.takeDirective(entry)
			case tagNoID:
				k.to.summary.NoID++
				err = k.take(k.lists.WithoutID() == distinct.Blocked, tally.Occurrence{Nth: 1, Total: 1}, entry)
			default:
				blocked := tag == tagBlocked
				if tag == tagLate {
					verdict, _, _ := late.Pop() // a failure is noticed below
					blocked = distinct.Verdict(verdict) == distinct.Blocked
				}
				if err = late.Err(); err == nil {
					err = k.take(blocked, next[0], entry)
				}
				next = next[1:]
			}
		}
		if err != nil {
			return err
		}
		return context.Cause(ctx)
	})
}

func (k *countedKeeper) take(blocked bool, o tally.Occurrence, entry []byte) error {
	wanted := uint32(1)
	if k.job.KeepLast {
		wanted = o.Total
	}
	switch {
	case blocked, o.Total == 1 && k.job.Only == Repeated:
		return k.to.take(distinct.Blocked, entry, 0)
	case o.Nth != wanted, o.Total > 1 && k.job.Only == Single:
		return k.to.take(distinct.Repeat, entry, 0)
	case k.job.Count:
		return k.to.take(distinct.Pass, entry, int64(o.Total))
	}
	return k.to.take(distinct.Pass, entry, 0)
}
