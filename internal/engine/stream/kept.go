package stream

import (
	"context"

	"github.com/uniques-dev/uniques/internal/period"
)

// Kept is the time that a stream can answer for, at one moment. Asking it reads nothing.
type Kept struct{ q *scope }

// Kept returns what a stream keeps now.
func (v *Service) Kept(ctx context.Context, name string) (Kept, error) {
	q, err := v.openScope(ctx, name)
	return Kept{q}, err
}

// Since returns the start of the first kept hour, day or month, or that of [period.Always] if all are kept.
func (k Kept) Since(grain period.Grain) int64 { return k.q.horizons[coarsestFor(grain)] }

// Covers reports whether kept periods make up a span, so that a query of it is not refused.
func (k Kept) Covers(span period.Span) bool {
	_, gap := k.q.coverKept(span, months)
	return gap == nil
}
