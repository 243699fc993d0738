package stream

import (
	"context"
	"errors"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/store"
)

// A query makes many reads, and a sweep may delete cells between two of them. Where the store can, all the reads see
// one moment. Where it cannot, the query reads its streams' records once more at the end. A sweep deletes nothing
// until the record says that it has gone, so a record that still keeps all that was read proves the answer whole.

var errSwept = api.Errorf(api.ErrUnavailable, "some of the range expired while it was being read; ask again")

// scopesKey is the key under which a query's context has the scopes that it has opened.
type scopesKey struct{}

// whole runs a query, again if a sweep has overtaken it.
func whole[Reply any](ctx context.Context, query func(ctx context.Context) (Reply, error)) (reply Reply, err error) {
	const tries = 3
	for range tries {
		reply, err = tryWhole(ctx, query)
		if !errors.Is(err, errSwept) {
			break
		}
	}
	return reply, err
}

func tryWhole[Reply any](ctx context.Context, query func(ctx context.Context) (Reply, error)) (none Reply, _ error) {
	ctx, end := store.AtOneMoment(ctx)
	defer end()
	var scopes []*scope
	reply, err := query(context.WithValue(ctx, scopesKey{}, &scopes))
	// This comes before the query's own error, since a value that is half deleted can look damaged.
	if overtaken := checkKept(ctx, scopes); overtaken != nil {
		return none, overtaken
	}
	return reply, err
}

// checkKept fails unless the streams still keep all that the scopes have read.
func checkKept(ctx context.Context, scopes []*scope) error {
	records := map[string]*record{}
	for _, q := range scopes {
		r := records[q.s.Name]
		if r == nil {
			var err error
			if r, err = q.table.Get(ctx, q.s.Name); err != nil {
				return err
			}
			records[q.s.Name] = r
		}
		if r.Incarnation != q.s.Incarnation || r.State.Forgot != q.s.State.Forgot {
			return errSwept
		}
		for grain, horizon := range r.State.Horizons {
			if horizon > q.oldestRead[grain] {
				return errSwept
			}
		}
	}
	return nil
}

// keptSet is a set for a reader outside this package, such as a campaign. Each read fails if a sweep has overtaken it.
type keptSet struct {
	set    idset.Set
	scopes []*scope
}

// Find implements [idset.Set].
func (s keptSet) Find(ctx context.Context, from uint64, limit int) ([]uint64, error) {
	chunks, err := s.set.Find(ctx, from, limit)
	if overtaken := checkKept(ctx, s.scopes); overtaken != nil {
		return nil, overtaken
	}
	return chunks, err
}

// Load implements [idset.Set].
func (s keptSet) Load(ctx context.Context, chunk uint64, into *idset.Chunk) error {
	err := s.set.Load(ctx, chunk, into)
	if overtaken := checkKept(ctx, s.scopes); overtaken != nil {
		return overtaken
	}
	return err
}

// Count returns the events and uniques of a selection, in all and in rows.
func (v *Service) Count(ctx context.Context, name string, query api.CountQuery) (api.CountReply, error) {
	return whole(ctx, func(ctx context.Context) (api.CountReply, error) { return v.count(ctx, name, query) })
}

// Member reports whether an exact stream has seen an id. It stores nothing.
func (v *Service) Member(ctx context.Context, name string, selection api.Selection, values []string) (bool, error) {
	return whole(ctx, func(ctx context.Context) (bool, error) { return v.member(ctx, name, selection, values) })
}

// Cohorts returns, for each period, those first seen in it and how many of them came back in each later one.
func (v *Service) Cohorts(ctx context.Context, name string, selection api.Selection, per string) (api.CohortsReply, error) {
	return whole(ctx, func(ctx context.Context) (api.CohortsReply, error) { return v.cohorts(ctx, name, selection, per) })
}

// Lifecycle returns, for each period, how many ids were new, retained, returned and lapsed.
func (v *Service) Lifecycle(ctx context.Context, name string, selection api.Selection, per string) (api.LifecycleReply, error) {
	return whole(ctx, func(ctx context.Context) (api.LifecycleReply, error) { return v.lifecycle(ctx, name, selection, per) })
}

// Frequency returns how many ids were active on each number of days.
func (v *Service) Frequency(ctx context.Context, name string, selection api.Selection) (api.FrequencyReply, error) {
	return whole(ctx, func(ctx context.Context) (api.FrequencyReply, error) { return v.frequency(ctx, name, selection) })
}

// CountSet returns the size of a set.
func (v *Service) CountSet(ctx context.Context, set api.Set) (api.SetCount, error) {
	return whole(ctx, func(ctx context.Context) (api.SetCount, error) { return v.countSet(ctx, set) })
}

// Members returns a page of a set's ids, in the order of their ordinals, which never change.
func (v *Service) Members(ctx context.Context, query api.MembersQuery) (api.MembersPage, error) {
	return whole(ctx, func(ctx context.Context) (api.MembersPage, error) { return v.pageOfMembers(ctx, query) })
}

// Export returns a page of the cells that have ids, in the order of their periods and values.
func (v *Service) Export(ctx context.Context, name string, query api.ExportQuery) (api.ExportPage, error) {
	return whole(ctx, func(ctx context.Context) (api.ExportPage, error) { return v.export(ctx, name, query) })
}

// Details returns a stream with what it stores. It reads all of that.
func (v *Service) Details(ctx context.Context, name string) (api.StreamDetails, error) {
	return whole(ctx, func(ctx context.Context) (api.StreamDetails, error) { return v.details(ctx, name) })
}
