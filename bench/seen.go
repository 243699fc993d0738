//go:build unix

package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/uniques-dev/uniques/client"
)

var seenWorkloads = []workload{
	{name: "seen/unseen", run: func(b *bench) error { return b.pair(client.StreamSettings{}, synced, b.unseen) }},
	{name: "seen/large", run: (*bench).largeSubjects},
	{name: "seen/next", run: (*bench).nextCards},
}

// The script asks for a few candidates at a time and answers in one line, which is the least work for Redis.
const unseenScript = `local out, from = {}, 1
while #out < 20 and from <= #ARGV do
  local seen = redis.call('SMISMEMBER', KEYS[1], unpack(ARGV, from, math.min(from + 2 * (20 - #out) + 3, #ARGV)))
  for i = 1, #seen do
    if seen[i] == 0 and #out < 20 then out[#out + 1] = ARGV[from + i - 1] end
  end
  from = from + #seen
end
if #out > 0 then redis.call('SADD', KEYS[1], unpack(out)) end
return {ok = table.concat(out, ',')}`

// swipers are subjects who have each seen some of 500,000 cards.
type swipers struct {
	prefix string
	seen   [][]uint32
	random *rand.Rand
}

const allCards = 500_000

func newSwipers(prefix string, subjects, seenEach int) *swipers {
	s := &swipers{prefix: prefix, random: rand.New(rand.NewPCG(1, 1))}
	cards := s.random.Perm(allCards)
	for range subjects {
		seen := make([]uint32, seenEach)
		for i := range seen {
			j := i + s.random.IntN(allCards-i)
			cards[i], cards[j] = cards[j], cards[i]
			seen[i] = uint32(cards[i])
		}
		s.seen = append(s.seen, seen)
	}
	return s
}

// marks gives each subject's cards, in parts that one call takes.
func (s *swipers) marks(build func(subject string, items []string) message) func(emit func(message)) {
	return func(emit func(message)) {
		for n, seen := range s.seen {
			// The last few come apart, so that subjects are at every stage between two rewrites of their items.
			latest := len(seen) - 1 - n*7%220
			for _, part := range append(slices.Collect(slices.Chunk(seen[:latest], 10_000)), seen[latest:]) {
				items := make([]string, len(part))
				for i, card := range part {
					items[i] = decimal(uint64(card))
				}
				emit(build(fmt.Sprint(s.prefix, n), items))
			}
		}
	}
}

// ask returns a subject and 200 different candidates, of which they have seen about half.
func (s *swipers) ask() (subject string, items []string) {
	n, taken := s.random.IntN(len(s.seen)), map[uint32]bool{}
	for len(items) < 200 {
		card := s.random.Uint32N(allCards)
		if s.random.IntN(2) == 0 {
			card = s.seen[n][s.random.IntN(len(s.seen[n]))]
		}
		if !taken[card] {
			taken[card], items = true, append(items, decimal(uint64(card)))
		}
	}
	return fmt.Sprint(s.prefix, n), items
}

func (s *swipers) calls(n int) (messages []message) {
	for range n {
		messages = append(messages, unseenMessage(s.ask()))
	}
	return messages
}

func markMessage(subject string, items []string) message {
	return httpMessage("POST", "/v1/seen/f/mark", fmt.Appendf(nil, `{"subject":%q,"items":["%s"]}`, subject, strings.Join(items, `","`)))
}

func unseenMessage(subject string, items []string) message {
	return httpMessage("POST", "/v1/seen/f/unseen", fmt.Appendf(nil, `{"subject":%q,"items":["%s"],"limit":20}`, subject, strings.Join(items, `","`)))
}

func (s *ourServer) loadFilter(populations ...*swipers) error {
	_, err := s.PutSeenFilter(background, "f", client.SeenSettings{Keep: "90d"})
	for _, population := range populations {
		err = errors.Join(err, s.load(population.marks(markMessage)))
	}
	settle()
	return err
}

func (b *bench) unseen(ours *ourServer, peer *redisServer) error {
	s := newSwipers("u", b.scaled(10_000), 5000)
	if err := ours.loadFilter(s); err != nil {
		return err
	}
	sha, err := peer.ScriptLoad(background, unseenScript).Result()
	err = errors.Join(err, peer.load(s.marks(func(subject string, items []string) (m message) {
		m.command(append([]string{"SADD", subject}, items...)...)
		return m
	})))
	subject, items := s.ask()
	got, ourErr := ours.Unseen(background, "f", "", client.UnseenQuery{Subject: subject, Items: items, Limit: new(20)})
	want, peerErr := peer.EvalSha(background, sha, []string{subject}, items).Text()
	if err := errors.Join(err, ourErr, peerErr); err != nil || strings.Join(got, ",") != want {
		return errors.Join(err, fmt.Errorf("ours is %v, and theirs %s", got, want))
	}
	calls := b.scaled(100_000)
	posts, scripts := make([]message, calls), make([]message, calls)
	for i := range calls {
		subject, items := s.ask()
		posts[i] = unseenMessage(subject, items)
		scripts[i].command(append([]string{"EVALSHA", sha, "1", subject}, items...)...)
	}
	times, err := inRounds(5, 32, batch{ours.process, posts}, batch{peer.process, scripts})
	count, countErr := ours.CountSeen(background, "f", subject)
	disk, stopErr := ours.stopAndMeasure()
	if err := errors.Join(err, countErr, stopErr, agree("a subject's items", count, peer.SCard(background, subject).Val())); err != nil {
		return err
	}
	compare("20 unseen of 200, for 10,000 subjects with 5,000 seen each", amount{calls, "calls"}, side{"uniques", total(times[0]), disk}, side{"Redis, Lua over Sets", total(times[1]), peer.usedMB()})
	return nil
}

func (b *bench) largeSubjects() error {
	large, small := newSwipers("large", b.scaled(200), 100_000), newSwipers("small", b.scaled(2000), 1000)
	ours, err := b.startOurs(client.StreamSettings{})
	if err != nil {
		return err
	}
	defer ours.remove()
	if err := ours.loadFilter(large, small); err != nil {
		return err
	}
	calls := b.scaled(10_000)
	alone, err := medians(calls/10+1, asker{ours.process, func(int) message { return unseenMessage(large.ask()) }}, asker{ours.process, func(int) message { return unseenMessage(small.ask()) }})
	if err != nil {
		return err
	}
	compare("unseen, one call at a time", once, side{"100,000 seen", alone[0], 0}, side{"1,000 seen", alone[1], 0})
	times, err := inRounds(5, 32, batch{ours.process, large.calls(calls)}, batch{ours.process, small.calls(calls)})
	if err == nil {
		compare("unseen, 32 connections", amount{calls, "calls"}, side{"100,000 seen", total(times[0]), 0}, side{"1,000 seen", total(times[1]), 0})
	}
	return err
}

// cityProfiles lie about ten centres, most of them within 10 km.
func cityProfiles(count int) func(emit func(message)) {
	cities := [][2]float64{{31.2, 121.5}, {39.9, 116.4}, {35.7, 139.7}, {51.5, -0.1}, {40.7, -74}, {-23.5, -46.6}, {19.1, 72.9}, {6.5, 3.4}, {52.5, 13.4}, {-33.9, 151.2}}
	return func(emit func(message)) {
		random := rand.New(rand.NewPCG(2, 2))
		var body []byte
		for n := range count {
			city := cities[n%len(cities)]
			lat, lon := city[0]+0.06*random.NormFloat64(), city[1]+0.06*random.NormFloat64()/math.Cos(city[0]*math.Pi/180)
			body = fmt.Appendf(body, `{"id":%d,"lat":%.6f,"lon":%.6f,"tags":["t%d","t%d","t%d"]}`+"\n", n, lat, lon, random.IntN(10), random.IntN(30), random.IntN(100))
			if n%5000 == 4999 || n == count-1 {
				emit(httpMessage("POST", "/v1/decks/d/profiles", body))
				body = body[:0]
			}
		}
	}
}

// Nearly every subject is asking for the first time, and so has a queue built, which is the slow case.
func (b *bench) nextCards() error {
	s, profiles := newSwipers("u", b.scaled(1000), 5000), b.scaled(500_000)
	ours, err := b.startOurs(client.StreamSettings{})
	if err != nil {
		return err
	}
	defer ours.remove()
	if err := ours.loadFilter(s); err != nil {
		return err
	}
	if _, err = ours.PutDeck(background, "d", client.DeckSettings{Seen: "f"}); err == nil {
		err = ours.load(cityProfiles(profiles))
	}
	cards, nextErr := ours.Next(background, "d", "", client.NextQuery{Subject: "0"})
	if err := errors.Join(err, nextErr, agree("the cards", int64(len(cards)), 20)); err != nil {
		return err
	}
	settle()
	for _, connections := range []int{1, 32} {
		nexts := make([]message, b.scaled(10_000))
		for i := range nexts {
			nexts[i] = httpMessage("POST", "/v1/decks/d/next", fmt.Appendf(nil, `{"subject":"%d","limit":20,"max_km":50}`, s.random.IntN(profiles)))
		}
		next, nextErr := ours.percentile99(connections, nexts)
		unseen, err := ours.percentile99(connections, s.calls(len(nexts)))
		if err := errors.Join(nextErr, err); err != nil {
			return err
		}
		compare(fmt.Sprintf("p99 among 500,000 profiles, %d at a time", connections), once, side{"next", next, 0}, side{"unseen", unseen, 0})
	}
	return nil
}
