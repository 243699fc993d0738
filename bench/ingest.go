//go:build unix

package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/uniques-dev/uniques/client"
)

// recipe is a way to count uniques in Redis.
type recipe struct {
	mode       string
	add, count string
	id         func(user uint64) string
}

func decimal(user uint64) string { return strconv.FormatUint(user, 10) }

var (
	sketches = recipe{client.ModeApprox, "PFADD", "PFCOUNT", func(user uint64) string { return "user-" + decimal(user) }}
	bitmaps  = recipe{client.ModeExact, "SETBIT", "BITCOUNT", decimal}
	sets     = recipe{client.ModeExact, "SADD", "SCARD", uuid}
)

func (r recipe) settings() client.StreamSettings {
	return client.StreamSettings{ID: []string{"user"}, By: []string{"page"}, Mode: r.mode}
}

// recentVisits is 200,000 users on 1,000 pages, up to now.
func (b *bench) recentVisits(count int, length time.Duration) (visits []visit) {
	eachVisitOver(time.Now().UTC().Add(-length), length, count, b.scaled(200e3), 1000, func(v visit) { visits = append(visits, v) })
	return visits
}

func (r recipe) events(visits []visit) message {
	var body []byte
	for _, v := range visits {
		body = fmt.Appendf(body, `{"user":%q,"page":%q,"time":%q}`+"\n", r.id(v.user), v.path(), v.time.Format(time.RFC3339))
	}
	return postEvents(body)
}

// keys names a visit's hour, day and month, for the site and for its page.
func (v visit) keys() []string {
	hour := v.time.Format("2006-01-02T15")
	path := ":" + v.path()
	return []string{hour, hour[:10], hour[:7], hour + path, hour[:10] + path, hour[:7] + path}
}

// commands is the recipe as people write it.
func (r recipe) commands(visits []visit) (m message) {
	for _, v := range visits {
		id := r.id(v.user)
		for _, key := range v.keys() {
			if r.add == "SETBIT" {
				m.command(r.add, "uv:"+key, id, "1")
			} else {
				m.command(r.add, "uv:"+key, id)
			}
			m.command("INCR", "pv:"+key)
		}
	}
	return m
}

// tuned has two commands for each key of a batch.
func (r recipe) tuned(visits []visit) (m message) {
	ids := map[string][]string{}
	for _, v := range visits {
		for _, key := range v.keys() {
			ids[key] = append(ids[key], r.id(v.user))
		}
	}
	for key, list := range ids {
		m.command(append([]string{r.add, "uv:" + key}, list...)...)
		m.command("INCRBY", "pv:"+key, strconv.Itoa(len(list)))
	}
	return m
}

func batches(visits []visit, size int, encode func([]visit) message) (messages []message) {
	for batch := range slices.Chunk(visits, size) {
		messages = append(messages, encode(batch))
	}
	return messages
}

// raceIngest sends the same visits to us and to each form of a recipe, all synced.
func (b *bench) raceIngest(work string, r recipe, visits []visit, size, connections int) error {
	ours, err := b.startOurs(r.settings())
	if err != nil {
		return err
	}
	defer ours.remove()
	messages := batches(visits, size, r.events)
	stop := func() (time.Duration, error) { return 0, nil }
	if size > 1 {
		stop = probe(ours)
	}
	took, err := ours.send(connections, messages)
	p99, probeErr := stop()
	var floor time.Duration
	if size == 1 && err == nil {
		floor, err = ours.send(connections, slices.Repeat([]message{httpMessage("GET", "/healthz", nil)}, len(messages)))
	}
	lastDay := visits[len(visits)-1].time.Format(time.DateOnly)
	reply, countErr := ours.Count(background, "s", client.CountQuery{Selection: client.Selection{From: lastDay, To: lastDay}})
	peak := ours.peakMB()
	disk, stopErr := ours.stopAndMeasure()
	if err := errors.Join(err, probeErr, countErr, stopErr); err != nil {
		return err
	}
	sides := []side{{fmt.Sprintf("uniques (peak memory %.0f MB)", peak), took, disk}}
	forms := map[string]func([]visit) message{"": r.commands}
	if size > 1 {
		sides[0].name = fmt.Sprintf("uniques (peak memory %.0f MB; p99 of queries meanwhile %s)", peak, duration(p99))
	}
	if size > 1 && r.add != "SETBIT" {
		forms[", tuned"] = r.tuned
	}
	for _, form := range []string{"", ", tuned"}[:len(forms)] {
		if name := "Redis " + r.add + form; b.skip == nil || !b.skip.MatchString(name) {
			peer, err := b.ingestRedis(r, batches(visits, size, forms[form]), connections, lastDay, reply.Total)
			if peer.name = name; err != nil {
				return err
			}
			sides = append(sides, peer)
		}
	}
	if floor > 0 {
		sides = append(sides, side{name: "our /healthz, the floor of net/http", time: floor})
	}
	compare(work, amount{len(visits), "events"}, sides...)
	return nil
}

func (b *bench) ingestRedis(r recipe, messages []message, connections int, lastDay string, ours client.Count) (side, error) {
	peer, err := b.startRedis(synced)
	if err != nil {
		return side{}, err
	}
	defer peer.remove()
	took, err := peer.send(connections, messages)
	uniques, uniquesErr := peer.Do(background, r.count, "uv:"+lastDay).Int64()
	events, eventsErr := peer.Get(background, "pv:"+lastDay).Int64()
	if ours.Exact && r.mode == client.ModeApprox {
		uniques = ours.Uniques // too few for us to estimate
	}
	return side{time: took, megabytes: peer.usedMB()},
		errors.Join(err, uniquesErr, eventsErr, agree("uniques", ours.Uniques, min(uniques, events)), agree("events", *ours.Events, events))
}

// probe asks for the week's visitors of a page, 20 times a second, until it is stopped.
func probe(s *ourServer) (stop func() (p99 time.Duration, err error)) {
	var stopped atomic.Bool
	var times []time.Duration
	done := make(chan error)
	go func() {
		var err error
		for i := 0; err == nil && (i == 0 || !stopped.Load()); i++ {
			start := time.Now()
			_, err = s.Count(background, "s", client.CountQuery{Selection: client.Selection{Last: "7d", Where: []string{"page=" + visit{page: uint64(i % 50)}.path()}}})
			times = append(times, time.Since(start))
			time.Sleep(50 * time.Millisecond)
		}
		done <- err
	}()
	return func() (time.Duration, error) {
		stopped.Store(true)
		err := <-done
		return quantile(times, 0.99), err
	}
}

func ingestWorkload(name, work string, r recipe) workload {
	return workload{name: name, run: func(b *bench) error {
		return b.raceIngest(work, r, b.recentVisits(b.scaled(2e6), 7*day), 1000, 4)
	}}
}
