// Package engine is the one door to everything that is stored. It puts the features of a store
// together, offers their operations in the types of package api, and keeps the store in order.
//
// Its methods are those of [ops.Operations], and are documented with the client's. Every rule
// of the product is here or in a feature below, so the commands and the servers have none.
package engine

import (
	"sync"
	"time"

	"github.com/uniques-dev/uniques/internal/engine/campaign"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/deck"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/engine/list"
	"github.com/uniques-dev/uniques/internal/engine/ops"
	"github.com/uniques-dev/uniques/internal/engine/seen"
	"github.com/uniques-dev/uniques/internal/engine/stream"
	"github.com/uniques-dev/uniques/internal/engine/token"
	"github.com/uniques-dev/uniques/internal/memory/inflight"
	"github.com/uniques-dev/uniques/internal/store"
)

// Engine is safe for concurrent use. Several may share a store.
type Engine struct {
	Store store.Store
	Now   func() time.Time
	// Budget is for the servers in front of the engine, which open an account on it for each request.
	Budget *inflight.Budget

	streams   *stream.Service
	seen      *seen.Service
	decks     *deck.Service
	lists     *list.Service
	campaigns *campaign.Service
	tokens    *token.Service

	catalog    *catalog.Catalog
	compactor  *store.Compactor
	dictionary *idset.Dictionary
	erasing    sync.Mutex
	scrubbedAt time.Time // only the upkeep uses it
}

var _ ops.Operations = (*Engine)(nil)

// New returns the engine of a store, with now as its clock.
func New(s store.Store, now func() time.Time) *Engine {
	e := &Engine{Store: s, Now: now, Budget: inflight.NewBudget(inflight.ServerBytes), catalog: catalog.New(s, now), compactor: store.NewCompactor(s)}
	dictionary := idset.NewDictionary(e.catalog)
	e.dictionary = dictionary
	e.seen = seen.New(e.catalog, dictionary)
	e.decks = deck.New(e.catalog, dictionary, e.seen)
	e.lists = list.New(e.catalog, dictionary, e.compactor)
	e.streams = stream.New(e.catalog, dictionary, e.compactor, e.lists.Bind)
	e.campaigns = campaign.New(e.catalog, dictionary, e.compactor, e.streams, e.lists)
	e.tokens = token.New(e.catalog)
	return e
}
