// Package deck deals profiles to each other as cards, nearby ones first, and never the same one twice.
package deck

import (
	"context"
	"errors"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/engine/seen"
	"github.com/uniques-dev/uniques/internal/store"
)

// The groups. The first two are in the deck's home, so that a profile moves by one write.
//
//	profileKind   ordinal (8)                        a profile
//	indexKind     geohash (7) | ordinal (8)          the same profile
//	queueKind     the queue's period | subject       a queue, in the shard of the subject's seen items
const profileKind, indexKind, queueKind = 'p', 'g', 'q'

type record = catalog.Record[api.DeckSettings]

// Service is the decks of one store. It is safe for concurrent use.
type Service struct {
	decks      *catalog.Table[api.DeckSettings]
	dictionary *idset.Dictionary
	seen       *seen.Service
}

// New returns the service of a catalog.
func New(c *catalog.Catalog, dictionary *idset.Dictionary, filters *seen.Service) *Service {
	return &Service{decks: catalog.NewTable[api.DeckSettings](c, 'd', "deck"), dictionary: dictionary, seen: filters}
}

// deck is a record made ready for one call.
type deck struct {
	*catalog.Catalog
	*record
	home                    int
	profiles, index, queues string // groups
}

func (v *Service) deckOf(r *record) deck {
	return deck{
		Catalog: v.decks.Catalog, record: r, home: v.decks.Info.ShardOf(r.Incarnation),
		profiles: r.Group(catalog.Home, profileKind), index: r.Group(catalog.Home, indexKind), queues: r.Group(catalog.ByTimedID, queueKind),
	}
}

func (v *Service) open(ctx context.Context, name string) (deck, error) {
	return catalog.ShowOne(ctx, v.decks, name, v.deckOf)
}

func show(r *record) api.Deck { return api.Deck{Name: r.Name, DeckSettings: r.State} }

// Put makes a deck.
func (v *Service) Put(ctx context.Context, name string, settings api.DeckSettings) (api.Deck, error) {
	if settings.Seen == "" {
		return api.Deck{}, api.InvalidSetting("seen", "name the seen filter that the cards pass through")
	}
	r, err := v.decks.Put(ctx, name, func(old *record, _ *store.Write) (api.DeckSettings, error) {
		if !old.IsNew() && old.State != settings {
			return settings, api.Errorf(api.ErrConflict, "the deck exists with the seen filter %q; with another, its cards would come again", old.State.Seen)
		}
		return settings, v.seen.Require(ctx, settings.Seen)
	})
	return show(r), err
}

// Get returns a deck's settings.
func (v *Service) Get(ctx context.Context, name string) (api.Deck, error) {
	return catalog.ShowOne(ctx, v.decks, name, show)
}

// List returns the decks in the order of their names.
func (v *Service) List(ctx context.Context) ([]api.Deck, error) {
	return catalog.ShowAll(ctx, v.decks, show)
}

// Delete removes a deck and its profiles.
func (v *Service) Delete(ctx context.Context, name string) error {
	return v.decks.Delete(ctx, name, func(r *record) []string {
		d := v.deckOf(r)
		return []string{d.profiles, d.index, d.queues}
	})
}

// FilterUsers finds a deck that uses a seen filter.
func (v *Service) FilterUsers() catalog.Users {
	return v.decks.UsersBy(func(s api.DeckSettings, name string) bool { return s.Seen == name })
}

// Sweep deletes the queues that have expired. Sweeps may overlap.
func (v *Service) Sweep(ctx context.Context) error {
	all, err := catalog.ShowAll(ctx, v.decks, v.deckOf)
	for _, d := range all {
		err = errors.Join(err, store.Purge(ctx, d.Store, store.Range{Group: d.queues, To: catalog.Numbered(d.queuePeriod())}))
	}
	return err
}
