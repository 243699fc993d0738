package campaign_test

import (
	"fmt"
	"maps"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/uniques-dev/uniques/internal/engine/enginetest"
)

func TestAgainstMaps(t *testing.T) {
	enginetest.OnEachAndFaulty(t, func(w *enginetest.World) {
		type claim struct {
			campaign, name string
			ids            map[string]bool // not released
		}
		t, random, today := newTeam(w, "3d", ""), rand.New(rand.NewPCG(4, 4)), 0
		some := func(n int) map[string]bool {
			ids := map[string]bool{}
			for range n {
				id := random.IntN(300)
				ids[[]string{enginetest.ID(id), fmt.Sprint(id * 50_000)}[id%2]] = true
			}
			return ids
		}
		audience, blocked := map[string]map[string]bool{}, map[string]bool{}
		claims, dayOf := []claim{}, map[string]int{}
		// reach returns the claimed, the blocked, the capped and the reachable.
		reach := func(campaign string) (parts [4][]string) {
			for id := range audience[campaign] {
				part := 3
				if blocked[id] {
					part = 1
				}
				for _, c := range claims {
					if c.ids[id] && c.campaign == campaign {
						part = 0
					} else if c.ids[id] && dayOf[c.name] >= today-3 {
						part = min(part, 2)
					}
				}
				parts[part] = append(parts[part], id)
			}
			return parts
		}
		for step := range 400 {
			campaign := fmt.Sprint("c", random.IntN(2+step/100))
			switch luck := random.IntN(100); {
			case audience[campaign] == nil || luck < 3:
				audience[campaign] = some(150)
				t.campaign(campaign, slices.Collect(maps.Keys(audience[campaign]))...)
			case luck < 60:
				limit, reachable := 1+random.IntN(30), reach(campaign)[3]
				reply, c := t.claim(campaign, limit), claim{campaign: campaign, ids: map[string]bool{}}
				for _, id := range reply.IDs {
					if slices.Contains(reachable, id) {
						c.ids[id] = true
					}
				}
				if len(c.ids) != len(reply.IDs) || len(c.ids) != min(limit, len(reachable)) || reply.Done != (len(reachable) <= limit) {
					w.Fatalf("step %d: %v of %v", step, reply, reachable)
				}
				if c.name = reply.Claim; c.name != "" {
					claims, dayOf[c.name] = append(claims, c), today
				}
			case luck < 75 && len(claims) > 0:
				c, leaving := claims[random.IntN(len(claims))], some(200)
				before := len(c.ids)
				maps.DeleteFunc(c.ids, func(id string, _ bool) bool { return leaving[id] })
				released := t.release(c.campaign, c.name, slices.Collect(maps.Keys(leaving))...)
				enginetest.Is(w, released, fmt.Sprint(before-len(c.ids)))
			case luck < 80:
				more := some(10)
				maps.Copy(blocked, more)
				t.block(slices.Collect(maps.Keys(more))...)
			case luck < 83:
				blocked = some(10)
				t.putList("blocked", nil, slices.Collect(maps.Keys(blocked))...)
			case luck < 90:
				today++
				w.Wait(24 * time.Hour)
				_ = w.Engine.Tidy(w.Ctx) // a faulty store may refuse it
			default:
				p := reach(campaign)
				t.reaches(campaign, fmt.Sprint(len(audience[campaign]), len(p[0]), len(p[1]), len(p[2]), len(p[3])))
			}
		}
	})
}

// Two campaigns share a channel and all of twelve ids. Which of the reachable ones a claim takes is its own choice.
func TestLinearizable(t *testing.T) {
	const ids, everyone = 12, 1<<12 - 1
	type call struct {
		release string
		limit   int
		mask    int
	}
	type answer struct {
		claim    string
		mask     int
		done     bool
		released int
	}
	model := porcupine.Model{
		Init: func() any { return [ids]string{} }, // the claim that holds each id
		Step: func(state, input, output any) (bool, any) {
			holders, c, a, free, released := state.([ids]string), input.(call), output.(answer), everyone, 0
			for id, holder := range holders {
				if holder != "" {
					free &^= 1 << id
				}
				if c.release != "" && holder == c.release && c.mask>>id&1 == 1 {
					holders[id], released = "", released+1
				} else if a.mask>>id&1 == 1 {
					holders[id] = a.claim
				}
			}
			left := bits.OnesCount(uint(free))
			return a.released == released && (c.release != "" || a.mask&^free == 0 && bits.OnesCount(uint(a.mask)) == min(c.limit, left) && a.done == (left <= c.limit)), holders
		},
	}
	names := func(mask int) []string {
		all := []string{}
		for id := range ids {
			if mask>>id&1 == 1 {
				all = append(all, fmt.Sprint(id<<19))
			}
		}
		return all
	}
	enginetest.OnEachAndFaulty(t, func(w *enginetest.World) {
		first := newTeam(w, "30d", "")
		first.campaign("c0", names(everyone)...)
		first.campaign("c1", names(everyone)...)
		var history [6][]porcupine.Operation
		var senders sync.WaitGroup
		start := time.Now()
		for sender := range history {
			senders.Go(func() {
				t, random, campaign := team{w.Another()}, rand.New(rand.NewPCG(2, uint64(sender))), fmt.Sprint("c", sender%2)
				do := func(c call) (a answer) {
					began := time.Since(start)
					if c.release != "" {
						a.released = int(t.release(campaign, c.release, names(c.mask)...))
					} else {
						reply := t.claim(campaign, c.limit)
						for _, id := range reply.IDs {
							a.mask |= 1 << (enginetest.Must(strconv.Atoi(id)) >> 19)
						}
						a.claim, a.done = reply.Claim, reply.Done
					}
					history[sender] = append(history[sender], porcupine.Operation{ClientId: sender, Input: c, Output: a, Call: int64(began), Return: int64(time.Since(start))})
					return a
				}
				for range 20 {
					if a := do(call{limit: 1 + random.IntN(5)}); a.claim != "" {
						do(call{release: a.claim, mask: random.IntN(everyone)})
						do(call{release: a.claim, mask: everyone})
					}
				}
			})
		}
		if senders.Wait(); !porcupine.CheckOperations(model, slices.Concat(history[:]...)) {
			w.Error("no order of the calls gives these replies")
		}
	})
}
