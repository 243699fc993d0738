// Package deck is the engine's decks. A deck holds profiles with positions, and deals them to each other as cards:
// nearby ones first, and never the same one twice. It finds them through an index of geohashes, and remembers what
// it has dealt in a filter of package seen.
package deck

import (
	"context"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/idset"
	"github.com/uniques-dev/uniques/internal/engine/seen"
	"github.com/uniques-dev/uniques/internal/engine/stored"
	"github.com/uniques-dev/uniques/internal/store"
)

// The groups. The first two are in the deck's home, so that a profile moves by one write.
//
//	profileKeys   ordinal (8)                        a profile
//	indexKeys     geohash (7) | ordinal (8)          the same profile
//	queueKeys     the queue's period | subject       a queue, in the shard of the subject's seen items
const profileKeys, indexKeys, queueKeys = catalog.Home + "p", catalog.Home + "g", catalog.ByTimedID + "q"

// Referrers are the keys that hold ordinals. A queue needs none of its own, since each card is checked as it is dealt.
func Referrers() idset.Referrers {
	return idset.Referrers{profileKeys: func(into idset.References, key store.Key, _ []byte) error {
		return into.AddOrdinalKey(key)
	}}
}

type record = catalog.Record[stored.DeckSettings]

// Service is the decks of one store. It is safe for concurrent use.
type Service struct {
	decks      *catalog.Table[stored.DeckSettings]
	dictionary *idset.Dictionary
	seen       *seen.Service
}

// New returns the service of a catalog.
func New(c *catalog.Catalog, dictionary *idset.Dictionary, filters *seen.Service) *Service {
	v := &Service{dictionary: dictionary, seen: filters}
	v.decks = catalog.NewTable(c, catalog.Kind[stored.DeckSettings]{
		Noun: "deck", Records: catalog.Shared + "d", Groups: catalog.GroupsOf[stored.DeckSettings](profileKeys, indexKeys, queueKeys),
		Refers: func(s stored.DeckSettings, noun, name string) bool { return noun == seen.Noun && name == s.Seen },
		Expire: func(_ context.Context, r *record) ([]store.Range, error) {
			d := v.deckOf(r)
			return []store.Range{{Group: d.queues, To: catalog.Numbered(d.queuePeriod())}}, nil
		},
	})
	return v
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
		profiles: r.Group(profileKeys), index: r.Group(indexKeys), queues: r.Group(queueKeys),
	}
}

func (v *Service) open(ctx context.Context, name string) (deck, error) {
	return catalog.ShowOne(ctx, v.decks, name, v.deckOf)
}

func show(r *record) api.Deck { return api.Deck{Name: r.Name, DeckSettings: api.DeckSettings(r.State)} }

// Put makes a deck.
func (v *Service) Put(ctx context.Context, name string, settings api.DeckSettings) (api.Deck, error) {
	if settings.Seen == "" {
		return api.Deck{}, api.InvalidSetting("seen", "name the seen filter that the cards pass through")
	}
	next := stored.DeckSettings(settings)
	r, err := v.decks.Put(ctx, name, func(old *record, _ *store.Write) (stored.DeckSettings, error) {
		if !old.IsNew() && old.State != next {
			return next, api.Errorf(api.ErrConflict, "the deck exists with the seen filter %q; with another, its cards would come again", old.State.Seen)
		}
		return next, v.seen.Require(ctx, next.Seen)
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
func (v *Service) Delete(ctx context.Context, name string) error { return v.decks.Delete(ctx, name) }
