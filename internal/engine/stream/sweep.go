package stream

import (
	"context"
	"errors"
	"slices"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/store"
)

func isNotFound(err error) bool { return errors.Is(err, api.ErrNotFound) }

// Sweep deletes what has expired, and the data of deleted streams. Sweeps may overlap.
func (v *Service) Sweep(ctx context.Context) error {
	live, err := v.all(ctx, streamsGroup)
	for _, s := range live {
		if failed := v.sweepStream(ctx, s.name); !isNotFound(failed) {
			err = errors.Join(err, failed)
		}
	}
	deleted, failed := v.all(ctx, deletedGroup)
	for _, s := range deleted {
		err = errors.Join(err, v.sweepDeleted(ctx, s))
	}
	return errors.Join(err, failed)
}

// sweepStream moves the horizons first, so that no write revives what is then deleted.
func (v *Service) sweepStream(ctx context.Context, name string) error {
	var s *stream
	var next state
	err := store.Retry(ctx, func() (err error) {
		if s, err = v.load(ctx, name); err != nil {
			return err
		}
		next = s.state
		next.Horizons = s.horizonsAt(v.now().Unix())
		if next.Forgot, err = v.hasForgotten(ctx, s, next.Horizons); err != nil || next.Horizons == s.Horizons && next.Forgot == s.Forgot {
			return err
		}
		return v.replace(ctx, s, next)
	})
	if err != nil {
		return err
	}
	ranges := s.cellRanges(func(grain int) string { return periodName(next.Horizons[grain]) })
	return v.purge(ctx, append(ranges, catalog.OldReceipts(s.group(receiptKind), v.now().Unix())))
}

// hasForgotten reports whether some events may be in no period that is still kept.
func (v *Service) hasForgotten(ctx context.Context, s *stream, horizons [grainCount]int64) (bool, error) {
	forgot := s.Forgot
	for g := 0; g < grainCount && !forgot; g++ {
		// A month may have expired before its days have, which this takes as a loss too.
		r := store.Range{Group: s.cellGroup(countsKind, g, 0), To: periodName(slices.Min(horizons[:])), Limit: 1}
		if err := v.store.List(ctx, s.home, r, func(_, _ []byte) error { forgot = true; return nil }); err != nil {
			return false, err
		}
	}
	return forgot, nil
}

// cellRanges returns each group of cells, up to a name for its grain.
func (s *stream) cellRanges(to func(grain int) string) (ranges []store.Range) {
	for dim := range s.dims {
		for g := range grainCount {
			ranges = append(ranges, store.Range{Group: s.cellGroup(countsKind, g, dim), To: to(g)}, store.Range{Group: s.cellGroup(setKind, g, dim), To: to(g)})
		}
		ranges = append(ranges, store.Range{Group: s.cellGroup(admittedKind, days, dim), To: to(days)})
	}
	return ranges
}

func (v *Service) purge(ctx context.Context, ranges []store.Range) error {
	for _, r := range ranges {
		if err := store.Purge(ctx, v.store, r); err != nil {
			return err
		}
	}
	return nil
}

// sweepDeleted goes on for an hour, since another server's last sets may arrive after the deletion.
func (v *Service) sweepDeleted(ctx context.Context, s *stream) error {
	ranges := s.cellRanges(func(int) string { return "" })
	for _, kind := range []byte{receiptKind, fileKind, topicKind, linkKind} {
		ranges = append(ranges, store.Range{Group: s.group(kind)})
	}
	if err := v.purge(ctx, ranges); err != nil || v.now().Unix() < s.DeletedAt+3600 {
		return err
	}
	w := store.Write{Frees: true}
	w.Add(store.Delete, store.Key{Group: deletedGroup, Name: s.name}, nil)
	return v.store.Write(ctx, s.home, &w)
}
