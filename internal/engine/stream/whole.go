package stream

import (
	"context"
	"slices"

	"github.com/uniques-dev/uniques/api"
)

// CheckExclusions refuses an expression that leaves out the ids of a stream which has forgotten some of them.
// A count may go by what is kept, but a campaign would then reach the very people that it was meant to spare.
func (v *Service) CheckExclusions(ctx context.Context, set api.Set) error {
	return v.checkExclusions(ctx, set, false)
}

func (v *Service) checkExclusions(ctx context.Context, set api.Set, excludes bool) error {
	if set.Stream != "" && excludes {
		return v.checkWhole(ctx, set)
	}
	for _, part := range slices.Concat(set.All, set.Any) {
		if err := v.checkExclusions(ctx, part, excludes); err != nil {
			return err
		}
	}
	for _, part := range set.None {
		if err := v.checkExclusions(ctx, part, !excludes); err != nil {
			return err
		}
	}
	return nil
}

func (v *Service) checkWhole(ctx context.Context, set api.Set) error {
	q, err := v.newScope(ctx, set.Stream, set.Selection, nil, months)
	if err != nil || q.asked.Start >= slices.Min(q.horizons[:]) {
		return err
	}
	forgot, err := v.hasForgotten(ctx, q.s, q.horizons)
	if err == nil && !forgot {
		// A sweep notes the loss before it deletes, so one that has just run shows in the record.
		q, err = v.openScope(ctx, set.Stream)
		forgot = err == nil && q.s.State.Forgot
	}
	if forgot {
		return api.Invalid("none leaves out the ids of the stream %q, but some of its events have expired, so those ids would be reached; give it a range that the stream keeps, with from or last", set.Stream)
	}
	return err
}
