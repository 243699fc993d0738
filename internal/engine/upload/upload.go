// Package upload reads a file of ids for a list or a channel, and gives the feature their
// ordinals. It uses the same reader and options as count and dedup, so a file means the same there.
package upload

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"hash"
	"io"
	"runtime"
	"sync"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/memory/spill"
	"github.com/uniques-dev/uniques/internal/period"
)

// File is an upload, and how to read it.
type File struct {
	api.Upload
	Body io.Reader
	Key  string // the idempotency key, if any
}

// Rules returns the names of the file's id rules as they are stored, or known if it gives none.
func (f File) Rules(known []string) ([]string, error) {
	if len(f.Normalize) == 0 {
		return known, nil
	}
	rules, err := idrule.Parse(f.Normalize)
	if err != nil {
		return nil, api.Invalid("--normalize: %w", err)
	}
	return rules.Names(), nil
}

// Job is what to take from a file.
type Job struct {
	Dictionary *idset.Dictionary
	Rules      []string
	Times      bool
	Now        time.Time
	// Take is given the rows that have an id, some at a time and in any order. Its calls do not overlap.
	Take func(ordinals []uint64, times []int64) error
}

// Result is what there is to say of a file that was read whole.
type Result struct {
	Reply   api.UploadReply // its size is the rows with an id
	Receipt catalog.Receipt
}

// body hashes what is read. It also keeps a failure, which the reader might take for the file's end or its fault.
type body struct {
	io.Reader
	mu     sync.Mutex
	hash   hash.Hash
	failed error
}

func (b *body) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.hash != nil {
		b.hash.Write(p[:n])
	}
	switch {
	case err == nil || errors.Is(err, io.EOF):
		return n, err
	case api.IsRefusal(err), errors.Is(err, api.ErrUnavailable): // a server has said what went wrong
		b.failed = err
	default:
		// The cause is not wrapped, so that no reader can take it for the end of the file.
		b.failed = api.Invalid("the file was cut off, so nothing was changed: %s", err.Error())
	}
	return n, b.failed
}

func (b *body) failure() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.failed
}

func (f File) selection(job Job, zone *time.Location) (s input.Selection, err error) {
	s = input.Selection{IDs: make([]input.ID, 1), ClientByDefault: true, MaxValueBytes: catalog.MaxIDBytes}
	var errs [4]error
	s.IDs[0].Fields, errs[0] = SplitFields(f.ID)
	s.IDs[0].Rules, errs[1] = idrule.Parse(job.Rules)
	s.Where, errs[2] = input.ParseFilters(f.Where)
	s.Span, errs[3] = period.ParseRange(f.From, f.To, f.Last, zone, job.Now)
	s.Times = job.Times || s.Span != period.Always
	if f.Raw && (f.ID != "" || len(job.Rules) > 0 || s.Times) {
		return s, errors.New("--raw compares whole lines, so it takes no --id, id rules or times")
	}
	return s, cmp.Or(errs[:]...)
}

// Read reads the whole file.
func (f File) Read(ctx context.Context, job Job) (Result, error) {
	in := &body{Reader: f.Body}
	if f.Key != "" {
		in.hash = sha256.New()
		_ = json.NewEncoder(in.hash).Encode(f.Upload) // it has only plain values
	}
	s := scan{Job: job}
	err := s.run(ctx, f, in)
	if err == nil {
		_, err = io.Copy(io.Discard, in) // an archive may end before the body does
	}
	if failed := cmp.Or(in.failure(), s.failed, context.Cause(ctx)); failed != nil {
		return Result{}, failed
	} else if err != nil {
		return Result{}, api.Invalid("%w; nothing was changed", err)
	}
	result := Result{Reply: s.reply, Receipt: catalog.Receipt{Key: f.Key}}
	if in.hash != nil {
		result.Receipt.Body = in.hash.Sum(nil)
	}
	return result, nil
}

type scan struct {
	Job
	mu     sync.Mutex
	reply  api.UploadReply
	failed error // of the store, not of the file
}

func (s *scan) run(ctx context.Context, f File, in io.Reader) error {
	options, err := Options(f.Upload)
	if err != nil {
		return err
	}
	selection, err := f.selection(s.Job, options.Zone)
	if err != nil {
		return err
	}
	options.Threads, options.Temp = min(runtime.GOMAXPROCS(0), 4), spill.New("")
	defer options.Temp.Close()
	reader, err := input.Open(ctx, []input.Input{{Name: "the file", Reader: in}}, options, selection)
	if err != nil {
		return err
	}
	defer reader.Close()
	switch source := reader.First(); {
	case source == nil:
	case source.Sketch != nil:
		return errors.New("a sketch does not hold its ids")
	case f.ID == "" && source.HasFields() && !source.IsWebLog():
		// Whole rows would match nobody, which a blocklist must never do silently.
		return errors.New("the file has several fields; name the one with the ids with --id, or take whole lines with --format lines")
	}
	summary, err := reader.Scan(func() input.Consumer { return s.take })
	s.reply.Skipped, s.reply.Warnings = summary.Skipped, summary.Warnings
	if s.reply.Size == 0 {
		s.reply.Warnings = append(s.reply.Warnings, "the file has no ids")
	}
	return err
}

func (s *scan) take(ctx context.Context, batch *input.Batch) error {
	ordinals, err := s.Dictionary.Ordinals(ctx, batch.IDs[0])
	var kept int
	var times []int64
	for i := range ordinals {
		if batch.IDs[0][i] == nil {
			continue
		}
		ordinals[kept], kept = ordinals[i], kept+1
		if s.Times {
			times = append(times, batch.Times[i])
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reply.Size += int64(kept)
	if err == nil {
		err = s.Take(ordinals[:kept], times)
	}
	if ctx.Err() == nil {
		s.failed = cmp.Or(s.failed, err)
	}
	return err
}
