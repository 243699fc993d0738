package demo

import (
	"context"
	"math/rand/v2"
	"strconv"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/ops"
)

const (
	seenFilter = "swiped"
	deck       = "nearby"
	profiles   = 2000
)

// fillDeck scatters the profiles p1, p2 and so on around the middle of Berlin.
func fillDeck(ctx context.Context, c ops.Operations) error {
	if _, err := c.PutSeenFilter(ctx, seenFilter, api.SeenSettings{Keep: "30d"}); err != nil {
		return err
	}
	if _, err := c.PutDeck(ctx, deck, api.DeckSettings{Seen: seenFilter}); err != nil {
		return err
	}
	tags := []string{"hiking", "film", "cooking", "jazz", "chess", "running", "travel", "books", "dogs", "cycling", "art", "games"}
	random := rand.New(rand.NewPCG(seed, 0))
	all := make([]api.Profile, profiles)
	for i := range all {
		all[i] = api.Profile{ID: "p" + strconv.Itoa(i+1), Lat: 52.52 + 0.08*random.NormFloat64(), Lon: 13.40 + 0.13*random.NormFloat64()}
		for _, tag := range random.Perm(len(tags))[:2+random.IntN(3)] {
			all[i].Tags = append(all[i].Tags, tags[tag])
		}
	}
	_, err := c.SendProfiles(ctx, deck, "", all...)
	return err
}
