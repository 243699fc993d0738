package stream

import (
	"context"
	"reflect"
	"slices"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/input/idrule"
)

// Limits on an expression.
const MaxDepth, MaxSets = 16, 256

// Bound is a set that is ready to be read.
type Bound struct {
	idset.Set
	Spelling     idrule.Spelling
	Incarnations string // of all its parts
	HasStreams   bool
	Warnings     []string
}

// Lists binds the list with a name.
type Lists func(ctx context.Context, name string) (Bound, error)

// expression is a set that is being bound to the store.
type expression struct {
	*Service
	ctx   context.Context
	lists Lists

	sets   int
	first  string    // the name of the part whose id rules all others must share
	approx []*window // the parts that are from approx streams
	scopes []*scope
	whole  Bound
	// needsEstimate is set once an approx stream has been refused for its place in the expression.
	needsEstimate bool
}

// Bind makes an exact set ready to be read.
func (v *Service) Bind(ctx context.Context, set api.Set, lists Lists) (Bound, error) {
	e := expression{Service: v, ctx: ctx, lists: lists}
	bound, err := e.bind(set, 1, false)
	e.whole.Set = keptSet{bound, e.scopes}
	return e.whole, err
}

// bind returns the exact part of a set. Approx streams may take part only if approxOK.
func (e *expression) bind(set api.Set, depth int, approxOK bool) (idset.Set, error) {
	parts := len(set.All) + len(set.Any) + len(set.None)
	e.sets++
	if e.sets > MaxSets || depth > MaxDepth {
		return nil, api.Invalid("an expression has at most %d sets, nested at most %d deep", MaxSets, MaxDepth)
	}
	selects := !reflect.ValueOf(set.Selection).IsZero() || set.Behavior != api.Behavior{}
	switch {
	case set.Estimate:
		return nil, api.InvalidSetting("estimate", "it goes only at the top of a set that is counted")
	case set.Stream != "" && parts == 0 && set.List == "":
		return e.bindStream(set, approxOK)
	case set.List != "" && parts == 0 && set.Stream == "" && !selects:
		list, err := e.lists(e.ctx, set.List)
		if err != nil {
			return nil, err
		}
		return list.Set, e.include(set.List, list)
	case set.Stream != "" || set.List != "" || selects:
		return nil, api.Invalid("a set is either a stream with its id, where, range and days, or a list, or all, any and none")
	case parts == len(set.None):
		return nil, api.Invalid("an expression needs a set in all or in any; none alone would be everybody else")
	}
	var bound [3][]idset.Set
	for i, sets := range [][]api.Set{set.All, set.Any, set.None} {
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

func (e *expression) bindStream(set api.Set, approxOK bool) (idset.Set, error) {
	coarsest := months
	if countsDays(set.Behavior) {
		coarsest = days
	}
	q, err := e.newScope(e.ctx, set.Stream, set.Selection, nil, coarsest)
	if err != nil {
		return nil, err
	}
	e.scopes = append(e.scopes, q)
	exact, err := e.bindScope(q, set.Behavior, approxOK)
	if err != nil {
		return nil, err
	}
	warnings, err := q.allWarnings()
	if err != nil {
		return nil, err
	}
	return exact, e.include(q.s.Name, Bound{Spelling: q.spelling(), Incarnations: q.s.Incarnation, HasStreams: true, Warnings: warnings})
}

func (e *expression) bindScope(q *scope, behavior api.Behavior, approxOK bool) (idset.Set, error) {
	if behavior != (api.Behavior{}) {
		return q.behaving(behavior)
	}
	if err := q.needExact("anything but counting a union"); err != nil && !approxOK {
		e.needsEstimate = true
		return nil, err
	}
	w, err := q.wholeSelection()
	if err != nil {
		return nil, err
	}
	if !q.s.isExact() {
		e.approx = append(e.approx, w)
		return &idset.Stored{}, nil
	}
	return w.exactSet(w.ctx, w.values)
}

func (e *expression) include(name string, part Bound) error {
	if e.first == "" {
		e.first, e.whole.Spelling = name, part.Spelling
	} else if !part.Spelling.Equal(e.whole.Spelling) {
		return api.Invalid("the ids of %.200q (%s) and of %.200q (%s) are normalized differently, so they cannot be compared",
			e.first, e.whole.Spelling, name, part.Spelling)
	}
	e.whole.Incarnations += part.Incarnations
	e.whole.HasStreams = e.whole.HasStreams || part.HasStreams
	e.whole.Warnings = slices.Compact(append(e.whole.Warnings, part.Warnings...))
	return nil
}

func (q *scope) spelling() idrule.Spelling {
	if q.id == len(q.s.ids) {
		return idrule.Spelling{PersonsOf: q.s.Name}
	}
	return idrule.Spelling{Rules: q.s.ids[q.id].Rules.Names()}
}
