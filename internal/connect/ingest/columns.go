package ingest

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/stream"
	"github.com/uniques-dev/uniques/internal/files/distinct"
	"github.com/uniques-dev/uniques/internal/input"
)

// columns returns the batch as the stream takes it. They share their bytes.
func (p *pass) columns(ctx context.Context, batch *input.Batch) (*api.Columns, error) {
	c := &api.Columns{Fields: p.fields, Values: batch.Groups, TimeField: p.Settings.Time}
	// Where the time field is also an id or a dimension, the stream reads the time from there.
	if !slices.ContainsFunc(p.fields, func(field string) bool { return strings.EqualFold(field, c.TimeField) }) {
		c.Times = batch.Times
	}
	p.blankMissingIDs(batch)
	if p.filter == nil {
		return c, nil
	}
	return c, p.dropUnlisted(ctx, batch, c)
}

// blankMissingIDs empties the fields of each id that the reader found to be none, such as \N in
// a table or a value of --null. The stream knows nothing of the file, and would count them.
func (p *pass) blankMissingIDs(batch *input.Batch) {
	for n, name := range p.Settings.ID {
		for _, field := range stream.Fields(name) {
			column := batch.Groups[slices.Index(p.fields, field)]
			for i, id := range batch.IDs[n] {
				if id == nil {
					column[i] = nil
				}
			}
		}
	}
}

// dropUnlisted takes out the events whose ids --in or --not-in do not let through.
func (p *pass) dropUnlisted(ctx context.Context, batch *input.Batch, c *api.Columns) error {
	batch.Seq, p.batches = p.batches, p.batches+1
	verdicts, err := p.judge.Verdicts(ctx, batch) // one for each event that has an id
	if err != nil {
		return err
	}
	if slices.ContainsFunc(verdicts, distinct.Verdict.IsDeferred) {
		return errors.New("the lists do not fit in --memory; raise it, or pass the file through dedup first")
	}
	values, times := make([][][]byte, len(c.Values)), []int64(nil)
	for i, id := range batch.IDs[0] {
		verdict := p.filter.WithoutID()
		if id != nil {
			verdict, verdicts = verdicts[0], verdicts[1:]
		}
		if verdict != distinct.Pass {
			continue
		}
		for f, column := range c.Values {
			values[f] = append(values[f], column[i])
		}
		if len(c.Times) > 0 {
			times = append(times, c.Times[i])
		}
	}
	c.Values, c.Times = values, times
	return nil
}
