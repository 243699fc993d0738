package stream

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/input"
	"github.com/uniques-dev/uniques/internal/memory/inflight"
	"github.com/uniques-dev/uniques/internal/period"
)

const (
	maxAheadSeconds = period.DaySeconds
	maxErrors       = 100
	// maxGroupEvents bounds the requests that share a write, unless one alone has more.
	maxGroupEvents = 50_000
	commitTimeout  = time.Minute
)

// request is one batch on its way to the store.
type request struct {
	ctx     context.Context // the caller's, which has its account of memory
	stream  *stream         // as it was when the batch was read
	events  input.Batch
	members [][]uint64      // for each id and event: its hash or its ordinal
	readAt  time.Time       // before any of those was looked up
	receipt *catalog.Digest // nil with no idempotency key
	step    *api.FileStep
	topic   topicSteps
	counted api.EventsReply
	noID    int64
	// importing is set in place of all the above. Such a request has a write to itself.
	importing *importing

	// The outcome, which is set before done is closed.
	reply    api.EventsReply
	replayed bool
	err      error
	done     chan struct{}
}

// errStale means that a batch must be read again. The stream now has other ids or dimensions, or the batch
// has waited for so long that its ordinals may have left the dictionary.
var errStale = api.Errorf(api.ErrUnavailable, "the stream's settings keep changing, or its writes are held up; try again")

// Ingest counts a batch, and returns once it is stored for good. replayed means
// that its idempotency key had been seen, and the reply is the first one.
func (v *Service) Ingest(ctx context.Context, name string, batch api.Batch) (reply api.EventsReply, replayed bool, err error) {
	if err := checkStep(batch.Step); err != nil {
		return reply, false, err
	}
	if batch.Columns != nil {
		if err := batch.Columns.Check(); err != nil {
			return reply, false, err
		}
	}
	r, err := v.submit(ctx, name, func(s *stream) (*request, error) {
		r := &request{stream: s, step: batch.Step, receipt: digestOf(batch)}
		r.counted.Errors = []api.EventError{}
		return r, v.read(ctx, r, func(reader *input.EventReader, now int64) error {
			if batch.Columns == nil {
				_, err := reader.Read(batch.JSON, now, s.timeCheck(now), r.reject)
				return err
			}
			reader.Begin(s.timeCheck(now), batch.Columns.Len())
			reader.AddColumns(batch.Columns, now, r.reject)
			return nil
		})
	})
	if err != nil {
		return reply, false, err
	}
	r.reply.Warnings = r.warnings()
	return r.reply, r.replayed, nil
}

// reject notes an event that cannot be counted.
func (r *request) reject(line int, err error) {
	r.counted.Rejected++
	if len(r.counted.Errors) < maxErrors {
		r.counted.Errors = append(r.counted.Errors, api.EventError{Line: line, Reason: err.Error()})
	}
}

// submit stores the request that prepare makes. If the stream changes its shape meanwhile, it is made again.
func (v *Service) submit(ctx context.Context, name string, prepare func(s *stream) (*request, error)) (*request, error) {
	for range 5 {
		s, err := v.cached(ctx, name)
		if err != nil {
			return nil, err
		}
		readAt := v.now()
		r, err := prepare(s)
		if err != nil {
			return nil, err
		}
		if r.importing != nil {
			if err := inflight.Charge(ctx, r.importing.bytes()); err != nil {
				return nil, err
			}
		}
		r.ctx, r.readAt, r.noID = ctx, readAt, countNoID(&r.events)
		if err := v.findMembers(ctx, r); err != nil {
			return nil, err
		}
		r.done = make(chan struct{})
		v.enqueue(r)
		// The write goes on even if the caller has gone, so it must hold its place until then.
		<-r.done
		if r.err != errStale { //nolint:errorlint // never wrapped
			return r, r.err
		}
	}
	return nil, errStale
}

// read gives a request the events that fill puts in a reader.
func (v *Service) read(ctx context.Context, r *request, fill func(reader *input.EventReader, now int64) error) error {
	s := r.stream
	reader, _ := s.readers.Get().(*input.EventReader)
	if reader == nil {
		reader = input.NewEventReader(input.Selection{IDs: s.ids, Groups: s.dims[1:], MaxValueBytes: MaxValueBytes}, s.Settings.Time, s.zone)
	}
	defer s.readers.Put(reader)
	cost := meter{ctx: ctx, s: s}
	reader.Grown = cost.charge
	switch err := fill(reader, v.now().Unix()); {
	case cost.err != nil:
		return cost.err
	case errors.Is(err, input.ErrTooManyEvents):
		return api.Errorf(api.ErrTooLarge, "%w", err)
	case err != nil:
		return api.Invalid("%w", err)
	}
	r.events = reader.Batch()
	r.counted.Accepted = int64(r.events.Len)
	return cost.charge(&r.events)
}

func (s *stream) timeCheck(now int64) func(int64) error {
	horizons := s.horizonsAt(now)
	oldest := slices.Min(horizons[:])
	return func(t int64) error {
		if t >= oldest && t <= now+maxAheadSeconds {
			return nil
		}
		text := func(t int64) string { return time.Unix(t, 0).In(s.zone).Format(time.RFC3339) }
		if t < oldest {
			return fmt.Errorf("the time %s is older than all that is kept, which starts at %s", text(t), text(oldest))
		}
		return fmt.Errorf("the time %s is more than 24 hours ahead", text(t))
	}
}

func (v *Service) findMembers(ctx context.Context, r *request) (err error) {
	r.members = make([][]uint64, len(r.events.IDs), len(r.stream.idNames))
	for i, ids := range r.events.IDs {
		if r.members[i], err = v.members(ctx, r.stream, ids); err != nil {
			return err
		}
	}
	return nil
}

// members returns what stands for each id in the stream's sets.
func (v *Service) members(ctx context.Context, s *stream, ids [][]byte) ([]uint64, error) {
	if s.isExact() {
		return v.dictionary.Ordinals(ctx, ids)
	}
	hashes := make([]uint64, len(ids))
	for i, id := range ids {
		hashes[i] = s.hash(id)
	}
	return hashes, nil
}

// contentOf returns what a repeat of a batch must have too: its JSON, or a hash of its columns.
func contentOf(batch api.Batch) []byte {
	if batch.Columns == nil {
		return batch.JSON
	}
	var hash uint64
	for _, column := range batch.Columns.Values {
		for _, value := range column {
			hash = xxh3.HashSeed(value, hash)
		}
	}
	for _, t := range batch.Columns.Times {
		hash = hash*31 + uint64(t)
	}
	return fmt.Appendf(nil, "%q %x", batch.Columns.Fields, hash)
}
