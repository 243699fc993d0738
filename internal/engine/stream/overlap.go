package stream

import (
	"context"
	"slices"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/hll"
)

// sidesOf returns the two sets of an expression that is their overlap, or the first less the second.
func sidesOf(set api.Set) (sides [2]api.Set, isOverlap bool, err error) {
	for len(set.All)+len(set.Any) == 1 && len(set.None) == 0 {
		set = slices.Concat(set.All, set.Any)[0]
	}
	within := slices.Clone(set.All)
	if len(set.Any) > 0 {
		within = append(within, api.Set{Any: set.Any})
	}
	switch {
	case len(within) == 2 && len(set.None) == 0:
		return [2]api.Set(within), true, nil
	case len(within) == 1 && len(set.None) > 0:
		return [2]api.Set{within[0], {Any: set.None}}, false, nil
	}
	return sides, false, api.InvalidSetting("estimate", "with approx streams it gives the overlap or the difference of two sets, each of which may be a union; anything more needs exact mode")
}

// estimateSet counts the overlap or the difference of two sets of which one at least is approx.
func (v *Service) estimateSet(ctx context.Context, set api.Set) (api.SetCount, error) {
	sides, isOverlap, err := sidesOf(set)
	if err != nil {
		return api.SetCount{}, err
	}
	e := expression{Service: v, ctx: ctx, lists: v.lists}
	var parts [2]unionParts
	for i, side := range sides {
		before := len(e.approx)
		if parts[i].exact, err = e.bind(side, 1, true); err != nil {
			return api.SetCount{}, err
		}
		parts[i].approx = e.approx[before:]
	}
	var unions [2]*union
	var bounds [2]int64
	for i := range unions {
		unions[i] = newUnion()
		defer unions[i].release()
		if bounds[i], err = e.fill(unions[i], parts[i]); err != nil {
			return api.SetCount{}, err
		}
	}
	estimate, exact := compare(unions, bounds, isOverlap)
	return api.SetCount{Uniques: estimate.Count, Exact: exact, Low: estimate.Low, High: estimate.High, Warnings: e.whole.Warnings}, nil
}

// compare is the last use of two unions, each of which has at most its bound of ids.
func compare(unions [2]*union, bounds [2]int64, isOverlap bool) (_ hll.Estimate, exact bool) {
	a, b := unions[0], unions[1]
	for i, u := range unions {
		if u.sketch == nil {
			u.hashes = u.withoutRepeats(u.hashes)
			bounds[i] = int64(len(u.hashes))
		}
	}
	if a.sketch == nil && b.sketch == nil {
		a.hashes = append(a.hashes, b.hashes...)
		n := int64(a.countDistinct()) - bounds[1]
		if isOverlap {
			n = bounds[0] - n
		}
		return hll.Estimate{Count: n, Low: n, High: n}, true
	}
	for _, u := range unions {
		u.becomeEstimate()
		u.shrink()
	}
	if isOverlap {
		most := min(bounds[0], bounds[1])
		return hll.Overlap(a.sketch, b.sketch).AtMost(most), most == 0
	}
	return hll.Difference(a.sketch, b.sketch).AtMost(bounds[0]), bounds[0] == 0
}
