package main

import (
	"context"
	"fmt"
	"strconv"

	"github.com/uniques-dev/uniques/client"
)

// Profiles live in towns that are each within range of itself, and of no other. Profile n is in town n % towns.
const towns, townProfiles = 3, 100

type deckLoad struct {
	caller
	marks marks
}

func (l *deckLoad) start(ctx context.Context) error {
	if err := l.putFilter(ctx); err != nil {
		return err
	}
	if _, err := ask(ctx, l.target, func() (client.Deck, error) { return l.PutDeck(ctx, l.name, client.DeckSettings{Seen: l.name}) }); err != nil {
		return err
	}
	return l.move(ctx, 0, towns*townProfiles)
}

// move gives some profiles a new place in their town, and new tags.
func (l *deckLoad) move(ctx context.Context, first, count int) error {
	profiles, key := make([]client.Profile, count), l.newKey()
	for i := range profiles {
		n := first + i
		profiles[i] = client.Profile{
			ID: strconv.Itoa(n), Lat: float64(10*(n%towns)) + l.random.Float64()/5, Lon: l.random.Float64() / 5,
			Tags: []string{fmt.Sprint("a", l.random.IntN(3)), fmt.Sprint("b", l.random.IntN(3))},
		}
	}
	_, err := ask(ctx, l.target, func() (client.EventsReply, error) { return l.SendProfiles(ctx, l.name, key, profiles...) })
	return err
}

func (l *deckLoad) step(ctx context.Context) error {
	const limit = 7
	n, key := l.random.IntN(60), l.newKey()
	subject, unseen := strconv.Itoa(n), map[string]bool{}
	for other := n % towns; other < towns*townProfiles; other += towns {
		if id := strconv.Itoa(other); other != n && !l.marks.has(subject, id, l.today()) {
			unseen[id] = true
		}
	}
	cards, err := ask(ctx, l.target, func() ([]client.Card, error) {
		return l.Next(ctx, l.name, key, client.NextQuery{Subject: subject, Limit: new(limit)})
	})
	if err == nil && len(cards) != min(limit, len(unseen)) {
		return fmt.Errorf("deck: %s got %d cards, with %d unseen in range", subject, len(cards), len(unseen))
	}
	for _, card := range cards {
		if !unseen[card.ID] {
			return fmt.Errorf("deck: %s got %s, who is seen or out of range", subject, card.ID)
		}
		delete(unseen, card.ID)
		l.marks.set(subject, card.ID, l.today())
	}
	if err == nil && l.random.IntN(10) == 0 {
		err = l.move(ctx, l.random.IntN(towns*townProfiles-5), 5)
	}
	return err
}

// check has nothing to add, since each step checks its cards.
func (*deckLoad) check(context.Context) error { return nil }
