package deck

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/catalog"
	"github.com/uniques-dev/uniques/internal/engine/seen"
	"github.com/uniques-dev/uniques/internal/engine/stored"
	"github.com/uniques-dev/uniques/internal/store"
)

const (
	usualCards, maxCards = 20, 1000
	usualKM              = 50
	// poolCards are ranked and queued at a time, or twice the limit if that is more.
	poolCards = 200
	// A queue is built anew at least this often, so that newcomers and movers take their places in it.
	queueSeconds = 600
)

func (d deck) queuePeriod() int64 { return d.Now().Unix() / queueSeconds }

// Next deals a subject cards that they have not seen, and marks them.
func (v *Service) Next(ctx context.Context, name string, q api.NextQuery, receipt catalog.Receipt) (reply api.NextReply, err error) {
	subject, subjectErr := catalog.CheckID("subject", []byte(q.Subject))
	limit, limitErr := catalog.CheckLimit(q.Limit, usualCards, maxCards)
	if err := cmp.Or(subjectErr, limitErr); err != nil {
		return reply, err
	}
	maxKM := *cmp.Or(q.MaxKM, new(float64(usualKM)))
	if !(maxKM > 0) {
		return reply, api.InvalidSetting("max_km", "%v is not above 0", maxKM)
	}
	d, err := v.open(ctx, name)
	if err != nil {
		return reply, err
	}
	filter, err := v.seen.Open(ctx, d.State.Seen)
	if err != nil {
		return reply, err
	}
	at := catalog.Target{Scope: d.Incarnation + "next", ID: string(subject), FromBody: true}
	dealt, err := catalog.Change(ctx, d.Catalog, at, receipt, func(w *store.Write) (reply stored.NextReply, err error) {
		deal := dealing{deck: d, viewer: &viewer{maxKM: maxKM}, ctx: ctx}
		if deal.member, err = v.find(ctx, d, subject); err != nil {
			return reply, err
		}
		var cards []candidate
		err = filter.With(ctx, at.ID, func(h *seen.History) (err error) {
			deal.history = h
			if cards, err = deal.cards(w, limit); err != nil {
				return err
			}
			return h.Mark(w, ordinalsOf(cards))
		})
		reply.Cards = make([]stored.Card, len(cards))
		for i, c := range cards {
			reply.Cards[i] = stored.Card{ID: c.id, SharedTags: c.shared, KM: math.Round(10*c.km) / 10}
		}
		return reply, err
	})
	return dealt.API(), err
}

// dealing is one try at a subject's next cards.
type dealing struct {
	deck
	*viewer
	ctx     context.Context
	history *seen.History
}

// cards deals from the subject's queue, or searches and stores a new one. A queue is only a hint of who comes next:
// each card is checked as it is dealt. It is a TagQueue frame:
//
//	the hash of the subject's profile and max_km (8) | ordinals (uvarints, rotated left by 2 to keep them short)
func (d *dealing) cards(w *store.Write, limit int) ([]candidate, error) {
	key := store.Key{Group: d.queues, Name: catalog.TimedName(d.queuePeriod(), string(d.id))}
	basis := xxh3.HashSeed(d.stored, math.Float64bits(d.maxKM))
	queued, err := d.readQueue(key, basis)
	if err != nil {
		return nil, err
	}
	if cards, err := d.fromQueue(queued, limit); err != nil || len(cards) == limit {
		return cards, err
	}
	found, err := (&search{deck: d.deck, viewer: d.viewer, ctx: d.ctx, history: d.history}).run(limit, max(poolCards, 2*limit))
	if err != nil || len(found) <= limit {
		return found, err
	}
	payload := binary.LittleEndian.AppendUint64(nil, basis)
	for _, c := range found { // those dealt now are there too, so that one that is unmarked comes straight back
		payload = binary.AppendUvarint(payload, bits.RotateLeft64(c.ordinal, 2))
	}
	w.Add(store.Put, key, store.AppendFrame(nil, store.TagQueue, payload))
	return found[:limit], nil
}

// readQueue returns the unseen ordinals of a queue that was built on this basis.
func (d *dealing) readQueue(key store.Key, basis uint64) ([]uint64, error) {
	var queued []candidate
	err := d.Store.Read(d.ctx, d.Info.ShardOf(string(d.id)), []store.Key{key}, func(_ int, value []byte) error {
		payload, err := store.Payload(key, value, store.TagQueue)
		f := store.Fields{Rest: payload}
		for holds := f.Fixed() == basis; holds && len(f.Rest) > 0; {
			queued = append(queued, candidate{ordinal: bits.RotateLeft64(f.Number(), -2)})
		}
		return cmp.Or(err, f.Err(key))
	})
	if err == nil {
		queued, err = unseen(d.history, queued)
	}
	return ordinalsOf(queued), err
}

// fromQueue returns the first that are still there and in range, or fewer than limit if there are not enough.
func (d *dealing) fromQueue(queued []uint64, limit int) (cards []candidate, err error) {
	for needed := limit; needed > 0 && needed <= len(queued) && err == nil; needed = limit - len(cards) {
		err = d.readProfiles(d.ctx, queued[:needed], func(i int, p profile, _ []byte) {
			if c, ok := d.consider(queued[i], p); ok {
				cards = append(cards, c)
			}
		})
		queued = queued[needed:]
	}
	rank(cards)
	return cards, err
}
