package stream

import (
	"context"
	"encoding/json"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
)

// CountSet returns the size of a set.
func (v *Service) CountSet(ctx context.Context, set api.Set) (api.SetCount, error) {
	e := expression{Service: v, ctx: ctx, lists: v.lists}
	exact, err := e.bind(set, 1, true)
	if err != nil {
		return api.SetCount{}, err
	}
	if len(e.approx) == 0 {
		n, err := idset.Count(ctx, exact)
		return api.SetCount{Uniques: n, Exact: true, Low: n, High: n, Warnings: e.whole.Warnings}, err
	}
	u := newUnion()
	defer u.release()
	var events int64
	for _, w := range e.approx {
		if err := w.s.checkSameHashes(e.approx[0].s); err != nil {
			return api.SetCount{}, err
		}
		if err := w.unite(u, w.values); err != nil {
			return api.SetCount{}, err
		}
		events += mostUniques(w.values)
	}
	// The members of exact streams join the union by their hashes.
	err = v.eachPageOfIDs(ctx, exact, func(ids []string) {
		for _, id := range ids {
			u.hashes = append(u.hashes, e.approx[0].s.hash([]byte(id)))
		}
		const maxExactHashes = 4 << 20 // bounds the memory
		events += int64(len(ids))
		if u.unique > maxExactHashes {
			u.becomeEstimate()
		}
		u.shrink()
	})
	if err != nil {
		return api.SetCount{}, err
	}
	estimate, isExact := u.count()
	estimate = estimate.AtMost(events)
	return api.SetCount{Uniques: estimate.Count, Exact: isExact, Low: estimate.Low, High: estimate.High, Warnings: e.whole.Warnings}, nil
}

func (v *Service) eachPageOfIDs(ctx context.Context, set idset.Set, visit func(ids []string)) error {
	for from := uint64(0); ; {
		ordinals, err := idset.Page(ctx, set, from, idset.MaxPageIDs)
		if err != nil {
			return err
		}
		ids, err := v.dictionary.IDs(ctx, ordinals)
		visit(ids)
		if err != nil || len(ordinals) < idset.MaxPageIDs {
			return err
		}
		from = ordinals[len(ordinals)-1] + 1
	}
}

// Members returns a page of a set's ids, in the order of their ordinals, which never change.
func (v *Service) Members(ctx context.Context, query api.MembersQuery) (page api.MembersPage, err error) {
	limit, err := catalog.CheckLimit(query.Limit, idset.UsualPageIDs, idset.MaxPageIDs)
	if err != nil {
		return page, err
	}
	set, err := v.Bind(ctx, query.Set, v.lists)
	if err != nil {
		return page, err
	}
	asked, _ := json.Marshal(query.Set) // it has only plain values
	page.Warnings = set.Warnings
	page.IDs, page.Cursor, err = v.dictionary.Paged(ctx, set.Incarnations+string(asked), query.Cursor, limit, func(from uint64, limit int) ([]uint64, error) {
		return idset.Page(ctx, set, from, limit)
	})
	return page, err
}
