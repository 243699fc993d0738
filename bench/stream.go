//go:build unix

package main

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"

	"github.com/uniques-dev/uniques/client"
)

var streamWorkloads = []workload{
	ingestWorkload("stream/batches", "2M events in batches of 1,000, 4 connections", sketches),
	{name: "stream/single", run: func(b *bench) error {
		return b.raceIngest("one event a request, 64 connections", sketches, b.recentVisits(b.scaled(2e6), 7*day)[:b.scaled(200e3)], 1, 64)
	}},
	{name: "stream/range", run: (*bench).longRange},
	{name: "stream/top", run: (*bench).topPages},
	{name: "stream/history", run: (*bench).history},
}

func daysAgo(n int) time.Time { return time.Now().UTC().Truncate(day).AddDate(0, 0, -n) }

func date(n int) string { return daysAgo(n).Format(time.DateOnly) }

// dayKeys names Redis's keys for the days from so many ago to so many ago.
func dayKeys(from, to int, suffix string) (keys []string) {
	for n := from; n >= to; n-- {
		keys = append(keys, "uv:"+date(n)+suffix)
	}
	return keys
}

func countDays(from, to int, more string) message {
	return httpMessage("GET", "/v1/streams/s/count?from="+date(from)+"&to="+date(to)+more, nil)
}

func (s *ourServer) uniquesOf(from, to int) (int64, error) {
	reply, err := s.Count(background, "s", client.CountQuery{Selection: client.Selection{From: date(from), To: date(to)}})
	return reply.Total.Uniques, err
}

// loadDay sends a day's ids, spread over its hours.
func (s *ourServer) loadDay(n int, ids []string) error {
	return s.load(func(emit func(message)) {
		for batch, start := 0, daysAgo(n).Unix(); batch < 24; batch++ {
			var body []byte
			for _, id := range ids[batch*len(ids)/24 : (batch+1)*len(ids)/24] {
				body = append(strconv.AppendInt(append(append(append(body, `{"id":"`...), id...), `","time":`...), start+int64(batch)*3600, 10), "}\n"...)
			}
			emit(postEvents(body))
		}
	})
}

func (r *redisServer) loadDay(command string, n int, ids []string) error {
	return r.load(func(emit func(message)) {
		for batch := range slices.Chunk(ids, 10_000) {
			var m message
			m.command(append([]string{command, "uv:" + date(n)}, batch...)...)
			emit(m)
		}
	})
}

func (b *bench) longRange() error {
	const days, shifts = 400, 31
	return b.pair(client.StreamSettings{}, unsynced, func(ours *ourServer, peer *redisServer) error {
		random, ids := rand.New(rand.NewPCG(1, 1)), make([]string, b.scaled(100e3))
		for n := days + shifts; n >= 1; n-- {
			for i := range ids {
				ids[i] = decimal(random.Uint64N(20e6))
			}
			if err := errors.Join(ours.loadDay(n, ids), peer.loadDay("PFADD", n, ids)); err != nil {
				return err
			}
		}
		settle()
		times, err := medians(20*shifts,
			asker{ours.process, func(round int) message { return countDays(days+round%shifts, 1+round%shifts, "") }},
			asker{peer.process, func(round int) (m message) {
				m.command(append([]string{"PFCOUNT"}, dayKeys(days+round%shifts, 1+round%shifts, "")...)...)
				return m
			}})
		uniques, countErr := ours.uniquesOf(days, 1)
		if err := errors.Join(err, countErr, agree("uniques", uniques, peer.PFCount(background, dayKeys(days, 1, "")...).Val())); err != nil {
			return err
		}
		compare("UV of 400 days, 100k users a day", once, side{"uniques", times[0], 0}, side{"Redis PFCOUNT", times[1], 0})
		return nil
	})
}

func (b *bench) topPages() error {
	return b.pair(sketches.settings(), unsynced, func(ours *ourServer, peer *redisServer) error {
		visits := b.recentVisits(b.scaled(2e6), 31*day)
		_, err := ours.send(4, batches(visits, 1000, sketches.events))
		if _, peerErr := peer.send(1, batches(visits, 10_000, sketches.tuned)); err != nil || peerErr != nil {
			return errors.Join(err, peerErr)
		}
		var counts message
		for page := range uint64(1000) {
			counts.command(append([]string{"PFCOUNT"}, dayKeys(30, 1, ":"+visit{page: page}.path())...)...)
		}
		settle()
		times, err := medians(101, asker{ours.process, func(int) message { return countDays(30, 1, "&by=page&top=10") }}, asker{peer.process, func(int) message { return counts }})
		reply, countErr := ours.Count(background, "s", client.CountQuery{Selection: client.Selection{From: date(30), To: date(1)}, By: "page", Top: 10})
		for _, row := range reply.Rows {
			// Where we are exact, Redis is only near.
			theirs := peer.PFCount(background, dayKeys(30, 1, ":"+row.By["page"])...).Val()
			if !row.Exact || 30*max(theirs-row.Uniques, row.Uniques-theirs) > theirs {
				err = errors.Join(err, agree(row.By["page"], row.Uniques, theirs))
			}
		}
		if err := errors.Join(err, countErr, agree("rows", int64(len(reply.Rows)), 10)); err != nil {
			return err
		}
		compare("top 10 of 1,000 pages over 30 days", once, side{"uniques", times[0], 0}, side{"Redis, 1,000 PFCOUNTs", times[1], 0})
		return nil
	})
}

// history keeps hours for ever, so that every grain has ten times as much.
func (b *bench) history() error {
	settings := sketches.settings()
	settings.Keep.Hour = "forever"
	var servers []*ourServer
	for _, weeks := range []int{10, 1} {
		s, err := b.startOurs(settings)
		if err != nil {
			return err
		}
		defer s.remove()
		err = s.load(func(emit func(message)) {
			for batch := range slices.Chunk(b.recentVisits(weeks*b.scaled(2e6), time.Duration(weeks)*7*day), 10_000) {
				emit(sketches.events(batch))
			}
		})
		if servers = append(servers, s); err != nil {
			return err
		}
	}
	settle()
	const runs, runBatches = 9, 200
	size := b.scaled(1000)
	messages := batches(b.recentVisits(runs*runBatches*size, time.Since(daysAgo(0))), size, sketches.events)
	took, err := inRounds(runs, 4, batch{servers[0].process, messages}, batch{servers[1].process, messages})
	if err != nil {
		return err
	}
	settle()
	today := func(int) message { return countDays(0, 0, "") }
	times, err := medians(501, asker{servers[0].process, today}, asker{servers[1].process, today})
	if err != nil {
		return err
	}
	const long, short = "uniques, 10 weeks stored", "uniques, 1 week stored"
	compare("ingest with ten times the history", amount{runBatches * size, "events"}, side{long, quantile(took[0], 0.5), 0}, side{short, quantile(took[1], 0.5), 0})
	compare("today's count with ten times the history", once, side{long, times[0], 0}, side{short, times[1], 0})
	return nil
}
