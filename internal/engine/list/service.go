// Package list is the engine's lists: named sets of ids that come from files. A file changes a list whole or not
// at all. Lists take part in the set expressions of package stream, and are the audiences and blocklists of package campaign.
package list

import (
	"context"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/engine/stream"
	"github.com/uniques-dev/uniques/internal/input/idrule"
	"github.com/uniques-dev/uniques/internal/store"
)

// Noun names the kind in references.
const Noun = "list"

// chunkKeys is the family of a generation, which has each chunk under its number.
const chunkKeys = catalog.Shared + "l"

// Referrers are the keys that hold ordinals.
func Referrers() idset.Referrers { return idset.Referrers{chunkKeys: idset.References.AddChunkKey} }

// State is what is stored under a list's name. It changes with every change to the list, so it can be guarded on.
type State struct {
	Rules []string `json:"rules"`
	// Generation is the group that has the ids. A change that is too large for one write fills a new group and switches to it.
	Generation []byte `json:"generation"`
	Size       int64  `json:"size"`
	Changes    int64  `json:"changes"`
	// Losses counts the changes that may have taken an id out.
	Losses int64 `json:"losses"`
}

// Record is a list as it was at one moment.
type Record = catalog.Record[State]

// Service is the lists of one store. It is safe for concurrent use.
type Service struct {
	// Table is for the features that read lists.
	Table *catalog.Table[State]

	dictionary *idset.Dictionary
	compactor  *store.Compactor
	locks      catalog.Locks
}

// New returns the service of a catalog.
func New(c *catalog.Catalog, dictionary *idset.Dictionary, compactor *store.Compactor) *Service {
	kind := catalog.Kind[State]{Noun: Noun, Records: catalog.Shared + "l", Groups: func(r *Record) []string { return []string{string(r.State.Generation)} }}
	return &Service{Table: catalog.NewTable(c, kind), dictionary: dictionary, compactor: compactor}
}

// Set returns a list's ids.
func (v *Service) Set(r *Record) idset.Local { return v.local(string(r.State.Generation)) }

func (v *Service) local(group string) idset.Local {
	return idset.Local{Store: v.Table.Store, Shard: v.Table.Shard, Group: group}
}

// Bound returns a list as a part of an expression.
func (v *Service) Bound(r *Record) stream.Bound {
	return stream.Bound{Set: v.Set(r), Spelling: idrule.Spelling{Rules: r.State.Rules}, Incarnations: r.Incarnation}
}

// Bind is the [stream.Lists] of the store.
func (v *Service) Bind(ctx context.Context, name string) (stream.Bound, error) {
	return catalog.ShowOne(ctx, v.Table, name, v.Bound)
}

func show(r *Record) api.List {
	return api.List{Name: r.Name, Normalize: append([]string{}, r.State.Rules...), Size: r.State.Size}
}

// Get returns a list's size and rules.
func (v *Service) Get(ctx context.Context, name string) (api.List, error) {
	return catalog.ShowOne(ctx, v.Table, name, show)
}

// List returns the lists in the order of their names.
func (v *Service) List(ctx context.Context) ([]api.List, error) {
	return catalog.ShowAll(ctx, v.Table, show)
}

// Delete removes a list that no channel or campaign uses.
func (v *Service) Delete(ctx context.Context, name string) error { return v.Table.Delete(ctx, name) }
