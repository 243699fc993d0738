package count

import (
	"context"
	"encoding/binary"

	"github.com/uniques-dev/uniques/internal/files/distinct"
	"github.com/uniques-dev/uniques/internal/files/idlist"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/input/inorder"
)

// listFilter takes the records that the lists keep out from batches, before they are counted.
type listFilter struct {
	set *idlist.Filter

	gate    inorder.Gate // guards the fields below it
	backlog *distinct.Backlog
	batches int64
	entry   []byte
	timed   bool
	groups  int
}

func newListFilter(q *Query, main *input.Reader) (*listFilter, error) {
	config := q.setConfig(q.share(4))
	config.Remember = false
	set, err := q.Lists.NewFilter(config, main)
	if err != nil {
		return nil, err
	}
	selection := q.selection()
	return &listFilter{set: set, backlog: set.NewBacklog(), timed: selection.Times, groups: len(selection.Groups)}, nil
}

// scan reads the input, and then hands on the records whose verdicts had to wait.
func (f *listFilter) scan(ctx context.Context, reader *input.Reader, newConsumer func() input.Consumer) (input.Summary, error) {
	summary, err := reader.Scan(func() input.Consumer {
		judge, consume := f.set.NewJudge(), newConsumer()
		return func(ctx context.Context, batch *input.Batch) error {
			verdicts, err := judge.Verdicts(ctx, batch)
			if err != nil {
				return err
			}
			if err := f.gate.Do(ctx, batch.Seq, func() error { return f.keepPassed(batch, verdicts) }); err != nil {
				return err
			}
			return consume(ctx, batch)
		}
	})
	if err != nil {
		return summary, err
	}
	warnings, err := f.set.Report(ctx)
	if err != nil {
		return summary, err
	}
	summary.Warnings = append(warnings, summary.Warnings...)
	return summary, f.replay(ctx, newConsumer())
}

func (f *listFilter) keepPassed(batch *input.Batch, verdicts []distinct.Verdict) error {
	f.batches++
	all := *batch
	ids, groups := all.IDs[0], [][]byte(nil)
	if f.groups > 0 {
		groups = all.Groups[0]
	}
	batch.Reset(1, f.groups)
	for i, id := range ids {
		var t int64
		var group []byte
		if f.timed {
			t = all.Times[i]
		}
		if groups != nil {
			group = groups[i]
		}
		verdict := f.set.WithoutID()
		if id != nil {
			verdict, verdicts = verdicts[0], verdicts[1:]
		}
		if verdict == distinct.Pass {
			f.append(batch, t, group, id)
		} else if verdict.IsDeferred() {
			// An entry is: time (varint) | the group's length (varint) | group | id
			f.entry = binary.AppendVarint(binary.AppendVarint(f.entry[:0], t), int64(len(group)))
			f.entry = append(append(f.entry, group...), id...)
			if err := f.backlog.Push(verdict, f.entry); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *listFilter) append(batch *input.Batch, t int64, group, id []byte) {
	batch.Len++
	batch.IDs[0] = append(batch.IDs[0], id)
	if f.timed {
		batch.Times = append(batch.Times, t)
	}
	if f.groups > 0 {
		batch.Groups[0] = append(batch.Groups[0], group)
	}
}

func (f *listFilter) replay(ctx context.Context, consume input.Consumer) error {
	const maxRecords, maxBytes = 4096, 256 << 10
	batch := &input.Batch{Seq: f.batches, Source: &input.Source{}}
	batch.Reset(1, f.groups)
	var held []byte
	err := f.backlog.Replay(ctx, func(verdict distinct.Verdict, entry []byte) error {
		if verdict != distinct.Pass {
			return nil
		}
		held = append(held, entry...)
		entry = held[len(held)-len(entry):]
		t, n := binary.Varint(entry)
		length, m := binary.Varint(entry[n:])
		if f.append(batch, t, entry[n+m:][:length], entry[n+m+int(length):]); batch.Len < maxRecords && len(held) < maxBytes {
			return nil
		}
		err := consume(ctx, batch)
		batch.Reset(1, f.groups)
		batch.Seq, held = batch.Seq+1, held[:0]
		return err
	})
	if err != nil {
		return err
	}
	return consume(ctx, batch)
}
