package stream

import (
	"context"
	"slices"

	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/period"
	"github.com/uniques-dev/uniques/internal/store"
)

// expire returns the cells and receipts that are no longer kept. It stores the new horizons first, so that no
// write adds to a cell that is being deleted.
func (v *Service) expire(ctx context.Context, r *record) (ranges []store.Range, err error) {
	var s *stream
	var next state
	err = store.Retry(ctx, func() (err error) {
		if s, err = v.load(ctx, r.Name); err != nil {
			return err
		}
		next = s.State
		next.Horizons = s.horizonsAt(v.now().Unix())
		next.Forgot, err = v.hasForgotten(ctx, s, next.Horizons)
		if err != nil || next.Horizons == s.State.Horizons && next.Forgot == s.State.Forgot {
			return err
		}
		return v.replace(ctx, s, next)
	})
	if err != nil {
		return nil, err
	}
	for grain, horizon := range next.Horizons {
		for dim := 0; dim < len(s.dims) && horizon != period.Always.Start; dim++ {
			for _, group := range s.cellGroups(grain, dim) {
				ranges = append(ranges, store.Range{Group: group, To: periodName(horizon)})
			}
		}
	}
	return append(ranges, catalog.OldReceipts(s.Group(receiptKeys), v.now().Unix())), nil
}

// hasForgotten reports whether some events may be in no period that is still kept. A month that expires before
// its days do counts as such a loss too.
func (v *Service) hasForgotten(ctx context.Context, s *stream, horizons [grainCount]int64) (forgot bool, err error) {
	oldest := slices.Min(horizons[:])
	forgot = s.State.Forgot
	for grain := 0; grain < grainCount && oldest != period.Always.Start && !forgot && err == nil; grain++ {
		forgot, err = store.HasKeys(ctx, v.store, s.home, store.Range{Group: s.cellGroup(countKeys, grain, 0), To: periodName(oldest)})
	}
	return forgot, err
}
