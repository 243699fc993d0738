package main

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/uniques-dev/uniques/client"
)

// caller is what every load has.
type caller struct {
	*target
	name   string
	random *rand.Rand
}

// newLoads has two senders for each stream and each seen filter, so that their writes meet.
func newLoads(t *target, seed uint64) (loads []load) {
	next := func(name string) caller { return caller{t, name, rand.New(rand.NewPCG(seed, uint64(len(loads))))} }
	for _, mode := range []string{client.ModeApprox, client.ModeExact} {
		model := &streamModel{days: map[string]map[string]*cell{}}
		for range 2 {
			loads = append(loads, &streamLoad{next(mode), model})
		}
	}
	for _, subjects := range []string{"a", "b"} {
		loads = append(loads, &seenLoad{caller: next("feed"), prefix: subjects, marks: marks{}})
	}
	loads = append(loads, &deckLoad{caller: next("people"), marks: marks{}})
	loads = append(loads, &campaignLoad{caller: next("sms")})
	return append(loads, &capsLoad{next("push"), map[string][]time.Time{}})
}

func (c caller) newKey() string { return fmt.Sprintf("%x", c.random.Uint64()) }

// someID is one of so many, in each form that is stored in its own way.
func (c caller) someID(population int) string {
	n := c.random.IntN(population)
	return fmt.Sprintf([]string{"%d", "+1202%07d", "user-%d", "%08x-0000-4000-8000-000000000000"}[n%4], n*100)
}

func (c caller) someIDs(count, population int) []string {
	ids := make([]string, count)
	for i := range ids {
		ids[i] = c.someID(population)
	}
	return ids
}
