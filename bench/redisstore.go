//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/uniques-dev/uniques/client"
)

var scaleWorkloads = []workload{
	{name: "kafka/consume", run: raceConsume},
	{name: "redis/ingest", run: func(b *bench) error { return b.raceOnRedis("into Redis, appendfsync always", synced) }},
	{name: "redis/unsynced", run: func(b *bench) error { return b.raceOnRedis("into Redis, no persistence", unsynced) }},
	{name: "redis/balance", run: (*bench).balance},
	{name: "redis/busy", run: (*bench).busyDay},
	{name: "redis/receipts", run: (*bench).receipts},
}

// redisRun is what it cost to put some visits in the Redis store. Our folds are part of the CPU times.
type redisRun struct {
	time      time.Duration
	serverCPU time.Duration
	lastDay   string
	total     client.Count // of the last day
}

// ingestInto stops our server afterwards, which makes it finish its folds.
func (b *bench) ingestInto(target *redisServer, stream string, r recipe, visits []visit) (run redisRun, err error) {
	ours, err := b.startOurs(r.settings(), "--redis", "redis://"+target.address)
	if err != nil {
		return run, err
	}
	defer ours.remove()
	if _, err := ours.PutStream(background, stream, r.settings()); err != nil {
		return run, err
	}
	run.time, err = ours.send(4, batches(visits, 1000, func(batch []visit) message {
		return message{bytes: bytes.Replace(r.events(batch).bytes, []byte("/s/"), []byte("/"+stream+"/"), 1)}
	}))
	run.lastDay = visits[len(visits)-1].time.Format(time.DateOnly)
	reply, countErr := ours.Count(background, stream, client.CountQuery{Selection: client.Selection{From: run.lastDay, To: run.lastDay}})
	_, stopErr := ours.stopAndMeasure()
	if err := errors.Join(err, countErr, stopErr); err != nil {
		return run, err
	}
	run.total, run.serverCPU = reply.Total, ours.cmd.ProcessState.UserTime()+ours.cmd.ProcessState.SystemTime()
	return run, nil
}

func microsEach(seconds float64, events int) float64 { return seconds * 1e6 / float64(events) }

func (b *bench) raceOnRedis(work string, writes durability) error {
	visits := b.recentVisits(b.scaled(2e6), 7*day)
	target, err := b.startRedis(writes, "--slowlog-log-slower-than", "1000", "--slowlog-max-len", "10000")
	if err != nil {
		return err
	}
	defer target.remove()
	run, err := b.ingestInto(target, "s", sketches, visits)
	if err != nil {
		return err
	}
	cpu, longest := target.cpuSeconds(), time.Millisecond
	for _, slow := range target.SlowLogGet(background, -1).Val() {
		longest = max(longest, slow.Duration)
	}
	target.SlowLogReset(background) // it holds copies of arguments
	name := fmt.Sprintf("uniques (Redis's CPU %.2f µs an event; longest command %s)", microsEach(cpu, len(visits)), duration(longest))
	sides := []side{{name, run.time, target.usedMB()}}
	for i, form := range []func([]visit) message{sketches.commands, sketches.tuned} {
		name := []string{"Redis PFADD", "Redis PFADD, tuned"}[i]
		if b.skip != nil && b.skip.MatchString(name) {
			continue
		}
		peer, peerCPU, err := b.recipeOnRedis(writes, batches(visits, 1000, form), run)
		if err != nil {
			return err
		}
		peer.name = fmt.Sprintf("%s (%.2f µs; ours is %.2f of that)", name, microsEach(peerCPU, len(visits)), cpu/peerCPU)
		sides = append(sides, peer)
	}
	compare(work, amount{len(visits), "events"}, sides...)
	return nil
}

func (b *bench) recipeOnRedis(writes durability, messages []message, ours redisRun) (_ side, cpuSeconds float64, err error) {
	peer, err := b.startRedis(writes)
	if err != nil {
		return side{}, 0, err
	}
	defer peer.remove()
	took, err := peer.send(4, messages)
	uniques, uniquesErr := peer.PFCount(background, "uv:"+ours.lastDay).Result()
	events, eventsErr := peer.Get(background, "pv:"+ours.lastDay).Int64()
	if ours.total.Exact {
		uniques = ours.total.Uniques // too few for us to estimate
	}
	return side{time: took, megabytes: peer.usedMB()}, peer.cpuSeconds(),
		errors.Join(err, uniquesErr, eventsErr, agree("uniques", ours.total.Uniques, min(uniques, events)), agree("events", *ours.total.Events, events))
}

// startCluster returns those of its primaries that it has started, even with an error.
func (b *bench) startCluster(primaries int) (nodes []*redisServer, err error) {
	const slots = 16384
	for i := range primaries {
		bus, err := freePort()
		if err != nil {
			return nodes, err
		}
		node, err := b.startRedis(unsynced, "--cluster-enabled", "yes", "--cluster-port", bus)
		if err != nil {
			return nodes, err
		}
		nodes = append(nodes, node)
		host, port, _ := strings.Cut(node.address, ":")
		err = node.ClusterAddSlotsRange(background, i*slots/primaries, (i+1)*slots/primaries-1).Err()
		for _, other := range nodes[:i] {
			err = errors.Join(err, other.Do(background, "cluster", "meet", host, port, bus).Err())
		}
		if err != nil {
			return nodes, err
		}
	}
	for range 300 {
		if !slices.ContainsFunc(nodes, func(n *redisServer) bool {
			return !strings.Contains(n.ClusterInfo(background).Val(), "cluster_state:ok")
		}) {
			return nodes, nil
		}
		time.Sleep(100 * time.Millisecond)
	}
	return nodes, errors.New("the Cluster did not form")
}

// onCluster prints what some visits have added to the CPU time and memory of three primaries.
func (b *bench) onCluster(work, stream string, r recipe, visits []visit) error {
	nodes, err := b.startCluster(3)
	cpu, megabytes := make([]float64, len(nodes)), make([]float64, len(nodes))
	for i, node := range nodes {
		defer node.remove()
		cpu[i], megabytes[i] = node.cpuSeconds(), node.usedMB()
	}
	if err != nil {
		return err
	}
	run, err := b.ingestInto(nodes[0], stream, r, visits)
	if err != nil {
		return err
	}
	var allCPU, allMegabytes float64
	for i, node := range nodes {
		cpu[i], megabytes[i] = node.cpuSeconds()-cpu[i], node.usedMB()-megabytes[i]
		allCPU, allMegabytes = allCPU+cpu[i], allMegabytes+megabytes[i]
	}
	n := len(visits)
	compare(work, amount{n, "events"}, side{fmt.Sprintf("uniques (our CPU %.2f µs an event; Redis's %.2f µs and %.1f bytes; the busiest primary has %.2f× the mean CPU, the fullest %.2f× the mean bytes)",
		microsEach(run.serverCPU.Seconds(), n), microsEach(allCPU, n), allMegabytes*1e6/float64(n), slices.Max(cpu)*3/allCPU, slices.Max(megabytes)*3/allMegabytes), run.time, allMegabytes})
	lastDay := slices.IndexFunc(visits, func(v visit) bool { return v.time.Format(time.DateOnly) == run.lastDay })
	return agree("events", *run.total.Events, int64(n-lastDay))
}

func (b *bench) balance() error {
	visits := b.recentVisits(b.scaled(2e6), 7*day)
	return errors.Join(
		b.onCluster("three primaries", "site", sketches, visits),
		b.onCluster("three primaries, with another home shard", "s", sketches, visits),
		b.onCluster("three primaries, exact integer ids", "site", bitmaps, visits),
		b.onCluster("three primaries, exact UUIDs", "site", sets, visits))
}

// busyDay is a minute of a site with 100M visitors and some 7 billion events a day, for the projection in docs/cluster.md.
func (b *bench) busyDay() error {
	var visits []visit
	eachVisitOver(time.Now().UTC().Add(-time.Minute), time.Minute, b.scaled(5e6), 100e6, 1000, func(v visit) { visits = append(visits, v) })
	return b.onCluster("three primaries, a minute of 100M visitors", "site", sketches, visits)
}

// receipts measures what a batch with an idempotency key leaves in its stream's home shard.
func (b *bench) receipts() error {
	target, err := b.startRedis(unsynced)
	if err != nil {
		return err
	}
	defer target.remove()
	ours, err := b.startOurs(sketches.settings(), "--redis", "redis://"+target.address)
	if err != nil {
		return err
	}
	defer ours.remove()
	count, before, start := b.scaled(50e3), target.usedMB(), time.Now()
	for i := 0; i < count && err == nil; i++ {
		_, err = ours.Send(background, "s", fmt.Sprint(i), client.Event{"user": "ann", "page": "/"})
	}
	took := time.Since(start)
	_, stopErr := ours.stopAndMeasure()
	added := target.usedMB() - before
	compare("keyed batches into Redis, one at a time", amount{count, "batches"}, side{fmt.Sprintf("uniques (%.0f bytes a batch)", added*1e6/float64(count)), took, added})
	return errors.Join(err, stopErr)
}
