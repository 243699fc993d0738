package stream

import (
	"context"
	"encoding/json"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/memory/inflight"
)

func (v *Service) countSet(ctx context.Context, set api.Set) (api.SetCount, error) {
	mayEstimate := set.Estimate
	set.Estimate = false
	e := expression{Service: v, ctx: ctx, lists: v.lists}
	exact, err := e.bind(set, 1, true)
	switch {
	case e.needsEstimate && mayEstimate:
		return v.estimateSet(ctx, set)
	case e.needsEstimate:
		return api.SetCount{}, api.Invalid("%w, or ask for an estimate of the overlap or difference of two sets", err)
	case err != nil:
		return api.SetCount{}, err
	case len(e.approx) == 0:
		n, err := idset.Count(ctx, exact)
		return api.SetCount{Uniques: n, Exact: true, Low: n, High: n, Warnings: e.whole.Warnings}, err
	}
	u := newUnion()
	defer u.release()
	most, err := e.fill(u, unionParts{e.approx, exact})
	if err != nil {
		return api.SetCount{}, err
	}
	estimate, isExact := u.count()
	estimate = estimate.AtMost(most)
	return api.SetCount{Uniques: estimate.Count, Exact: isExact, Low: estimate.Low, High: estimate.High, Warnings: e.whole.Warnings}, nil
}

// unionParts is a union of approx sets and an exact one.
type unionParts struct {
	approx []*window
	exact  idset.Set
}

// fill adds parts of an expression that has an approx stream to a union. It returns a bound on their ids.
func (e *expression) fill(u *union, parts unionParts) (most int64, err error) {
	first := e.approx[0].s
	for _, w := range parts.approx {
		if err := w.s.checkSameHashes(first); err != nil {
			return 0, err
		}
		if err := w.unite(e.ctx, u, w.values); err != nil {
			return 0, err
		}
		most += mostUniques(w.values)
	}
	// The members of exact streams join the union by their hashes.
	err = e.eachPageOfIDs(e.ctx, parts.exact, func(ids []string) error {
		for _, id := range ids {
			u.hashes = append(u.hashes, first.hash([]byte(id)))
		}
		const maxExactHashes = 4 << 20 // bounds the memory
		most += int64(len(ids))
		if u.unique > maxExactHashes {
			u.becomeEstimate()
		}
		u.shrink()
		return u.charge(e.ctx)
	})
	return most, err
}

func (v *Service) eachPageOfIDs(ctx context.Context, set idset.Set, visit func(ids []string) error) error {
	for from := uint64(0); ; {
		ordinals, err := idset.Page(ctx, set, from, idset.MaxPageIDs)
		if err != nil {
			return err
		}
		page, end := inflight.Part(ctx)
		ids, err := v.dictionary.IDs(page, ordinals)
		if err == nil {
			err = visit(ids)
		}
		end()
		if err != nil || len(ordinals) < idset.MaxPageIDs {
			return err
		}
		from = ordinals[len(ordinals)-1] + 1
	}
}

func (v *Service) pageOfMembers(ctx context.Context, query api.MembersQuery) (page api.MembersPage, err error) {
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
