//go:build unix

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/uniques-dev/uniques/client"
)

var exactWorkloads = []workload{
	{name: "exact/ints", run: (*bench).exactInts},
	ingestWorkload("exact/ingest-ints", "exact ingest of integer ids", bitmaps),
	{name: "exact/uuids", run: (*bench).exactUUIDs},
	ingestWorkload("exact/ingest-uuids", "exact ingest of UUIDs", sets),
	{name: "exact/dictionary", run: (*bench).dictionary},
}

var exactMode = client.StreamSettings{Mode: client.ModeExact}

// choose returns so many different numbers below a limit, and their bits as Redis has them.
func choose(random *rand.Rand, count, limit int, spell func(uint64) string) (ids []string, bitmap []byte) {
	bitmap = make([]byte, (limit+7)/8)
	for len(ids) < count {
		if n := random.IntN(limit); bitmap[n/8]&(0x80>>(n%8)) == 0 {
			bitmap[n/8] |= 0x80 >> (n % 8)
			ids = append(ids, spell(uint64(n)))
		}
	}
	return ids, bitmap
}

func (b *bench) exactInts() error {
	return b.pair(exactMode, unsynced, func(ours *ourServer, peer *redisServer) error {
		random := rand.New(rand.NewPCG(1, 1))
		for n := 30; n >= 1; n-- {
			ids, bitmap := choose(random, b.scaled(1e6), b.scaled(100e6), decimal)
			if err := errors.Join(ours.loadDay(n, ids), peer.Set(background, "uv:"+date(n), bitmap, 0).Err()); err != nil {
				return err
			}
		}
		space := peer.usedMB()
		settle()
		bitop := func(op string, days int) asker {
			return asker{peer.process, func(int) (m message) {
				m.command(append([]string{"BITOP", op, op}, dayKeys(days, 1, "")...)...)
				m.command("BITCOUNT", op)
				return m
			}}
		}
		onDay := func(n int) client.Set {
			return client.Set{Stream: "s", Selection: client.Selection{From: date(n), To: date(n)}}
		}
		both := client.Set{All: []client.Set{onDay(2), onDay(1)}}
		body, _ := json.Marshal(both) // it has only plain values
		times, err := medians(101, asker{ours.process, func(int) message { return countDays(30, 1, "") }}, bitop("OR", 30),
			asker{ours.process, func(int) message { return httpMessage("POST", "/v1/sets/count", body) }}, bitop("AND", 2))
		union, unionErr := ours.uniquesOf(30, 1)
		overlap, overlapErr := ours.CountSet(background, both)
		disk, stopErr := ours.stopAndMeasure()
		if err := errors.Join(err, unionErr, overlapErr, stopErr, agree("the union", union, peer.BitCount(background, "OR", nil).Val()),
			agree("the overlap", overlap.Uniques, peer.BitCount(background, "AND", nil).Val())); err != nil {
			return err
		}
		compare("UV of 30 days, each 1M of 100M integers", once, side{"uniques", times[0], disk}, side{"Redis BITOP OR, BITCOUNT", times[1], space})
		compare("the overlap of two such days", once, side{"uniques", times[2], 0}, side{"Redis BITOP AND, BITCOUNT", times[3], 0})
		return nil
	})
}

func (b *bench) exactUUIDs() error {
	return b.pair(exactMode, unsynced, func(ours *ourServer, peer *redisServer) error {
		random := rand.New(rand.NewPCG(1, 1))
		for n := 30; n >= 1; n-- {
			ids, _ := choose(random, b.scaled(500e3), b.scaled(2e6), uuid)
			if err := errors.Join(ours.loadDay(n, ids), peer.loadDay("SADD", n, ids)); err != nil {
				return err
			}
		}
		space := peer.usedMB()
		settle()
		times, err := medians(3, asker{ours.process, func(int) message { return countDays(30, 1, "") }}, asker{peer.process, func(int) (m message) {
			m.command(append([]string{"SUNIONSTORE", "union"}, dayKeys(30, 1, "")...)...)
			return m
		}})
		union, unionErr := ours.uniquesOf(30, 1)
		disk, stopErr := ours.stopAndMeasure()
		if err := errors.Join(err, unionErr, stopErr, agree("the union", union, peer.SCard(background, "union").Val())); err != nil {
			return err
		}
		compare("UV of 30 days, each 500k of 2M UUIDs", once, side{"uniques", times[0], disk}, side{"Redis SUNIONSTORE", times[1], space})
		return nil
	})
}

// dictionary shows memory as the dictionary grows, and then lists half of it.
func (b *bench) dictionary() error {
	const days = 20
	ours, err := b.startOurs(exactMode)
	if err != nil {
		return err
	}
	defer ours.remove()
	ids, start := make([]string, b.scaled(1e6)), time.Now()
	for n := days; n >= 1; n-- {
		for i := range ids {
			ids[i] = uuid(uint64(n*len(ids) + i))
		}
		if err := ours.loadDay(n, ids); err != nil {
			return err
		}
		if done := days - n + 1; done%5 == 0 {
			compare(fmt.Sprintf("peak memory at %d different UUIDs", done*len(ids)), amount{done * len(ids), "events"}, side{"uniques", time.Since(start), ours.peakMB()})
		}
	}
	settle()
	for _, span := range []int{1, 10} {
		var pages []time.Duration
		var listed int64
		start = time.Now()
		last := start
		set := client.Set{Stream: "s", Selection: client.Selection{From: date(span), To: date(1)}}
		for page, err := range client.Pages(10_000, func(p client.Page) (client.MembersPage, error) { return ours.Members(background, set, p) }) {
			if err != nil {
				return err
			}
			pages, last, listed = append(pages, time.Since(last)), time.Now(), listed+int64(len(page.IDs))
		}
		if err := agree("members", listed, int64(span*len(ids))); err != nil {
			return err
		}
		some := max(len(pages)/10, 1)
		name := fmt.Sprintf("uniques (a page of 10,000: %s in the first tenth, %s in the last)", duration(quantile(pages[:some], 0.5)), duration(quantile(pages[len(pages)-some:], 0.5)))
		compare(fmt.Sprintf("listing %d of them", listed), once, side{name, last.Sub(start), 0})
	}
	return nil
}
