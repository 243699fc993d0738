package stream

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/hll"
	"github.com/uniques-dev/uniques/internal/fault"
	"github.com/uniques-dev/uniques/internal/idset"
)

// Limits on an expression and on a page of its members.
const (
	MaxDepth, MaxSets        = 16, 256
	MaxPageIDs, usualPageIDs = 100_000, 1000
)

// expression is a set that is being bound to the store.
type expression struct {
	*Service
	ctx context.Context

	sets         int
	first        *scope    // whose id rules all others must share
	approx       []*window // the parts that are from approx streams
	incarnations []byte
	warnings     []string
}

// bind returns the exact part of a set. Approx streams may take part only if approxOK.
func (e *expression) bind(set client.Set, depth int, approxOK bool) (idset.Set, error) {
	parts := len(set.All) + len(set.Any) + len(set.None)
	if e.sets++; e.sets > MaxSets || depth > MaxDepth {
		return nil, fault.Invalid("an expression has at most %d sets, nested at most %d deep", MaxSets, MaxDepth)
	}
	switch {
	case set.Stream != "" && parts == 0:
		return e.bindStream(set, approxOK)
	case set.Stream != "" || !reflect.ValueOf(set.Selection).IsZero():
		return nil, fault.Invalid("a set is either a stream with its id, where and range, or all, any and none")
	case parts == len(set.None):
		return nil, fault.Invalid("an expression needs a set in all or in any; none alone would be everybody else")
	}
	var bound [3][]idset.Set
	for i, sets := range [][]client.Set{set.All, set.Any, set.None} {
		for _, inner := range sets {
			part, err := e.bind(inner, depth+1, approxOK && parts == len(set.Any))
			if err != nil {
				return nil, err
			}
			bound[i] = append(bound[i], part)
		}
	}
	return &idset.Expression{All: bound[0], Any: bound[1], None: bound[2]}, nil
}

func (e *expression) bindStream(set client.Set, approxOK bool) (idset.Set, error) {
	q, err := e.newScope(e.ctx, set.Stream, set.Selection, nil, months)
	if err != nil {
		return nil, err
	}
	if err := q.needExact("anything but counting a union"); err != nil && !approxOK {
		return nil, err
	}
	if e.first == nil {
		e.first = q
	} else if q.spelling() != e.first.spelling() {
		return nil, fault.Invalid("the ids of %.200q (%s) and of %.200q (%s) are normalized differently, so they cannot be compared",
			e.first.s.name, e.first.spelling(), q.s.name, q.spelling())
	}
	w, err := q.wholeSelection()
	if err != nil {
		return nil, err
	}
	e.incarnations = append(e.incarnations, q.s.Incarnation...)
	e.warnings = slices.Compact(append(e.warnings, q.warnings...))
	if !q.s.isExact() {
		e.approx = append(e.approx, w)
		return &idset.Stored{}, nil
	}
	return w.exactSet(w.values), nil
}

// spelling is the same for ids that can be compared. Each stream has its own links, and so its own persons.
func (q *scope) spelling() string {
	if q.id == len(q.s.ids) {
		return fmt.Sprintf("persons of %q", q.s.name)
	}
	return fmt.Sprintf("rules %q", q.s.ids[q.id].Rules.Names())
}

// CountSet returns the size of a set.
func (v *Service) CountSet(ctx context.Context, set client.Set) (client.SetCount, error) {
	e := expression{Service: v, ctx: ctx}
	exact, err := e.bind(set, 1, true)
	if err != nil {
		return client.SetCount{}, err
	}
	if len(e.approx) == 0 {
		n, err := idset.Count(ctx, exact)
		return client.SetCount{Uniques: n, Exact: true, Low: n, High: n, Warnings: e.warnings}, err
	}
	u := newUnion()
	defer u.release()
	var events int64
	for _, w := range e.approx {
		if err := w.unite(u, w.values); err != nil {
			return client.SetCount{}, err
		}
		events += mostUniques(w.values)
	}
	// The members of exact streams join the union by their hashes.
	for from, more := new(uint64(0)), true; more; more = from != nil {
		var ids []string
		if ids, from, err = v.page(ctx, exact, *from, MaxPageIDs); err != nil {
			return client.SetCount{}, err
		}
		for _, id := range ids {
			u.hashes = append(u.hashes, hll.Hash([]byte(id)))
		}
		const maxExactHashes = 4 << 20 // bounds the memory
		if events += int64(len(ids)); u.unique > maxExactHashes {
			u.becomeEstimate()
		}
		u.settle()
	}
	estimate, isExact := u.count()
	estimate = estimate.AtMost(events)
	return client.SetCount{Uniques: estimate.Count, Exact: isExact, Low: estimate.Low, High: estimate.High, Warnings: e.warnings}, nil
}

// page returns ids from an ordinal on, and the ordinal after them if there are more.
func (v *Service) page(ctx context.Context, set idset.Set, from uint64, limit int) (ids []string, next *uint64, err error) {
	ordinals, err := idset.Page(ctx, set, from, limit+1)
	if err != nil {
		return nil, nil, err
	}
	if len(ordinals) > limit {
		ordinals, next = ordinals[:limit], new(ordinals[limit-1]+1)
	}
	ids, err = v.dictionary.IDs(ctx, ordinals)
	return ids, next, err
}

// Members returns a page of a set's ids, in the order of their ordinals, which never change.
func (v *Service) Members(ctx context.Context, query client.MembersQuery) (page client.MembersPage, err error) {
	limit := usualPageIDs
	if query.Limit != nil {
		limit = *query.Limit
	}
	if limit < 1 || limit > MaxPageIDs {
		return page, fault.Invalid("limit: %d is not from 1 to %d", limit, MaxPageIDs)
	}
	e := expression{Service: v, ctx: ctx}
	set, err := e.bind(query.Set, 1, false)
	if err != nil {
		return page, err
	}
	// A cursor is an ordinal, and a hash of it with the expression.
	asked, _ := json.Marshal(query.Set) // it has only plain values
	cursorAt := func(ordinal []byte) []byte {
		sum := sha256.Sum256(slices.Concat(ordinal, e.incarnations, asked))
		return append(slices.Clip(ordinal), sum[:10]...)
	}
	var from uint64
	if query.Cursor != "" {
		cursor, err := base64.RawURLEncoding.DecodeString(query.Cursor)
		if err != nil || len(cursor) < 8 || !bytes.Equal(cursor, cursorAt(cursor[:8])) {
			return page, fault.Invalid("cursor: it is damaged, or belongs to another expression")
		}
		from = binary.BigEndian.Uint64(cursor)
	}
	ids, next, err := v.page(ctx, set, from, limit)
	if page.IDs, page.Warnings = ids, e.warnings; next != nil {
		page.Cursor = new(base64.RawURLEncoding.EncodeToString(cursorAt(binary.BigEndian.AppendUint64(nil, *next))))
	}
	return page, err
}
