// Package ingest sends the records of files to a stream, each exactly once.
//
// A file is known by its first record. For each that starts so, the stream has a
// mark: an offset, and the hash of all before it. A file goes on from the furthest
// mark that it matches, and each batch moves that mark in the write that counts it.
package ingest

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/ops"
	"github.com/uniques-dev/uniques/internal/engine/stream"
	"github.com/uniques-dev/uniques/internal/files/distinct"
	"github.com/uniques-dev/uniques/internal/files/idlist"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/memory"
	"github.com/uniques-dev/uniques/internal/period"
)

// DefaultID is a new stream's id where none is named. A file with one column has it, whatever that is called.
const DefaultID = "id"

// Job sends files to one stream. Its methods are safe for concurrent use.
type Job struct {
	API      ops.Operations
	Stream   string
	Settings api.StreamSettings

	Read       input.Options
	Where      []input.Filter
	Span       period.Span
	Lists      idlist.Lists // of the stream's first id
	TableBytes int64        // for the lists

	// RetryFor is how long a batch is tried; 0 is for ever.
	RetryFor time.Duration
	Warn     func(warning string)

	mu       sync.Mutex
	summary  Summary
	rejected int // warnings so far
}

// Summary is what a job has done.
type Summary struct {
	Accepted int64 `json:"accepted"`
	Rejected int64 `json:"rejected"` // by the stream
	Skipped  int64 `json:"skipped"`  // unreadable
	// KnownBytes were passed over, since they had been counted before.
	KnownBytes int64 `json:"known_bytes"`
}

// Summary returns the totals so far.
func (j *Job) Summary() Summary {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.summary
}

// Selection returns what a stream needs of each record: its ids, only to check
// them, and each field as it is, since the stream applies the id rules itself.
func Selection(settings api.StreamSettings) (selection input.Selection, fields []string) {
	selection = input.Selection{Times: true, Span: period.Always, TimeHint: settings.Time, TimeOptional: true, FalseIsNoID: true, MaxValueBytes: stream.MaxValueBytes}
	for _, name := range settings.ID {
		rules, _ := idrule.Parse(settings.Normalize[name]) // the stream has checked them
		selection.IDs = append(selection.IDs, input.ID{Fields: stream.Fields(name), Rules: rules})
	}
	for _, name := range slices.Concat(settings.ID, settings.By) {
		for _, field := range stream.Fields(name) {
			if !slices.Contains(fields, field) {
				fields, selection.Groups = append(fields, field), append(selection.Groups, []string{field})
			}
		}
	}
	if slices.Equal(fields, []string{DefaultID}) {
		selection.SoleColumn = DefaultID
	}
	return selection, fields
}

// pass is one reading of an input.
type pass struct {
	*Job
	reader *input.Reader
	cursor *input.Cursor
	fields []string

	filter  *idlist.Filter // nil with no lists
	judge   *idlist.Judge
	batches int64 // that have been through the filter

	isLive     bool
	gathered   *parcel        // nil while there is nothing
	storing    errgroup.Group // of the one parcel that is on its way
	lastEvents int            // in that parcel
}

func (j *Job) open(ctx context.Context, source input.Input, options input.Options) (p *pass, err error) {
	p = &pass{Job: j, isLive: options.Live}
	var selection input.Selection
	selection, p.fields = Selection(j.Settings)
	selection.Where, selection.Span = j.Where, cmp.Or(j.Span, period.Always)
	selection.TimeOptional = selection.Span == period.Always
	options.Notify = j.Warn
	if p.reader, err = input.Open(ctx, []input.Input{source}, options, selection); err != nil {
		return nil, err
	}
	p.cursor = p.reader.NewCursor()
	return p, nil
}

func (p *pass) loadLists() error {
	if p.Lists.IsEmpty() {
		return nil
	}
	lists := p.Lists
	lists.Strict = false // a miss is known only when its event has been sent
	filter, err := lists.NewFilter(distinct.Config{Budget: memory.NewBudget(p.TableBytes), Temp: p.Read.Temp}, p.reader)
	if err != nil {
		return err
	}
	p.filter, p.judge = filter, filter.NewJudge()
	for _, warning := range filter.Warnings {
		p.Warn(warning)
	}
	filter.Warnings = nil
	return nil
}

// reportLists says where the lists have missed ids, or have matched none.
func (p *pass) reportLists() {
	if p.batches == 0 {
		return // the input has nothing new
	}
	warnings, err := p.filter.Report(context.Background())
	if err != nil {
		warnings = []string{"cannot check the lists for ids in other spellings: " + err.Error()}
	}
	for _, warning := range warnings {
		p.Warn(warning)
	}
}

func (p *pass) close() {
	if p.filter != nil {
		p.reportLists()
		p.filter.Close()
	}
	summary := p.cursor.Summary()
	p.reader.Close()
	for _, warning := range summary.Warnings {
		p.Warn(warning)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.summary.Skipped += summary.Skipped
}

// SendStream sends an input that cannot be read again, such as a pipe. It leaves no mark.
func (j *Job) SendStream(ctx context.Context, source input.Input) error {
	options := j.Read
	options.Live = true
	p, err := j.open(ctx, source, options)
	if err != nil {
		return err
	}
	defer p.close()
	for err = p.loadLists(); err == nil; {
		var batch *input.Batch
		if _, _, err = p.cursor.Next(); err == nil {
			batch, _, err = p.cursor.Parse(0)
		}
		if err == nil && batch.Len > 0 {
			err = p.send(ctx, batch, nil)
		}
	}
	if err != io.EOF { //nolint:errorlint // a connection's EOF is wrapped, and is a failure
		return err
	}
	return p.cursor.Check()
}
