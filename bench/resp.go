//go:build unix

package main

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/uniques-dev/uniques/hll"
)

var respWorkloads = []workload{
	{name: "resp/synced", run: func(b *bench) error { return b.respPair("always", "always", b.respWrites) }},
	{name: "resp/everysec", run: func(b *bench) error { return b.respPair("1s", "everysec", b.respWrites) }},
	{name: "resp/reads", run: func(b *bench) error { return b.respPair("1s", "everysec", b.respReads) }},
	{name: "resp/bitmaps", run: func(b *bench) error { return b.respPair("always", "everysec", b.respBitmaps) }},
	{name: "resp/sketches", run: (*bench).respSketches},
	{name: "resp/idle", run: func(b *bench) error { return b.respPair("1s", "everysec", b.respIdle) }},
}

const respConnections = 50

// startResp starts our server, to be used as if it were a Redis.
func (b *bench) startResp(sync string) (*redisServer, error) {
	p, err := b.start(func(dir, port string) *exec.Cmd {
		return exec.Command(b.uniques, "serve", "--data", dir, "--listen", "127.0.0.1:0", "--resp", "127.0.0.1:"+port, "--resp-sync", sync)
	})
	if err != nil {
		return nil, err
	}
	return &redisServer{p, redis.NewClient(&redis.Options{Addr: p.address, ReadTimeout: 5 * time.Minute})}, nil
}

// respServers is ours, and then Redis.
type respServers [2]*redisServer

func (b *bench) respPair(ourSync, theirSync string, use func(both respServers, sync string) error) error {
	ours, err := b.startResp(ourSync)
	if err != nil {
		return err
	}
	defer ours.remove()
	peer, err := b.startRedis(synced, "--appendfsync", theirSync)
	if err != nil {
		return err
	}
	defer peer.remove()
	return use(respServers{ours, peer}, theirSync)
}

// commandMaker draws one command.
type commandMaker func(random *rand.Rand) []string

func pipelines(random *rand.Rand, count, depth int, command commandMaker) []message {
	messages := make([]message, max(count/depth, 1))
	for i := range messages {
		for range depth {
			messages[i].command(command(random)...)
		}
	}
	return messages
}

// respRace sends the same commands to each server in turn, in several rounds of new ones, and prints the median round.
func (b *bench) respRace(both respServers, work string, count int, command commandMaker) error {
	random := rand.New(rand.NewPCG(1, 1))
	for _, depth := range []int{1, 16} {
		var times [2][]time.Duration
		done := amount{unit: "commands"}
		for range b.runs {
			messages := pipelines(random, b.scaled(count)*min(depth, 4), depth, command)
			done.count = len(messages) * depth
			for i, server := range both {
				took, err := server.send(respConnections, messages)
				if err != nil {
					return err
				}
				times[i] = append(times[i], took)
			}
		}
		compare(fmt.Sprintf("%s, %d in a pipeline", work, depth), done, side{name: "uniques", time: middle(times[0])}, side{name: "Redis", time: middle(times[1])})
	}
	return nil
}

func middle(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}

// drawn is a number below a bound, after a prefix.
func drawn(random *rand.Rand, prefix string, below int) string {
	return prefix + strconv.Itoa(random.IntN(below))
}

func (both respServers) agreeOn(args ...any) error {
	ours, err := both[0].Do(background, args...).Int64()
	theirs, theirErr := both[1].Do(background, args...).Int64()
	return errors.Join(err, theirErr, agree(fmt.Sprint(args...), ours, theirs))
}

func (b *bench) respWrites(both respServers, sync string) error {
	for _, command := range []commandMaker{
		func(r *rand.Rand) []string {
			return []string{"PFADD", drawn(r, "uv:", 100), drawn(r, "user-", 10_000_000)}
		},
		func(r *rand.Rand) []string { return []string{"SETBIT", "dau", drawn(r, "", 100_000_000), "1"} },
		func(r *rand.Rand) []string {
			return []string{"SADD", drawn(r, "set:", 100), drawn(r, "user-", 10_000_000)}
		},
		func(r *rand.Rand) []string { return []string{"INCR", drawn(r, "pv:", 10_000)} },
	} {
		name := command(rand.New(rand.NewPCG(1, 1)))[0]
		if err := b.respRace(both, name+", synced "+sync, 50_000, command); err != nil {
			return err
		}
	}
	return errors.Join(both.agreeOn("PFCOUNT", "uv:0"), both.agreeOn("BITCOUNT", "dau"), both.agreeOn("SCARD", "set:0"), both.agreeOn("INCR", "pv:0"))
}

func (both respServers) load(messages []message) error {
	_, err := both[0].send(2, messages)
	_, theirErr := both[1].send(2, messages)
	return errors.Join(err, theirErr)
}

func withDrawn(random *rand.Rand, args []string, count int, prefix string, below int) []string {
	for range count {
		args = append(args, drawn(random, prefix, below))
	}
	return args
}

func (b *bench) respReads(both respServers, _ string) error {
	random, month := rand.New(rand.NewPCG(2, 2)), []string{"PFCOUNT"}
	var fill message
	for day := range 30 {
		month = append(month, fmt.Sprint("uv:", day))
		fill.command(withDrawn(random, []string{"PFADD", month[1+day]}, 20_000, "user-", 1_000_000)...)
		fill.command(withDrawn(random, []string{"SADD", "set"}, 20_000, "user-", 1_000_000)...)
	}
	fill.command("SET", "dau", string(dayOfBits(random, 1_000_000, 100_000_000)))
	if err := both.load([]message{fill}); err != nil {
		return err
	}
	return errors.Join(
		b.respRace(both, "PFCOUNT of 30 keys", 1000, func(*rand.Rand) []string { return month }),
		b.respRace(both, "GETBIT", 50_000, func(r *rand.Rand) []string { return []string{"GETBIT", "dau", drawn(r, "", 100_000_000)} }),
		b.respRace(both, "SISMEMBER", 50_000, func(r *rand.Rand) []string { return []string{"SISMEMBER", "set", drawn(r, "user-", 1_000_000)} }),
		both.agreeOn("PFCOUNT", "uv:0", "uv:1"), both.agreeOn("SCARD", "set"),
	)
}

func dayOfBits(random *rand.Rand, active, all int) []byte {
	bitmap := make([]byte, all/8+1)
	for range active {
		id := random.IntN(all)
		bitmap[id/8] |= 0x80 >> (id % 8)
	}
	return bitmap
}

// respBitmaps sets Redis's memory beside our folder after a clean stop.
func (b *bench) respBitmaps(both respServers, _ string) error {
	if err := both[1].ConfigSet(background, "appendonly", "no").Err(); err != nil { // its log would only slow it down
		return err
	}
	random, days := rand.New(rand.NewPCG(3, 3)), make([]string, 30)
	for day := range days {
		days[day] = fmt.Sprint("dau:", day)
		var fill message
		fill.command("SET", days[day], string(dayOfBits(random, b.scaled(1_000_000), b.scaled(100_000_000))))
		if err := both.load([]message{fill}); err != nil {
			return err
		}
	}
	settle() // as for any past days
	sides, waits := []side{{name: "uniques"}, {name: "Redis"}}, []side{{name: "uniques"}, {name: "Redis"}}
	for i, server := range both {
		var times, longest []time.Duration
		for range b.runs {
			took, wait, err := server.timeMonth(days)
			if err != nil {
				return err
			}
			times, longest = append(times, took), append(longest, wait)
		}
		sides[i].time, waits[i].time = middle(times), middle(longest)
	}
	err := both.agreeOn("BITCOUNT", "month")
	settle() // the results of earlier runs are deleted meanwhile
	sides[1].megabytes = both[1].usedMB()
	if err == nil {
		sides[0].megabytes, err = (&ourServer{process: both[0].process}).stopAndMeasure()
	}
	compare("BITOP OR and BITCOUNT of 30 days", once, sides...)
	compare("the longest wait of another client meanwhile", once, waits...)
	return err
}

// timeMonth also returns the longest wait of a client that reads a bit of one of the days every millisecond.
func (r *redisServer) timeMonth(days []string) (took, longestWait time.Duration, err error) {
	var isDone atomic.Bool
	probed := make(chan error)
	go func() {
		var err error
		for ; err == nil && !isDone.Load(); time.Sleep(time.Millisecond) {
			start := time.Now()
			err = r.GetBit(background, days[0], 7).Err()
			longestWait = max(longestWait, time.Since(start))
		}
		probed <- err
	}()
	start := time.Now()
	err = errors.Join(r.BitOpOr(background, "month", days...).Err(), r.BitCount(background, "month", nil).Err())
	took = time.Since(start)
	isDone.Store(true)
	err = errors.Join(err, <-probed)
	return took, longestWait, err
}

// respSketches has no Redis beside it, which would take 12,304 bytes and more for each sketch.
func (b *bench) respSketches() error {
	ours, err := b.startResp("always")
	if err != nil {
		return err
	}
	defer ours.remove()
	random, count := rand.New(rand.NewPCG(4, 4)), b.scaled(100_000)
	// The store compresses a few sketches at a time, so neighbours must differ.
	sketches, counts := make([]string, 251), make([]int64, 251)
	for i := range sketches {
		var sketch hll.Sketch
		for range 50_000 {
			sketch.AddHash(random.Uint64())
		}
		sketches[i], counts[i] = string(sketch.AppendDense(nil)), sketch.Estimate().Count
	}
	var made atomic.Int64
	_, err = ours.drive(respConnections, func() (m message, ok bool) {
		n := int(made.Add(1)) - 1
		m.command("SET", fmt.Sprint("uv:", n), sketches[n%len(sketches)])
		return m, n < count
	})
	for n := 0; n < count && err == nil; n += 97 {
		err = agree("a sketch", ours.PFCount(background, fmt.Sprint("uv:", n)).Val(), counts[n%len(counts)])
	}
	if err != nil {
		return err
	}
	messages := pipelines(random, count, 1, func(r *rand.Rand) []string {
		if r.IntN(2) == 0 {
			return []string{"PFCOUNT", drawn(r, "uv:", count)}
		}
		return []string{"PFADD", drawn(r, "uv:", count), drawn(r, "user-", 1<<30)}
	})
	took, err := ours.send(respConnections, messages)
	compare(fmt.Sprintf("PFADD and PFCOUNT on %d dense sketches", count), amount{len(messages), "commands"}, side{"uniques", took, ours.peakMB()})
	return err
}

// respIdle has each server hold many connections that have gone quiet, while others count.
func (b *bench) respIdle(both respServers, _ string) error {
	var ping message
	ping.command("PING")
	count, sides := b.scaled(10_000), []side{{name: "uniques"}, {name: "Redis"}}
	if err := both[1].ConfigSet(background, "maxclients", "11000").Err(); err != nil {
		return err
	}
	messages := pipelines(rand.New(rand.NewPCG(5, 5)), b.scaled(100_000), 1, func(r *rand.Rand) []string { return []string{"INCR", drawn(r, "pv:", 1000)} })
	for i, server := range both {
		var idle []*connection
		var err error
		for len(idle) < count && err == nil {
			var c *connection
			if c, err = server.dial(); err == nil {
				idle, err = append(idle, c), c.exchange(ping)
			}
		}
		if err == nil {
			sides[i].time, err = server.send(respConnections, messages)
		}
		sides[i].megabytes = server.peakMB()
		for _, c := range idle {
			err = errors.Join(err, c.Close())
		}
		if err != nil {
			return err
		}
	}
	compare(fmt.Sprintf("INCR beside %d idle connections", count), amount{len(messages), "commands"}, sides...)
	return nil
}
