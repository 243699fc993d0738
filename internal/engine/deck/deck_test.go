package deck_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/client"
	"github.com/uniques-dev/uniques/internal/engine/enginetest"
	"github.com/uniques-dev/uniques/internal/store"
	"github.com/uniques-dev/uniques/internal/store/storetest"
)

type deck struct{ *enginetest.World }

func newDeck(w *enginetest.World) deck {
	enginetest.Persist(func() (api.SeenFilter, error) { return w.PutSeenFilter(w.Ctx, "f", api.SeenSettings{}) })
	enginetest.Persist(func() (api.Deck, error) { return w.PutDeck(w.Ctx, "d", api.DeckSettings{Seen: "f"}) })
	return deck{w}
}

func at(id string, lat, lon float64, tags ...string) api.Profile {
	return api.Profile{ID: id, Lat: lat, Lon: lon, Tags: tags}
}

func (d deck) add(profiles ...client.Profile) {
	reply := enginetest.Persist(func() (api.EventsReply, error) { return d.SendProfiles(d.Ctx, "d", "", profiles...) })
	enginetest.Is(d.World, reply.Errors, "[]")
}

func (d deck) next(subject string, limit int, maxKM float64) []api.Card {
	key := fmt.Sprint(rand.Uint64())
	return enginetest.Persist(func() ([]api.Card, error) {
		return d.Next(d.Ctx, "d", key, api.NextQuery{Subject: subject, Limit: &limit, MaxKM: &maxKM})
	})
}

func TestCases(t *testing.T) {
	enginetest.OnEach(t, func(w *enginetest.World) {
		d := newDeck(w)
		d.add(at("west", 51.5, -0.0007), at("east", 51.5, 0.0007), at("asia", 0, 179.99955), at("america", 0, -179.99955), at("n1", 89.99955, 10), at("n2", 89.99955, -170))
		for subject, other := range map[string]string{"west": "east", "east": "west", "asia": "america", "america": "asia", "n1": "n2", "n2": "n1"} {
			enginetest.Is(w, d.next(subject, 9, 0.2), "[{"+other+" 0 0.1}]")
			enginetest.Is(w, d.next(subject, 9, 50), "[]")
		}
		d.add(at("late", 51.5, 0))
		enginetest.Is(w, d.next("west", 9, 50), "[{late 0 0}]")
		enginetest.Must(w.Unmark(w.Ctx, "f", "", "west", "east"))
		enginetest.Is(w, d.next("west", 9, 50), "[{east 0 0.1}]")

		// A hundredth of a degree north is 1.1 km.
		d.add(at("me", 10, 10, "a", "b", "c"), at("near", 10.01, 10), at("alike", 10.03, 10, "b", "a", "a", "x"), at("some", 10.02, 10, "c"),
			at("some2", 10.025, 10, "a"), at("far-twin", 10.2, 10, "a", "b", "c"), at("far", 10.19, 10), at("beyond", 10.5, 10, "a"))
		enginetest.Is(w, d.next("me", 1, 50), "[{alike 2 3.3}]")
		w.OK(w.DeleteProfile(w.Ctx, "d", "some"))
		d.add(at("some2", 11, 10, "a"), at("alike", 10, 10, "a"))
		enginetest.Is(w, d.next("me", 1, 50), "[{near 0 1.1}]")
		enginetest.Is(w, d.next("me", 9, 50), "[{far-twin 3 22.2} {far 0 21.1}]")
		d.add(at("me", 10.7, 10))
		enginetest.Is(w, d.next("me", 9, 100), "[{beyond 0 22.2} {some2 0 33.4}]")
		enginetest.Is(w, enginetest.Must(w.Profile(w.Ctx, "d", "alike")), "{alike 10 10 [a]}")
	})
}

func TestRefusals(t *testing.T) {
	w := enginetest.New(t, storetest.NewMemory(2))
	d := newDeck(w)
	d.add(at("u", 0, 0))
	for body, words := range map[string]string{
		`{"id":"a","lat":90.01,"lon":0}`: "lat: 90.01 is off the globe", `{"id":"a","lat":0,"lon":-181}`: "lon: -181", `{"id":"a","lon":0}`: "lat: it is missing",
		`{"lat":0,"lon":0}`: "id:", `{"id":"a","lat":1e999,"lon":0}`: "off the globe", `{"id":"a","lat":"NaN","lon":0}`: "not a profile", `[{"id":1`: "array",
		"{\"id\":\"\xff\",\"lat\":0,\"lon\":0}": "UTF-8", `{"id":"a","lat":0,"lon":0,"tags":"x"}`: "not a profile",
	} {
		w.Refuses(422, words, enginetest.Err(w.SendProfilesJSON(w.Ctx, "d", "", []byte(body))))
	}
	mixed := []byte("\ufeff{\"id\":9007199254740993,\"lat\":\"0\",\"lon\":0}\r\n\r\nnonsense\n")
	enginetest.Is(w, enginetest.Must(w.SendProfilesJSON(w.Ctx, "d", "", mixed)).Errors[0].Line, "3")
	enginetest.Is(w, d.next("u", 9, 1), "[{9007199254740993 0 0}]")
	w.Refuses(422, "limit: 1001", enginetest.Err(w.Next(w.Ctx, "d", "", api.NextQuery{Subject: "u", Limit: new(1001)})))
	w.Refuses(422, "max_km", enginetest.Err(w.Next(w.Ctx, "d", "", api.NextQuery{Subject: "u", MaxKM: new(0.0)})))
	w.Refuses(404, "no profile", enginetest.Err(w.Next(w.Ctx, "d", "", api.NextQuery{Subject: "nobody"})))
	w.Refuses(404, "no profile", w.DeleteProfile(w.Ctx, "d", "nobody"))
	w.Refuses(422, "no seen filter", enginetest.Err(w.PutDeck(w.Ctx, "e", api.DeckSettings{Seen: "g"})))
	w.Refuses(409, `in use by the deck "d"`, w.DeleteSeenFilter(w.Ctx, "f"))
	w.OK(w.DeleteDeck(w.Ctx, "d"))
	w.OK(w.DeleteSeenFilter(w.Ctx, "f"))
	if w.Wait(3 * 24 * time.Hour); w.Bytes() > 300 {
		t.Error(w.Bytes(), "bytes are left")
	}
}

// chordKM goes by the straight line through the earth, and so shares nothing with the haversine.
func chordKM(a, b api.Profile) float64 {
	place := func(p api.Profile) [3]float64 {
		lat, lon := p.Lat*math.Pi/180, p.Lon*math.Pi/180
		return [3]float64{math.Cos(lat) * math.Cos(lon), math.Cos(lat) * math.Sin(lon), math.Sin(lat)}
	}
	p, q := place(a), place(b)
	return 2 * 6371.0088 * math.Asin(min(math.Hypot(math.Hypot(p[0]-q[0], p[1]-q[1]), p[2]-q[2])/2, 1))
}

func TestDrainingEqualsBruteForce(t *testing.T) {
	enginetest.OnEachAndFaulty(t, func(w *enginetest.World) {
		d, random := newDeck(w), rand.New(rand.NewPCG(2, 2))
		var all []api.Profile
		for _, centre := range [][2]float64{{0, 0}, {52.5, 13.4}, {-17, 180}, {90, 0}, {-89.8, 100}} {
			for range 400 {
				spread := []float64{0, 0.01, 0.3, 3}[random.IntN(4)]
				lat := min(max(centre[0]+spread*random.NormFloat64(), -90), 90)
				lon := math.Remainder(centre[1]+spread*random.NormFloat64()/max(math.Cos(lat*math.Pi/180), 0.002), 360)
				all = append(all, at(enginetest.ID(len(all)), lat, lon, fmt.Sprint(random.IntN(3))))
			}
		}
		d.add(all...)
		for round := range 15 {
			subject, maxKM := all[round%5*400+round], []float64{0.7, 30, 400, 30_000}[round%4]
			var want, got []string
			for _, p := range all {
				if p.ID != subject.ID && chordKM(subject, p) <= maxKM {
					want = append(want, p.ID)
				}
			}
			var mu sync.Mutex
			var tabs sync.WaitGroup
			for tab := range 2 {
				tabs.Go(func() {
					for limit, more := 37+100*tab, true; more; {
						cards := d.next(subject.ID, limit, maxKM)
						mu.Lock()
						for _, card := range cards {
							got = append(got, card.ID)
						}
						mu.Unlock()
						more = len(cards) == limit
					}
				})
			}
			tabs.Wait()
			if slices.Sort(got); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
				w.Fatalf("%v within %v km: %d cards, want %d", subject, maxKM, len(got), len(want))
			}
		}
	})
}

type countingStore struct {
	store.Store
	listed int
}

func (c *countingStore) List(ctx context.Context, shard int, r store.Range, visit func(name, value []byte) error) error {
	return c.Store.List(ctx, shard, r, func(name, value []byte) error { c.listed++; return visit(name, value) })
}

func TestACrowdIsNotReadWhole(t *testing.T) {
	s := &countingStore{Store: storetest.NewMemory(1)}
	d := newDeck(enginetest.New(t, s))
	crowd := []api.Profile{at("in", 48.85, 2.35), at("beside", 48.86, 2.35)}
	for n := range 20_000 {
		crowd = append(crowd, at(fmt.Sprint(n), 48.85, 2.35))
	}
	d.add(crowd...)
	for _, c := range []struct {
		subject string
		maxKM   float64
		cards   int
	}{{"in", 50, 20}, {"beside", 1.1, 0}, {"beside", 50, 20}} {
		s.listed = 0
		if cards := d.next(c.subject, 20, c.maxKM); len(cards) != c.cards || s.listed > 1500 {
			t.Errorf("%v: %d cards from %d profiles", c, len(cards), s.listed)
		}
	}
}
