package count

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/files"
	"github.com/uniques-dev/uniques/internal/files/tally"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/period"
)

// TimesRow says how many ids occur exactly so many times, and how many at least that often.
type TimesRow struct {
	Times   int64 `json:"times"`
	Uniques int64 `json:"uniques"`
	AtLeast int64 `json:"at_least"`
}

// TimesReply is a count's reply, with a row for each number of times that some id occurs, from the lowest.
type TimesReply struct {
	Total    api.Count  `json:"total"`
	Rows     []TimesRow `json:"rows"`
	TZ       string     `json:"tz"`
	NoID     int64      `json:"no_id"`
	Skipped  int64      `json:"skipped"`
	Warnings []string   `json:"warnings"`
}

// Times counts the ids by how often they occur.
func Times(ctx context.Context, work files.Work) (TimesReply, error) {
	q := Query{Work: work}
	q.Span, q.Read.Zone = cmp.Or(q.Span, period.Always), cmp.Or(q.Read.Zone, time.UTC)
	reader, err := input.Open(ctx, q.Inputs, q.Read, q.selection())
	if err != nil {
		return TimesReply{}, err
	}
	defer reader.Close()
	scan := reader.Scan
	if !q.Lists.IsEmpty() {
		lists, err := newListFilter(&q, reader)
		if err != nil {
			return TimesReply{}, err
		}
		defer lists.set.Close()
		q.TableBytes /= 2
		scan = func(newConsumer func() input.Consumer) (input.Summary, error) {
			return lists.scan(ctx, reader, newConsumer)
		}
	}
	counts := tally.New(q.TableBytes, q.Read.Temp, q.Read.Threads)
	defer counts.Close()
	var events, withID atomic.Int64
	summary, err := scan(func() input.Consumer {
		adder := counts.NewAdder()
		return func(ctx context.Context, batch *input.Batch) error {
			if batch.Source.Sketch != nil {
				return fmt.Errorf("%s: a sketch does not know how often its ids occur", batch.Source.Name)
			}
			tickets, err := adder.Add(ctx, batch.Seq, batch.IDs[0], batch.Ints)
			events.Add(int64(batch.Len))
			withID.Add(int64(len(tickets)))
			return err
		}
	})
	if err != nil {
		return TimesReply{}, err
	}
	histogram, err := counts.Histogram(ctx)
	if err != nil {
		return TimesReply{}, err
	}
	rows, uniques := timesRows(histogram)
	return TimesReply{
		Total: newCount(events.Load(), exactly(uniques), true), Rows: rows, TZ: q.Read.Zone.String(),
		NoID: events.Load() - withID.Load(), Skipped: summary.Skipped, Warnings: append([]string{}, summary.Warnings...),
	}, nil
}

func timesRows(histogram map[int64]int64) (rows []TimesRow, uniques int64) {
	rows = make([]TimesRow, len(histogram))
	for i, times := range slices.Backward(slices.Sorted(maps.Keys(histogram))) {
		uniques += histogram[times]
		rows[i] = TimesRow{Times: times, Uniques: histogram[times], AtLeast: uniques}
	}
	return rows, uniques
}
