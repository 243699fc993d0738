package campaign_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/uniques-dev/uniques/api"
	"github.com/uniques-dev/uniques/internal/engine/enginetest"
)

func (t team) setCaps(tz string, caps ...api.Cap) api.Channel {
	return enginetest.Persist(func() (api.Channel, error) {
		return t.PutChannel(t.Ctx, "sms", api.ChannelSettings{Caps: caps, TZ: tz, Blocklists: []string{"blocked"}})
	})
}

func (t team) allow(ids ...string) []api.Verdict {
	key := fmt.Sprint(rand.Uint64())
	return enginetest.Persist(func() (api.AllowReply, error) { return t.Allow(t.Ctx, "sms", key, api.AllowQuery{IDs: ids}) }).Results
}

func words(verdicts ...api.Verdict) string {
	var all []string
	for _, v := range verdicts {
		switch {
		case v.Allowed:
			all = append(all, "ok")
		case v.RetryAt == nil:
			all = append(all, *v.Reason)
		default:
			all = append(all, *v.Reason+" until "+v.RetryAt.Format("01-02 15:04:05"))
		}
	}
	return strings.Join(all, ", ")
}

func TestAllowAndWhy(t *testing.T) {
	enginetest.OnEach(t, func(w *enginetest.World) {
		const ann, bob, eve = "+12025550143", "+12025550144", "+12025550145"
		t := newTeam(w, "30d", "", "phone:US")
		channel := t.setCaps("", api.Cap{Count: 1, Per: "60s"}, api.Cap{Count: 2, Per: "day"})
		enginetest.Is(w, channel.OncePer+channel.Rules, "at most 1 in any 60 seconds, 2 a calendar day")
		enginetest.Is(w, t.setCaps("").Rules, channel.Rules) // left out, they stay
		t.block(eve)
		t.campaign("spring", ann, bob, eve)
		enginetest.Is(w, words(t.allow("(202) 555-0143", ann, eve, "nobody")...), "ok, capped until 07-15 12:01:00, blocked, invalid")
		why := func(id string) string {
			why := enginetest.Must(w.CampaignWhy(w.Ctx, "spring", id))
			return why.State + " " + why.Claim + why.List + why.Rule
		}
		enginetest.Is(w, []string{why(ann), why(bob), why(eve), why("+12025550199"), why("x")}, "[capped 1 in any 60 seconds reachable  blocked blocked outside  outside ]")
		w.Wait(time.Minute)
		claim := t.claims("spring", 9, "["+ann+" "+bob+"] true")
		enginetest.Is(w, why(bob), "claimed "+claim.Claim)
		sends := enginetest.Must(w.ChannelWhy(w.Ctx, "sms", "202.555.0143"))
		enginetest.Is(w, fmt.Sprintln(words(sends.Verdict), sends.Rule, sends.Sends[0].Source, *sends.Sends[1].Campaign, len(sends.Sends)), "capped until 07-16 00:00:00 2 a calendar day allow spring 2\n")

		t.release("spring", claim.Claim, ann)
		for _, mark := range []bool{false, false, true, true} { // asking marks nothing, and nor does a repeat
			enginetest.Is(w, words(enginetest.Must(w.Allow(w.Ctx, "sms", "k", api.AllowQuery{IDs: []string{ann}, Mark: &mark})).Results...), "ok")
		}
		w.Wait(3 * 24 * time.Hour)
		w.OK(w.Engine.Tidy(w.Ctx))
		enginetest.Is(w, len(enginetest.Must(w.ChannelWhy(w.Ctx, "sms", ann)).Sends), "0") // their space is given back

		for _, wrong := range []api.Cap{{Count: 0, Per: "day"}, {Count: 1, Per: "soon"}, {Count: 1, Per: "0s"}, {Count: 1, Per: "367d"}} {
			w.Refuses(422, fmt.Sprint(wrong.Count, "/", wrong.Per), enginetest.Err(w.PutChannel(w.Ctx, "x", api.ChannelSettings{Caps: []api.Cap{wrong}})))
		}
	})
}

// holdsBack is the rules as the manual words them, over a plain list of an id's sends.
func holdsBack(caps []api.Cap, sent []time.Time, now time.Time) bool {
	return slices.ContainsFunc(caps, func(c api.Cap) bool {
		label := func(t time.Time) string {
			year, week := t.ISOWeek()
			return map[string]string{"day": t.Format(time.DateOnly), "week": fmt.Sprintf("%d %02d", year, week), "month": t.Format("2006-01")}[c.Per]
		}
		length, notRolling := time.ParseDuration(c.Per)
		count := 0
		for _, t := range sent {
			if notRolling == nil && now.Sub(t) < length || notRolling != nil && label(t.In(now.Location())) >= label(now) {
				count++
			}
		}
		return count >= c.Count
	})
}

func TestCapsAgainstAModel(t *testing.T) {
	zone := enginetest.Must(time.LoadLocation("Europe/Berlin"))
	seed := uint64(0)
	check := func(w *enginetest.World) {
		seed++
		random := rand.New(rand.NewPCG(seed, 1))
		w.Operations = w.Engine
		w.SetClock([]string{"2026-10-22T20:00:00Z", "2026-03-26T20:00:00Z"}[seed%2]) // before a change of the clocks, and a month's end
		team, ids := newTeam(w, "30d", zone.String()), []string{"1", "2", "70000", "+12025550143", "ann"}
		sent := map[string][]time.Time{}
		var caps []api.Cap
		for step := range 150 {
			if step%50 == 0 {
				caps = []api.Cap{{Count: 40, Per: "2000h"}} // so that every send is kept
				for range 1 + random.IntN(3) {
					caps = append(caps, api.Cap{Count: 1 + random.IntN(6), Per: []string{"90s", "10m", "24h", "168h", "day", "week", "month"}[random.IntN(7)]})
				}
				team.setCaps(zone.String(), caps...)
			}
			w.Wait([]time.Duration{0, 45 * time.Second, 5 * time.Minute, 4 * time.Hour, 24 * time.Hour}[random.IntN(5)])
			now, id := w.Now().In(zone), ids[random.IntN(len(ids))]
			switch random.IntN(6) {
			case 0:
				name := fmt.Sprint("c", step)
				team.campaign(name, ids...)
				claim := team.claim(name, 9)
				want := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return holdsBack(caps, sent[id], now) })
				enginetest.Is(w, claim.IDs, fmt.Sprint(want))
				for _, claimed := range claim.IDs {
					if claimed == id {
						team.release(name, claim.Claim, id)
					} else {
						sent[claimed] = append(sent[claimed], now)
					}
				}
			case 1:
				at := now.Add(-time.Duration(1+step) * time.Second)
				for range 2 { // a repeat adds nothing
					enginetest.Must(w.AddSends(w.Ctx, "sms", "", "", enginetest.Lines("id,time", id+","+at.Format(time.RFC3339)), api.Upload{ID: "id"}))
				}
				sent[id] = append(sent[id], at)
			case 2:
				end := time.Date(now.Year(), now.Month(), now.Day(), 0, 0, 0, 0, zone).Add(-time.Millisecond)
				enginetest.Must(w.AddSends(w.Ctx, "sms", "", end.Format(time.DateOnly), enginetest.Lines(id), api.Upload{NoHeader: true}))
				if !slices.ContainsFunc(sent[id], end.Equal) {
					sent[id] = append(sent[id], end)
				}
			default:
				verdict := team.allow(id)[0]
				if verdict.Allowed == holdsBack(caps, sent[id], now) {
					w.Fatalf("seed %d, step %d: %s at %s under %v after %v", seed, step, words(verdict), now, caps, sent[id])
				}
				if verdict.Allowed {
					sent[id] = append(sent[id], now)
				} else if at := verdict.RetryAt.In(zone); holdsBack(caps, sent[id], at) || !holdsBack(caps, sent[id], at.Add(-time.Second)) {
					w.Fatalf("seed %d, step %d: %s is not the first free second under %v after %v", seed, step, at, caps, sent[id])
				}
			}
			w.OK(w.Engine.Tidy(w.Ctx))
		}
	}
	for range 2 {
		enginetest.OnEach(t, check)
	}
}

// The clock stands still, so each id must get exactly its cap, however the callers and their failures interleave.
func TestAllowAndClaimsShareTheCaps(t *testing.T) {
	enginetest.OnEachAndFaulty(t, func(w *enginetest.World) {
		first := newTeam(w, "30d", "")
		first.setCaps("", api.Cap{Count: 5, Per: "1h"})
		var ids []string
		for n := range 12 {
			ids = append(ids, enginetest.ID(n))
		}
		servers, got := []team{first, {w.Another()}}, map[string]int{}
		for caller := range 8 {
			first.campaign(fmt.Sprint("c", caller), ids...)
		}
		var callers sync.WaitGroup
		var counting sync.Mutex
		for caller := range 16 {
			callers.Go(func() {
				t := servers[caller%2]
				for some := range slices.Chunk(ids, 3) {
					var sent []string
					if caller < 8 {
						sent = t.claim(fmt.Sprint("c", caller), 3).IDs
					} else {
						sent = allowed(t.allow(some...))
					}
					counting.Lock()
					for _, id := range sent {
						got[id]++
					}
					counting.Unlock()
				}
			})
		}
		callers.Wait()
		enginetest.Is(w, slices.Collect(maps.Values(got)), fmt.Sprint(slices.Repeat([]int{5}, len(ids))))
	})
}

// The clock stands still, so the only rule is a count for each id. Each claimer has a campaign of its own.
func TestAllowAndClaimsAreLinearizable(t *testing.T) {
	const ids, most, claimers = 6, 9, 8
	type call struct {
		kind     string
		caller   int
		ids      []int
		accepted []int // allowed, claimed or released
	}
	type state struct {
		sends   [ids]int
		claimed [claimers][ids]bool
	}
	model := porcupine.Model{
		Init: func() any { return state{} },
		Step: func(before, input, _ any) (bool, any) {
			s, c := before.(state), input.(call)
			var want []int
			for _, id := range c.ids {
				switch {
				case c.kind == "release":
					s.sends[id], s.claimed[c.caller][id] = s.sends[id]-1, false
				case s.sends[id] >= most, c.kind == "claim" && s.claimed[c.caller][id]:
					continue
				case c.kind == "claim":
					s.sends[id], s.claimed[c.caller][id] = s.sends[id]+1, true
				default:
					s.sends[id]++
				}
				want = append(want, id)
			}
			return slices.Equal(want, c.accepted), s
		},
	}
	everyone, names := []int{0, 1, 2, 3, 4, 5}, []string{"1", "2", "7000000", "+12025550143", "ann", "bob"}
	numbers := func(some []string) (all []int) {
		for _, name := range some {
			all = append(all, slices.Index(names, name))
		}
		return slices.Sorted(slices.Values(all))
	}
	enginetest.OnEachAndFaulty(t, func(w *enginetest.World) {
		first := newTeam(w, "30d", "")
		first.setCaps("", api.Cap{Count: most, Per: "1h"})
		for caller := range claimers {
			first.campaign(fmt.Sprint("c", caller), names...)
		}
		servers, start := []team{first, {w.Another()}}, time.Now()
		var history [16][]porcupine.Operation
		var callers sync.WaitGroup
		for caller := range history {
			callers.Go(func() {
				t, random, campaign := servers[caller%2], rand.New(rand.NewPCG(3, uint64(caller))), fmt.Sprint("c", caller)
				record := func(kind string, ids []int, do func() []string) {
					began, c := time.Since(start), call{kind: kind, caller: caller, ids: ids}
					c.accepted = numbers(do())
					history[caller] = append(history[caller], porcupine.Operation{Input: c, Call: int64(began), Return: int64(time.Since(start))})
				}
				for range 3 {
					var claim api.ClaimReply
					if caller < claimers {
						record("claim", everyone, func() []string { claim = t.claim(campaign, ids); return claim.IDs })
					} else {
						from := random.IntN(ids - 1)
						record("allow", everyone[from:from+2], func() []string { return allowed(t.allow(names[from : from+2]...)) })
					}
					if unsent := claim.IDs[:len(claim.IDs)/2]; len(unsent) > 0 {
						record("release", numbers(unsent), func() []string { return unsent[:t.release(campaign, claim.Claim, unsent...)] })
					}
				}
			})
		}
		if callers.Wait(); !porcupine.CheckOperations(model, slices.Concat(history[:]...)) {
			w.Errorf("no order of the calls gives these replies: %v", history)
		}
	})
}

func allowed(verdicts []api.Verdict) (ids []string) {
	for _, verdict := range verdicts {
		if verdict.Allowed {
			ids = append(ids, verdict.ID)
		}
	}
	return ids
}
