package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/connect/retry"
	"github.com/uniques-dev/uniques/internal/input"
)

// Each write to a stream syncs, and appends once to each cell that it touches, however many
// events that has. So the records of several chunks are gathered into one parcel, and the next
// is gathered while that is being stored. These limits keep its JSON well within a server's.
const (
	parcelEvents = 40_000
	parcelBytes  = 3 << 20
)

// parcel is records that will be one write. It has its own copy of their bytes.
type parcel struct {
	source  *input.Source
	columns api.Columns
	step    *api.FileStep
	bytes   int
}

func (p *parcel) add(c *api.Columns) {
	for f, column := range c.Values {
		size := 0
		for _, value := range column {
			size += len(value)
		}
		text := make([]byte, 0, size)
		for _, value := range column {
			text = append(text, value...)
			p.columns.Values[f] = append(p.columns.Values[f], slices.Clip(text[len(text)-len(value):]))
		}
		p.bytes += size + len(column)*len(c.Fields[f])
	}
	p.columns.Times = append(p.columns.Times, c.Times...)
}

// send takes a batch, and the step through the file that it makes. Unless the input is live
// or strict, the batch may be stored only by a later call, or by flush.
func (p *pass) send(ctx context.Context, batch *input.Batch, step *api.FileStep) error {
	columns, err := p.columns(ctx, batch)
	if err != nil {
		return err
	}
	if p.gathered == nil {
		p.gathered = &parcel{source: batch.Source, columns: api.Columns{Fields: columns.Fields, TimeField: columns.TimeField}}
		for range columns.Values {
			p.gathered.columns.Values = append(p.gathered.columns.Values, make([][]byte, 0, p.lastEvents+p.lastEvents/8))
		}
		if step != nil {
			p.gathered.step = new(*step)
		}
	}
	p.gathered.add(columns)
	if step != nil {
		p.gathered.step.To = step.To
	}
	switch {
	case p.isLive || p.Read.Strict || step == nil:
		return p.flush(ctx)
	case p.gathered.columns.Len() >= parcelEvents || p.gathered.bytes >= parcelBytes:
		return p.dispatch(ctx)
	}
	return nil
}

// dispatch starts to store what has been gathered, once the parcel before it is stored.
func (p *pass) dispatch(ctx context.Context) error {
	next := p.gathered
	p.gathered = nil
	if err := p.storing.Wait(); err != nil || next == nil {
		return err
	}
	p.lastEvents = next.columns.Len()
	p.storing.Go(func() error { return p.store(ctx, next) })
	return nil
}

// flush returns once all that has been sent is stored.
func (p *pass) flush(ctx context.Context) error {
	if err := p.dispatch(ctx); err != nil {
		return err
	}
	return p.storing.Wait()
}

func (j *Job) store(ctx context.Context, records *parcel) error {
	if j.RetryFor > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, j.RetryFor)
		defer cancel()
	}
	reply, err := retry.Send(ctx, j.API, j.Stream, api.Batch{Columns: &records.columns, Step: records.step})
	if refusal, ok := errors.AsType[*api.Error](err); ok && refusal.EventsReply != nil {
		reply, err = *refusal.EventsReply, nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	j.summary.Accepted += reply.Accepted
	j.summary.Rejected += reply.Rejected
	const shown = 5
	for _, problem := range reply.Errors[:min(len(reply.Errors), shown-j.rejected)] {
		j.Warn(fmt.Sprintf("%s: rejected: %s", records.source.Name, problem.Reason))
		j.rejected++
	}
	if err == nil && j.Read.Strict && reply.Rejected > 0 {
		err = fmt.Errorf("%s: an event was rejected, and the others of its batch were counted", records.source.Name)
	}
	return err
}
